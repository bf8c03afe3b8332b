"""Keeps one recovery for each excess payment, with what is confirmed on it."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from datetime import timedelta
from operator import attrgetter
from typing import Any

from django.utils import timezone

from ledger.db.bulk import create_instances, update_instances
from ledger.errors import ConflictError
from ledger.models import Organisation
from ledger.money import decimal_string, display
from reviews.models import Pair, Recovery
from reviews.models.pairs import filing
from reviews.money import Balance
from reviews.money.facts import Side
from reviews.services import audit
from reviews.services.money.debts import StoredDebt

FIRST_FOLLOW_UP = timedelta(days=14)
_FOLLOWED = (
    *("due", "over_recorded", "currency", "pair", "paid_as", "supplier", "payee", "paid_on", "cost_centre"),
    *("opened_on", "follow_up_on", "owner", "version"),
)
_followed = attrgetter(*(field.attname for field in Recovery._meta.fields if field.name in _FOLLOWED))

Claims = list[tuple[Pair, dict[str, Any]]]


def refuse_while_money_stands(pair: Pair) -> None:
    """A verdict that money was recorded against stays until those entries are reversed."""
    if pair.state != Pair.State.CONFIRMED:
        return
    holding = {claim.get("recovery") for claim in pair.claims}
    for recovery in Recovery.objects.of_pair(pair):
        if recovery.pk not in holding and recovery.pair_id != pair.pk:  # another pair accounts for it
            continue
        if settled := recovery.recovered + recovery.written_off:
            raise ConflictError(
                f"{display(settled, recovery.currency)} {recovery.currency} is recorded as recovered or "
                f"written off on pair {recovery.pair_id}. Reverse those entries first."
            )


def follow_claims(organisation: Organisation, debts: Collection[StoredDebt]) -> list[audit.Entry]:
    """Open, adjust or empty the debts' recoveries, and name each in its claims. Returns what to record."""
    entries, changed, held = _follow_debts(organisation, debts)
    update_instances(changed, _FOLLOWED)
    create_instances([recovery for recovery, _ in held if recovery.pk is None])
    _name_in_claims(held)
    return entries


def recoveries_hold(organisation: Organisation, debt: StoredDebt) -> bool:
    """Whether `follow_claims` would save nothing."""
    _, changed, held = _follow_debts(organisation, [debt])
    _name_in_claims(held)
    return not changed and all(recovery.pk for recovery, _ in held)


def _follow_debts(
    organisation: Organisation, debts: Collection[StoredDebt]
) -> tuple[list[audit.Entry], list[Recovery], list[tuple[Recovery, Claims]]]:
    stored = {recovery: _followed(recovery) for debt in debts for recovery in debt.recoveries}
    held: list[tuple[Recovery, Claims]] = []
    entries = [entry for debt in debts for entry in _follow_debt(organisation, debt, held)]
    return entries, [each for each, before in stored.items() if _followed(each) != before], held


def _name_in_claims(held: list[tuple[Recovery, Claims]]) -> None:
    for recovery, claims in held:
        for _, claim in claims:
            claim["recovery"] = recovery.pk


def _follow_debt(
    organisation: Organisation, debt: StoredDebt, held: list[tuple[Recovery, Claims]]
) -> Iterator[audit.Entry]:
    """Saves nothing. Adds to `held` each recovery with the claims that it holds."""
    accounts: dict[Side, Claims] = defaultdict(list)
    for pair in sorted(debt.pairs, key=lambda pair: (str(pair.decided_at), pair.pk)):
        for claim in (claim for claim in pair.claims if claim["paid"]):
            accounts[debt.account_of(frozenset([claim["line"]]))].append((pair, claim))
    spare = sorted(debt.recoveries, key=lambda r: (not (r.recovered or r.written_off), not r.due, r.pk))
    for account, claims in accounts.items():
        due = sum(claim["paid"] - sum(amount for _, amount in claim["credits"]) for _, claim in claims)
        own = [recovery for recovery in spare if _is_on(recovery, account, claims[0][0], debt)]
        spare = [recovery for recovery in spare if recovery not in own]
        if not own and not due:
            continue
        if not own:
            own = [Recovery(organisation=organisation, payment_id=_anchor(account, debt), due=0)]
            debt.recoveries += own
        # Two readings of one file may each have had a recovery. The others keep only what they recorded.
        for recovery in reversed(own):
            amount = due if recovery is own[0] else min(due, recovery.recovered + recovery.written_off)
            due -= amount
            yield from _follow(recovery, amount, claims, debt)
        held.append((own[0], claims))
    for recovery in spare:
        yield from _follow(recovery, 0, [], debt)


def _is_on(recovery: Recovery, account: Side, pair: Pair, debt: StoredDebt) -> bool:
    # Entries are never read in another currency than they were made in.
    in_currency = recovery.currency == pair.currency or not recovery.entries.exclude(amount=0).exists()
    return in_currency and not account.isdisjoint(debt.ledger.side([recovery.payment_id]))


def _anchor(account: Side, debt: StoredDebt) -> int:
    """The first line of the side, as a confirmed pair has it."""
    firsts = [
        first
        for pair in debt.pairs
        if pair.state == Pair.State.CONFIRMED
        for first, side in zip((pair.a_id, pair.b_id), debt.sides[pair.pk], strict=True)
        if side == account
    ]
    taken = {recovery.payment_id for recovery in debt.recoveries}
    return next(id for id in (*firsts, *sorted(account)) if id not in taken)


def _follow(recovery: Recovery, due: int, claims: Claims, debt: StoredDebt) -> Iterator[audit.Entry]:
    balance = Balance(due, recovery.recovered, recovery.written_off)
    wanted: dict[str, Any] = {"due": due, "over_recorded": balance.over_recorded}
    if claims:
        pair = next((pair for pair, _ in claims if pair.pk == recovery.pair_id), claims[0][0])
        row = debt.ledger.payments[min(claim["row"] for _, claim in claims)]
        paid_as = None if row.pk == recovery.payment_id else row.pk
        wanted |= filing(row) | {"currency": pair.currency, "pair_id": pair.pk, "paid_as_id": paid_as}
    if recovery.pk and all(getattr(recovery, name) == value for name, value in wanted.items()):
        return
    before = balance_of(recovery) if wanted["over_recorded"] > recovery.over_recorded else None
    # A recovery whose register comes back, or is corrected, goes on where it was.
    resumes = bool(claims) and recovery.pk and any(notice["code"] == "withdrawn" for notice in pair.notices)
    if due and not recovery.due and not resumes:
        recovery.opened_on = timezone.localdate()
        recovery.follow_up_on = recovery.opened_on + FIRST_FOLLOW_UP
        recovery.owner_id = pair.decision.by_id if pair.decision else None
    if recovery.pk and recovery.due != due:
        recovery.version += 1
    for name, value in wanted.items():
        setattr(recovery, name, value)
    if before:
        data = {"pair": recovery.pair_id}
        yield audit.Entry("recovery.over_recorded", recovery, before, balance_of(recovery), data)


def balance_of(recovery: Recovery) -> dict[str, Any]:
    """What the audit trail keeps of a recovery, before and after a change."""
    names = ("due", "recovered", "written_off", "outstanding", "over_recorded")
    amounts = {name: decimal_string(getattr(recovery, name), recovery.currency) for name in names}
    return amounts | {"currency": recovery.currency, "status": recovery.status}
