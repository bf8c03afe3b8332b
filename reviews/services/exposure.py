"""Counts each excess payment once, however many pairs it is in."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable

from django.db.models import Q, Sum

from ledger.models import Organisation
from reviews.models import Pair, Recovery, Settlement
from reviews.models.recoveries import OUTSTANDING
from reviews.services.balances import follow_pairs

# Which pairs make up each figure. Suspected money is the likely tier alone.
FIGURES = {
    "suspected": Q(state__in=Pair.UNDECIDED, tier=Pair.Tier.LIKELY),
    "possible": Q(state__in=Pair.UNDECIDED, tier=Pair.Tier.POSSIBLE),
    "confirmed": Q(state=Pair.State.CONFIRMED, unpaid=False),
    "prevented": Q(state=Pair.State.CONFIRMED, unpaid=True),
}
AMOUNTS = (*FIGURES, "recovered", "written_off", "outstanding")
COUNTED = (*Pair.UNDECIDED, Pair.State.CONFIRMED)


def totals(organisation: Organisation, within: Q | None = None) -> dict[str, dict[str, int]]:
    """Each of `AMOUNTS` by currency, in minor units. `within` names fields that pairs and recoveries share."""
    pairs = Pair.objects.of(organisation).filter(within or Q())
    recoveries = Recovery.objects.of(organisation).filter(within or Q())
    found: dict[str, dict[str, int]] = defaultdict(lambda: dict.fromkeys(AMOUNTS, 0))
    for row in (
        *pairs.values("currency").annotate(**figure_sums(*FIGURES)),
        *recoveries.values("currency").annotate(
            outstanding_sum=Sum(OUTSTANDING),
            recovered_sum=Sum("recovered"),
            written_off_sum=Sum("written_off"),
        ),
    ):
        amounts = found[row.pop("currency")]
        amounts.update({name.removesuffix("_sum"): int(amount) for name, amount in row.items()})
    return dict(sorted(found.items(), key=lambda item: (item[0] != organisation.currency, item[0])))


def figure_sums(*names: str) -> dict[str, Sum]:
    return {name: Sum("exposure", filter=FIGURES[name], default=0) for name in names}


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
    concerned = pairs.values("excess") if excess_ids is None else excess_ids
    links = Settlement.objects.filter(Q(proposed__in=concerned) | Q(paid__in=concerned))
    paid_as = dict(links.values_list("proposed", "paid"))  # a proposed payment and its paid self are one
    if excess_ids is not None:
        excess_ids = {*excess_ids, *paid_as, *paid_as.values()}
        pairs = pairs.filter(excess_id__in=excess_ids)
    lines_paid_as_one = {paid for paid, count in Counter(paid_as.values()).items() if count > 1}
    sharing = defaultdict(list)
    for pair in pairs:
        paid = paid_as.get(pair.excess_id, pair.excess_id)
        sharing[pair.excess_id if paid in lines_paid_as_one else paid].append(pair)
    changed = [pair for group in sharing.values() for pair in share_out(group)]
    Pair.with_unpublished.bulk_update(changed, ["exposure"], batch_size=200)
    follow_pairs(organisation, excess_ids)
