"""Recognises proposed rows that were paid in another amount: less a discount, in part, or inside a cheque."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from datetime import date, timedelta
from functools import partial
from typing import NamedTuple

from ledger.matching.proposed_to_paid import A_LITTLE_EARLY, LATE, PARTIES, Proposed, Row, may_pay
from ledger.matching.quoting import quotable

# Tax or a late fee may add this much. Beyond it, the row pays for something else as well.
_MOST_PER_CENT = 130


class Part(NamedTuple):
    proposed: int
    paid: int
    amount: int


def match_parts(proposed: Sequence[Proposed], paid: Sequence[Row]) -> list[Part]:
    """For the rows that `match` left. A proposed row's `amount` is what is still unpaid of it."""
    unpaid = {row.id: row.amount for row in proposed}
    parts: list[Part] = []
    for party in PARTIES:
        waiting: dict[Hashable, _Waiting] = defaultdict(partial(_Waiting, unpaid))
        # As with equal amounts, a released row is paid before a held one.
        for row in sorted(proposed, key=lambda row: (row.held, row.id)):
            if party(row) and row.amount > 0:
                waiting[party(row), row.currency].add(row)
        taken = {part.paid for part in parts}
        for found in sorted(paid, key=lambda row: (row.paid_on or date.max, row.id)):
            own = waiting.get((party(found), found.currency))
            if own and found.id not in taken and found.amount > 0:
                parts += own.pay(found)
    return parts


class _Waiting:
    """One supplier's proposed rows. A large supplier has thousands of paid rows, on few days."""

    def __init__(self, unpaid: dict[int, int]) -> None:
        self._unpaid = unpaid
        self._rows: list[Proposed] = []
        self._by_form: dict[str, set[int]] = defaultdict(set)
        self._late_after = date.max
        self._payable: dict[Hashable, tuple[list[Proposed], dict[int, list[Proposed]]]] = {}

    def add(self, row: Proposed) -> None:
        self._rows.append(row)
        self._late_after = min(self._late_after, row.expected_on + LATE)
        for form in quotable(row.reference):
            self._by_form[form].add(row.id)

    def pay(self, found: Row) -> list[Part]:
        unpaid, is_late = self._unpaid, found.paid_on and found.paid_on > self._late_after
        timing = (found.register, found.vendor, found.paid_on, is_late and found.invoice_date)
        if timing not in self._payable:
            rows = [row for row in self._rows if unpaid[row.id] > 0 and _in_time(row, found)]
            self._payable[timing] = rows, _whole_runs(rows, unpaid)
        rows, whole_runs = self._payable[timing]
        quoted = {id for form in found.quoted for id in self._by_form.get(form, ())}
        shares = _quoting(found, [row for row in rows if row.id in quoted] if quoted else [], unpaid)
        shares = shares or [(row, unpaid[row.id]) for row in whole_runs.get(found.amount, ())]
        for row, amount in shares:
            unpaid[row.id] -= amount
            self._payable.clear()
        return [Part(row.id, found.id, amount) for row, amount in shares]


def _in_time(row: Proposed, found: Row) -> bool:
    if not may_pay(row, found):
        return False
    if not found.paid_on:
        return True
    if found.paid_on < row.expected_on - (A_LITTLE_EARLY if row.held else timedelta()):
        return False
    same_bill = bool(row.invoice_date) and row.invoice_date == found.invoice_date
    return same_bill or (row.held and not row.standing) or found.paid_on <= row.expected_on + LATE


def _quoting(found: Row, rows: list[Proposed], unpaid: dict[int, int]) -> list[tuple[Proposed, int]]:
    if not rows:
        return []
    forms = quotable(found.reference)
    if own := [row for row in rows if quotable(row.reference) & forms]:  # it pays one invoice
        own = [row for row in own if _same_bill(row, found)]
        own.sort(key=lambda row: (row.reference != found.reference, unpaid[row.id] != found.amount))
        if found.amount * 100 > sum(unpaid[row.id] for row in own) * _MOST_PER_CENT:
            return []
        return list(_spread(found.amount, own, unpaid, to_the_last=True))
    return list(_spread(found.amount, rows, unpaid, to_the_last=False))


def _same_bill(row: Proposed, found: Row) -> bool:
    if row.invoice_date and found.invoice_date:
        return row.invoice_date == found.invoice_date
    return not row.standing


def _spread(
    amount: int, rows: list[Proposed], unpaid: dict[int, int], *, to_the_last: bool
) -> Iterator[tuple[Proposed, int]]:
    """With `to_the_last`, a little that is left over is a fee on the last row paid, not part of another."""
    for place, row in enumerate(rows):
        share = min(amount, unpaid[row.id])
        next_is_held = place + 1 == len(rows) or rows[place + 1].held > row.held
        if (
            to_the_last
            and next_is_held
            and (place + 1 == len(rows) or amount * 100 <= share * _MOST_PER_CENT)
        ):
            share = amount
        if share:
            yield row, share
        amount -= share


def _whole_runs(rows: list[Proposed], unpaid: dict[int, int]) -> dict[int, list[Proposed]]:
    """By amount, what one cheque for a run's proposals to the supplier pays, with or without its holds."""
    found: dict[int, list[Proposed]] = {}
    for run in sorted({row.register for row in rows}, reverse=True):
        own = [row for row in rows if row.register == run]
        for some in ([row for row in own if not row.held], own):
            if len({row.reference for row in some}) > 1:
                found.setdefault(sum(unpaid[row.id] for row in some), some)
    return found
