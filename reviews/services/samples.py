"""An auditor's seeded sample of what was not treated as a duplicate."""

import hashlib
import heapq
from collections.abc import Iterable
from datetime import date
from typing import Any

from django.db.models import Q
from django.http import Http404

from ledger.models import Organisation, Permission
from ledger.money import decimal_string
from reviews.models import AuditEvent, Pair, SetAside
from reviews.models.findings import current_run
from reviews.services import audit
from reviews.services.actors import Actor

ACTION = "audit.sampled"
LARGEST = 200


def draw(
    actor: Actor, seed: str, size: int, date_from: date | None = None, date_to: date | None = None
) -> AuditEvent:
    """Draw up to `size` of each kind. The event holds what was drawn, so later changes cannot alter it."""
    actor.require(Permission.AUDIT)
    organisation = actor.organisation
    period = (Q(paid_on__gte=date_from) if date_from else Q()) & (Q(paid_on__lte=date_to) if date_to else Q())
    rejected = Pair.objects.of(organisation).filter(period, state=Pair.State.REJECTED)
    set_aside = SetAside.objects.filter(period, run=current_run(organisation) or 0)
    found: dict[str, Any] = {}
    for kind, population in {"rejected": rejected, "set_aside": set_aside}.items():
        chosen = _lowest(seed, size, population.values_list("pk", "a", "b").iterator())
        rows = population.select_related(*(["decision__by"] if kind == "rejected" else [])).in_bulk(chosen)
        found |= {
            kind: [_noted(rows[pk]) for pk in chosen if pk in rows],
            f"{kind}_in_all": population.count(),
        }
    with audit.writing(organisation):
        audit.record(actor, ACTION, seed=seed, size=size, date_from=date_from, date_to=date_to, **found)
        return audit.events_of(organisation)[0]


def load(organisation: Organisation, sequence: int) -> AuditEvent:
    event = audit.events_of(organisation).filter(action=ACTION, sequence=sequence).first()
    if event is None:
        raise Http404
    return event


def _lowest(seed: str, size: int, population: Iterable[tuple[int, int, int]]) -> list[int]:
    # Ranked by their payments' ids, which outlast reruns, so anybody can repeat the draw.
    ranked = ((hashlib.sha256(f"{seed}:{a}:{b}".encode()).digest(), pk) for pk, a, b in population)
    return [pk for _, pk in heapq.nsmallest(size, ranked)]


def _noted(drawn: Pair | SetAside) -> dict[str, Any]:
    noted = {
        "a": drawn.a_id,
        "b": drawn.b_id,
        "payee": drawn.payee,
        "paid_on": drawn.paid_on,
        "amount": decimal_string(drawn.b_amount, drawn.currency),
        "currency": drawn.currency,
    }
    if isinstance(drawn, SetAside):
        return noted | {"reason": drawn.veto, "note": drawn.why}
    assert drawn.decision is not None
    step = drawn.decision
    return noted | {
        "pair": drawn.pk,
        "reason": step.rejection_reason,
        "note": step.note,
        "by": step.by.username,
    }
