"""Counts each excess payment once, however many pairs it is in."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from itertools import groupby

from django.db.models import Q, Sum

from ledger.models import Organisation
from reviews.models import Pair

# Which pairs make up each figure. Suspected money is the likely tier alone.
FIGURES = {
    "suspected": Q(state__in=Pair.UNDECIDED, tier=Pair.Tier.LIKELY),
    "possible": Q(state__in=Pair.UNDECIDED, tier=Pair.Tier.POSSIBLE),
    "confirmed": Q(state=Pair.State.CONFIRMED, unpaid=False),
    "prevented": Q(state=Pair.State.CONFIRMED, unpaid=True),
}
COUNTED = (*Pair.UNDECIDED, Pair.State.CONFIRMED)


def totals(organisation: Organisation) -> dict[str, dict[str, int]]:
    """Each figure by currency, in minor units."""
    sums = {name: Sum("exposure", filter=pairs, default=0) for name, pairs in FIGURES.items()}
    rows = Pair.objects.of(organisation).values("currency").annotate(**sums).order_by("currency")
    found: dict[str, dict[str, int]] = defaultdict(dict)
    for row in rows:
        found[row["currency"]] = {name: row[name] for name in FIGURES}
    return dict(found)


def share_out(pairs: Iterable[Pair]) -> list[Pair]:
    """Divide one excess payment among its pairs, the surest first. Returns the pairs that changed."""
    changed, taken = [], 0
    for pair in sorted(pairs, key=_sureness):
        share = 0
        if pair.state in COUNTED:
            share = max(min(pair.claim, pair.excess_amount - pair.credited - taken), 0)
            taken += share
        if share != pair.exposure:
            pair.exposure = share
            changed.append(pair)
    return changed


def _sureness(pair: Pair) -> tuple[bool, float, bool, float, int]:
    # The earliest verdict keeps its share, so a later one never moves money that is being recovered.
    confirmed = pair.state == Pair.State.CONFIRMED
    when = pair.decided_at.timestamp() if confirmed and pair.decided_at else 0
    return not confirmed, when, pair.tier != Pair.Tier.LIKELY, -pair.score, pair.pk


def reshare(organisation: Organisation, excess_ids: Collection[int] | None = None) -> None:
    """Work out the shares again for these excess payments, or for all. Call it inside `writing`."""
    pairs = Pair.objects.of(organisation).defer("evidence", "why", "search_text", "a_lines", "b_lines")
    if excess_ids is not None:
        pairs = pairs.filter(excess_id__in=excess_ids)
    by_excess = groupby(pairs.order_by("excess_id"), key=lambda pair: pair.excess_id)
    changed = [pair for _, sharing in by_excess for pair in share_out(sharing)]
    Pair.with_unpublished.bulk_update(changed, ["exposure"], batch_size=200)
