"""Turns rows of the engine's results into model instances."""

import math
from collections.abc import Iterable, Mapping
from typing import Any, TypeVar

from ledger.models import Organisation, Payment, Vendor
from ledger.money import to_decimal
from ledger.references import fold
from reviews.models import Pair
from reviews.models.pairs import TwoSides
from reviews.services import audit
from reviews.services.actors import Actor
from reviews.services.exposure import reshare
from reviews.services.pair_changes import standing

Row = Mapping[str, Any]
Payments = Mapping[int, Payment]
Finding = TypeVar("Finding", bound=TwoSides)

_SIDE_COLUMNS = ("a_lines", "b_lines", "a_amount", "b_amount", "currency", "why")
_PAIR_COLUMNS = ("reason", "tier", "score", "evidence", "group", "incident", "claim", "credited")


def payments_by_id(ids: Iterable[int]) -> dict[int, Payment]:
    """With their vendors, and without their original cells."""
    payments = Payment.objects.defer("cells").in_bulk(set(ids))
    vendors = Vendor.objects.in_bulk({payment.vendor_id for payment in payments.values()})
    for payment in payments.values():
        payment.vendor = vendors[payment.vendor_id]
    return payments


def finding(
    kind: type[Finding], organisation: Organisation, row: Row, payments: Payments, **fields: Any
) -> Finding:
    sides = {name: row[name] for name in _SIDE_COLUMNS}
    found = kind(organisation=organisation, a=payments[row["a"]], b=payments[row["b"]], **sides, **fields)
    found.file_under(found.b)
    return found


def pair_from(organisation: Organisation, row: Row, payments: Payments, **fields: Any) -> Pair:
    """An unsaved pair from a row of `PAIR_SCHEMA`."""
    pair = finding(Pair, organisation, row, payments, **{name: row[name] for name in _PAIR_COLUMNS}, **fields)
    a, b = pair.a, pair.b
    pair.first_identity, pair.second_identity = sorted([a.identity, b.identity])
    pair.excess = payments[row["excess"]]
    if a.proposed or b.proposed:
        # Only a payment that has not left can be stopped, and the later run's is the one still in hand.
        latest = max((pair.excess, pair.original), key=lambda side: (side.proposed, side.register_id))
        if latest != pair.excess:
            pair.excess, pair.credited = latest, 0
        pair.unpaid, pair.proposed_run_id = True, pair.excess.register_id
    pair.claim = max(min(pair.claim, pair.excess_amount), 0)
    pair.exposure = min(row["exposure"], pair.claim)
    pair.file_under(pair.excess)
    pair.priority = priority(pair)
    texts = (
        text for side in (a, b) for text in (side.payee, side.vendor.code, side.reference, side.document)
    )
    pair.search_text = " ".join(dict.fromkeys(fold(text) for text in texts if text))
    return pair


def priority(pair: Pair) -> float:
    """Money about to leave comes first, then the tier; within those, the score weighted by the money."""
    money = math.log10(10 + float(to_decimal(pair.claim, pair.currency)))
    return 2 * pair.unpaid + (pair.tier == Pair.Tier.LIKELY) + round(pair.score * money / 20, 6)


def add_pair(actor: Actor, row: Row, source: str, **fields: Any) -> tuple[Pair, bool]:
    """Add one pair that the engine did not propose. Returns the stored pair, and whether it is new.

    Call it inside `audit.writing`.
    """
    pair = pair_from(actor.organisation, row, payments_by_id([row["a"], row["b"]]), source=source, **fields)
    same = Pair.with_unpublished.filter(
        organisation=actor.organisation,
        first_identity=pair.first_identity,
        second_identity=pair.second_identity,
    )
    same.filter(published=False).delete()
    if stored := same.first():
        return stored, False
    pair.save()
    reshare(actor.organisation, [pair.excess_id])
    pair.refresh_from_db(fields=["exposure"])
    audit.record(
        actor, "pair.added", pair, after=standing(pair), source=source, payments=[pair.a_id, pair.b_id]
    )
    return pair, True
