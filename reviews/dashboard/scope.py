"""The part of the ledger that the dashboard shows, as a query and as a link to the same rows."""

from dataclasses import dataclass
from datetime import date
from urllib.parse import urlencode

from django.db.models import Q
from django.urls import reverse

from ledger.models import Organisation
from reviews.filters import NONE


@dataclass(frozen=True)
class Scope:
    """Pairs, recoveries and self-corrections all go by the excess payment's date and cost centre."""

    organisation: Organisation
    date_from: date | None = None
    date_to: date | None = None
    cost_centre: str = ""

    @property
    def condition(self) -> Q:
        condition = Q()
        if self.date_from:
            condition &= Q(paid_on__gte=self.date_from)
        if self.date_to:
            condition &= Q(paid_on__lte=self.date_to)
        if self.cost_centre:
            condition &= Q(cost_centre="" if self.cost_centre == NONE else self.cost_centre)
        return condition

    def link(self, route: str, **filters: object) -> str:
        own = {"date_from": self.date_from, "date_to": self.date_to, "cost_centre": self.cost_centre}
        query = urlencode({name: value for name, value in (own | filters).items() if value}, doseq=True)
        return f"{reverse(route, args=[self.organisation.slug])}?{query}"
