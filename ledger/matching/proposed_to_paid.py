"""Recognises the rows of a proposed run in a later paid register, one to one.

The paid row may have gained a document and a date, and may come in another layout.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from itertools import product

# A run may leave a little before its date. Earlier still, it is believed only of most of a run at once,
# since one such row is more likely the original that the proposed row duplicates.
A_LITTLE_EARLY = timedelta(days=3)
# After this, a row with little to tell it by is next month's payment.
LATE = timedelta(days=21)
_SHORTEST_CUT = 8


@dataclass(kw_only=True, eq=False, slots=True)
class Row:
    """`payee` and `reference` are folded. Missing text is empty."""

    id: int
    register: int
    vendor: str
    payee: str
    reference: str
    document: str
    cost_centre: str
    currency: str
    amount: int
    paid_on: date | None
    invoice_date: date | None
    quoted: frozenset[str] = frozenset()  # see `quoting.quoted_in`


@dataclass(kw_only=True, eq=False, slots=True)
class Proposed(Row):
    expected_on: date
    earliest: date | None  # unset where nothing says when the run was for
    held: bool
    standing: bool = False  # its reference is paid again and again, as a rent's is
    moved_to: tuple[int, date] | None = None  # the run that proposes it now, and when that is to be paid


Links = dict[Proposed, Row]

# What must be equal besides the supplier and the amount, strictest first. None leaves a row out.
_KEYS: tuple[Callable[[Row], Hashable], ...] = (
    lambda row: (row.document, row.reference, row.cost_centre) if row.document else None,
    lambda row: (row.reference, row.invoice_date, row.cost_centre),
    lambda row: row.reference or None,
    lambda row: row.document or None,
    lambda row: (),
)
PARTIES: tuple[Callable[[Row], str], ...] = (lambda row: row.vendor, lambda row: row.payee)


def match(proposed: Sequence[Proposed], paid: Sequence[Row], clean: dict[int, int]) -> dict[int, int]:
    """The id of the paid row for each proposed one. `clean` counts, by run, the rows that are in no pair."""
    # Of two equal rows, the one that was released is the one that was paid.
    waiting = sorted(proposed, key=lambda row: (row.held, row.id))
    by_date = sorted(paid, key=lambda row: (row.paid_on or date.max, row.id))
    sure = _match(waiting, by_date, _on_time)
    taken = set(sure.values())
    early = _match(
        [row for row in waiting if row not in sure], [row for row in by_date if row not in taken], _early
    )
    paid_by = Counter((row.register, found.register) for row, found in (sure | early).items())

    def with_its_run(row: Proposed, found: Row) -> bool:
        count = paid_by[row.register, found.register]
        return 2 * count > clean[row.register] and (count > 1 or row.earliest is None)

    believed = sure | {row: found for row, found in early.items() if with_its_run(row, found)}
    return {row.id: found.id for row, found in believed.items()}


def _match(proposed: list[Proposed], paid: list[Row], timely: Callable[[Proposed, Row], bool]) -> Links:
    links: Links = {}
    taken: set[Row] = set()
    charges = {(party(row), row.amount) for row in proposed for party in PARTIES}
    equal = [found for found in paid if any((party(found), found.amount) in charges for party in PARTIES)]
    for key, party in product(_KEYS, PARTIES):
        buckets: dict[Hashable, list[Row]] = defaultdict(list)
        for found in equal:
            if found not in taken and party(found) and key(found) is not None:
                buckets[party(found), found.currency, found.amount, key(found)].append(found)
        for row in (row for row in proposed if row not in links):
            bucket = buckets.get((party(row), row.currency, row.amount, key(row)), [])
            if own := next((found for found in bucket if _fits(row, found) and timely(row, found)), None):
                bucket.remove(own)
                taken.add(own)
                links[row] = own
    for party in PARTIES:
        left = [row for row in proposed if row not in links]
        links |= _invoices(left, [row for row in paid if row not in taken], party, timely)
        taken = set(links.values())
    return links


def _invoices(
    proposed: list[Proposed],
    paid: list[Row],
    party: Callable[[Row], str],
    timely: Callable[[Proposed, Row], bool],
) -> Iterator[tuple[Proposed, Row]]:
    """Where one file lists an invoice's lines and the other its total."""
    lines: dict[Hashable, list[Proposed]] = defaultdict(list)
    for row in proposed:
        if party(row) and row.reference:
            lines[party(row), row.currency, row.reference, row.register].append(row)
    payments: dict[Hashable, dict[Hashable, list[Row]]] = defaultdict(lambda: defaultdict(list))
    references = {row.reference for row in proposed}
    for found in (found for found in paid if found.reference in references):
        payments[party(found), found.currency, found.reference][found.document, found.paid_on].append(found)
    for rows in lines.values():
        first, total = rows[0], sum(row.amount for row in rows)
        if len({(row.amount, row.cost_centre) for row in rows}) < len(rows):
            continue  # copies of one line: a payment for their total must stay in question
        candidates = payments[party(first), first.currency, first.reference]
        for place, group in candidates.items():
            if (
                sum(found.amount for found in group) == total
                and _fits(first, group[0])
                and timely(first, group[0])
            ):
                yield from ((row, group[min(index, len(group) - 1)]) for index, row in enumerate(rows))
                del candidates[place]
                break


def _fits(row: Proposed, found: Row) -> bool:
    if not may_pay(row, found) or not _same_reference(row.reference, found.reference):
        return False
    if _same_document(row, found):
        return True
    if row.invoice_date and found.invoice_date:
        return row.invoice_date == found.invoice_date
    late = row.paid_on and found.paid_on and found.paid_on > row.paid_on + LATE
    return not (late and (row.standing or not (row.reference and found.reference)))


def may_pay(row: Proposed, found: Row) -> bool:
    """Whatever the amount and reference. Once a later run proposes a row, a payment is that run's."""
    if found.register < row.register:  # it was in the ledger before the run came
        return False
    if row.vendor and found.vendor and row.vendor != found.vendor:
        return False
    if row.moved_to is None:
        return True
    run, expected_on = row.moved_to
    return found.register < run or (found.paid_on or date.max) < expected_on - A_LITTLE_EARLY


def _same_reference(one: str, other: str) -> bool:
    """Equal, but for what an export does: leaves it out, drops leading zeros, or cuts it short."""
    short, long = sorted((one.lstrip("0"), other.lstrip("0")), key=len)
    return short in {"", long} or (len(short) >= _SHORTEST_CUT and long.startswith(short))


def _same_document(row: Row, found: Row) -> bool:
    return bool(row.document) and row.document == found.document


def _on_time(row: Proposed, found: Row) -> bool:
    return (
        not found.paid_on or found.paid_on >= row.expected_on - A_LITTLE_EARLY or _same_document(row, found)
    )


def _early(row: Proposed, found: Row) -> bool:
    return not (row.earliest and found.paid_on and found.paid_on < row.earliest)
