"""Works out the figures of the debts that a change touches, and keeps them on their pairs and recoveries."""

from collections.abc import Callable, Collection, Container, Iterable, Iterator
from operator import attrgetter
from typing import Any, TypeVar

from ledger.db.bulk import batched, update_instances
from ledger.models import Organisation
from ledger.money import decimal_string
from reviews.models import Pair
from reviews.money import Claim, Share
from reviews.services import audit
from reviews.services.actors import Actor
from reviews.services.money import reach
from reviews.services.money.balances import follow_claims, recoveries_hold
from reviews.services.money.debts import StoredDebt, debts_touching
from reviews.services.money.notices import notices_on
from reviews.services.money.suggestions import suggest_credits

State = Pair.State
Result = TypeVar("Result")
BATCH_PAYMENTS = 1_000  # whose debts are held in memory together
KEPT = (
    *("exposure", "prevented", "credited", "claim", "claims", "notices", "excess", "unpaid", "proposed_run"),
    *("currency", "supplier", "payee", "paid_on", "cost_centre"),
)
_kept = attrgetter(*(field.attname for field in Pair._meta.fields if field.name in KEPT))


def recount(
    organisation: Organisation, payment_ids: Iterable[int] | None = None, *, quietly: bool = False
) -> None:
    """The debts of these payments, or all. Call it inside `audit.writing`.

    The audit trail gets each change to a confirmed pair's figures.
    A caller that asks `quietly` records the changes itself.
    """
    ids, suppliers = reach.of_everything(organisation) if payment_ids is None else (payment_ids, set())
    for debts in _in_batches(organisation, ids):
        _count(organisation, debts, quietly=quietly)
        suppliers |= _with_recoveries(debts)
    suggest_credits(organisation, suppliers)


def miscounted(organisation: Organisation, payment_ids: Iterable[int]) -> tuple[list[list[int]], set[str]]:
    """The payments of each of their debts that `recount` would change, and the suppliers with recoveries.

    It writes nothing, so it needs no lock: whoever changes a debt meanwhile counts that debt.
    """
    found, suppliers = [], set[str]()
    for debts in _in_batches(organisation, payment_ids):
        suppliers |= _with_recoveries(debts)
        for debt in debts:
            ids = [*(pair.a_id for pair in debt.pairs), *(each.payment_id for each in debt.recoveries)]
            if not _stands(organisation, debt):
                found.append(ids)
    return found, suppliers


def _stands(organisation: Organisation, debt: StoredDebt) -> bool:
    kept = list(map(_kept, debt.pairs))
    holds = _work_out([debt], lambda: recoveries_hold(organisation, debt))
    return holds and list(map(_kept, debt.pairs)) == kept


def _work_out(debts: list[StoredDebt], follow_recoveries: Callable[[], Result]) -> Result:
    """Recoveries follow from the pairs' shares, and notices from both."""
    pairs = [(pair, debt) for debt in debts for pair in debt.pairs]
    for pair, debt in pairs:
        _take_share(pair, debt)
    result = follow_recoveries()
    for pair, debt in pairs:
        pair.notices = notices_on(pair, debt)
    return result


def _in_batches(organisation: Organisation, payment_ids: Iterable[int]) -> Iterator[list[StoredDebt]]:
    counted = set[int]()
    for batch in batched(dict.fromkeys(payment_ids), BATCH_PAYMENTS):
        debts = debts_touching(organisation, set(batch) - counted)
        yield debts
        counted.update(debts[0].ledger.known.ids if debts else ())


def recount_pairs(organisation: Organisation, pairs: Collection[Pair], changed: Iterable[str] = ()) -> None:
    """Saves the pairs' figures, and their `changed` fields. The caller records what happened to them."""
    debts = debts_touching(organisation, [line for p in pairs for line in p.a_lines + p.b_lines], pairs)
    _count(organisation, debts, in_hand={pair.pk for pair in pairs})
    update_instances(list(pairs), [*KEPT, *changed])
    suggest_credits(organisation, _with_recoveries(debts))


def _with_recoveries(debts: list[StoredDebt]) -> set[str]:
    return {recovery.supplier for debt in debts for recovery in debt.recoveries}


def _count(
    organisation: Organisation,
    debts: list[StoredDebt],
    in_hand: Container[int] = (),
    *,
    quietly: bool = False,
) -> None:
    kept = {pair: _kept(pair) for debt in debts for pair in debt.pairs if pair.pk not in in_hand}
    watched = [pair for pair in kept if pair.state == State.CONFIRMED]
    figures = [figures_of(pair) for pair in watched]
    entries = _work_out(debts, lambda: follow_claims(organisation, debts))
    update_instances([pair for pair, before in kept.items() if _kept(pair) != before], KEPT)
    entries += [
        audit.Entry(_what_moved(pair, before), pair, before, figures_of(pair))
        for pair, before in zip(watched, figures, strict=True)
        if figures_of(pair) != before
    ]
    if entries and not quietly:
        audit.append(organisation, Actor.system(organisation).name, entries)


def figures_of(pair: Pair) -> dict[str, str]:
    """A pair's part of the figures, as the audit trail keeps it."""
    amounts = {"suspected" if pair.tier == Pair.Tier.LIKELY else "possible": pair.exposure}
    if pair.state == State.CONFIRMED:
        amounts = {"confirmed": pair.exposure - pair.prevented, "prevented": pair.prevented}
    return {name: decimal_string(n, pair.currency) for name, n in amounts.items()} | {
        "currency": pair.currency
    }


def _what_moved(pair: Pair, before: dict[str, str]) -> str:
    none, now = decimal_string(0, pair.currency), figures_of(pair)
    if before["confirmed"] == none != now["confirmed"] and before["prevented"] != now["prevented"]:
        return "pair.paid_anyway"
    if before["prevented"] == none != now["prevented"] and before["confirmed"] != now["confirmed"]:
        return "pair.prevented_again"
    return "pair.recounted"


def _take_share(pair: Pair, debt: StoredDebt) -> None:
    ledger, (a, b) = debt.ledger, debt.sides[pair.pk]
    share, confirmed = debt.figures.shares.get(pair.pk, Share()), pair.state == State.CONFIRMED
    pair.exposure, pair.prevented = share.exposure, share.prevented if confirmed else 0
    pair.claims = [_as_stored(claim, debt) for claim in share.claims] if confirmed else []
    if pair.state == State.RETIRED:
        return
    pair.currency = debt.currency_of(pair) or pair.currency
    if pair.pk in debt.figures.shares:
        pair.credited = share.credited
    excess = sum(claim.paid + claim.held for claim in share.claims)
    pair.claim = max(
        excess if excess and (confirmed or (pair.decision and pair.decision.owed)) else pair.claim,
        pair.exposure,
    )
    largest = max(share.claims, key=lambda claim: (claim.paid, claim.held), default=None)
    if largest and (confirmed or pair.reason != "wrong_vendor"):
        pair.excess_id = pair.b_id if largest.line in b else pair.a_id
    side = a if pair.excess_id == pair.a_id else b
    proposals = [ledger.lines[line] for line in sorted(a | b, key=lambda line: line not in side)]
    if proposals := [line for line in proposals if line.proposed and pair.proposed_run_id]:
        left = any(claim.paid for claim in share.claims)
        pair.unpaid = not left and any(line.pending > 0 for line in proposals)
        cited = largest.line if largest and ledger.lines[largest.line].proposed else proposals[0].id
        pair.proposed_run_id = ledger.run_of(cited)
    filed = min([claim.line for claim in share.claims if claim.paid and claim.line in side] or side)
    row = ledger.row_of(filed)
    # Prevented money stays with the run that first held it.
    pair.file_under(ledger.payments[pair.excess_id] if row.proposed else row)


def _as_stored(claim: Claim, debt: StoredDebt) -> dict[str, Any]:
    """See `Pair.claims`."""
    line = debt.ledger.lines[claim.line]
    stored: dict[str, Any] = {
        "line": line.id,
        "paid": claim.paid,
        "credits": [*map(list, claim.credits.items())],
    }
    if claim.paid:
        stored["row"] = debt.ledger.row_of(line.id).pk
    if line.proposed:
        discount = line.pending if claim.paid and not claim.held else 0
        stored["hold"] = min(claim.paid + claim.held + discount, line.amount)
        stored["run"] = debt.ledger.run_of(line.id)
    return stored
