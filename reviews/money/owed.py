"""What was owed: how much of each set of lines may stay paid."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from ledger.groups import Groups
from reviews.money.facts import Kind, Line, Link, Side

Lines = Mapping[int, Line]


@dataclass(eq=False, slots=True)
class Bill:
    """An invoice or a part of one, with every side that pays it whole."""

    sides: list[Side]
    owed: int


@dataclass(frozen=True, slots=True)
class Obligations:
    whole: dict[int, Bill]  # by line: all that is owed on the lines joined to it
    bills: dict[int, set[Bill]]  # by line: those of the sides that it is in
    above: dict[Bill, set[Bill]]  # each bill, with all that it is a part of

    def limits(self, line: int) -> set[Bill]:
        """Every bill that a line pays towards, the whole included."""
        return {self.whole[line]}.union(*(self.above[bill] for bill in self.bills[line]))


def total(side: Side, lines: Lines) -> int:
    return sum(lines[line].amount for line in side)


def obligations(links: Sequence[Link], lines: Lines) -> Obligations:
    bill_of = _bills(links, lines)
    within = _containment(links, bill_of, lines)
    joined = Groups[Bill]()
    above: dict[Bill, set[Bill]] = {}
    for bill in reversed(within):  # larger bills first
        above[bill] = {bill}.union(*(above[larger] for larger in within[bill]))
        for larger in within[bill]:
            joined.join(bill, larger)
    own: dict[int, set[Bill]] = defaultdict(set)
    for side, bill in bill_of.items():
        for line in side:
            if own[line]:
                joined.join(bill, next(iter(own[line])))
            own[line].add(bill)
    members = defaultdict(list)
    for bill in within:
        members[joined.find(bill)].append(bill)
    wholes = {key: _whole(bills, within, above) for key, bills in members.items()}
    whole = {line: wholes[joined.find(next(iter(bills)))] for line, bills in own.items()}
    return Obligations(whole, dict(own), above)


def _bills(links: Sequence[Link], lines: Lines) -> dict[Side, Bill]:
    def counts(side: Side) -> bool:
        return any(lines[line].counts for line in side)

    copies = Groups[Side]()
    for link in links:
        # Two invoices that each differ from a cancelled payment are not shown to be one.
        if link.kind is Kind.COPY or (link.kind is Kind.VARIANT and counts(link.a) and counts(link.b)):
            copies.join(link.a, link.b)
    sides, said = defaultdict(list), defaultdict(list)
    for side in {side for link in links for side in (link.a, link.b)}:
        sides[copies.find(side)].append(side)
    for link in links:
        if link.owed is not None:
            for side in (link.a, link.b):
                said[copies.find(side)].append(link.owed)
    bills = {
        # Where people disagree, the larger amount stays unclaimed.
        key: Bill(own, max(said[key]) if said[key] else _billed([*filter(counts, own)] or own, lines))
        for key, own in sides.items()
    }
    return {side: bill for bill in bills.values() for side in bill.sides}


def _billed(sides: list[Side], lines: Lines) -> int:
    """The largest side, less any line that was cancelled on every side."""
    gone = (Counter(lines[line].amount for line in side if not lines[line].counts) for side in sides)
    everywhere = next(gone)
    while everywhere and (amounts := next(gone, None)) is not None:
        everywhere &= amounts
    largest = max(total(side, lines) for side in sides)
    return largest - sum(everywhere.elements()) or largest


def _containment(links: Sequence[Link], bill_of: dict[Side, Bill], lines: Lines) -> dict[Bill, set[Bill]]:
    """The larger bills that each is a part of, the smallest bill first."""
    bills = sorted(set(bill_of.values()), key=lambda bill: (bill.owed, min(map(sorted, bill.sides))))
    size = {bill: place for place, bill in enumerate(bills)}
    nested = [(link.a, link.b) for link in links if link.kind is Kind.PART]
    sides_with = defaultdict(list)
    for side in bill_of:
        for line in side:
            sides_with[line].append(side)
    nested += [(side, other) for side in bill_of for other in sides_with[min(side)] if side < other]
    within: dict[Bill, set[Bill]] = {bill: set() for bill in bills}
    for one, other in nested:
        smaller, larger = sorted((bill_of[one], bill_of[other]), key=size.__getitem__)
        if smaller is not larger:
            within[smaller].add(larger)
    return within


def _whole(bills: list[Bill], within: dict[Bill, set[Bill]], above: dict[Bill, set[Bill]]) -> Bill:
    """An invoice that is on two statements is owed once."""
    outermost = {bill for bill in bills if not within[bill]}
    if len(outermost) == 1:
        return outermost.pop()
    times = {bill: len(above[bill] & outermost) for bill in bills}
    twice = sum(
        bill.owed * (times[bill] - max(times[larger] for larger in within[bill]))
        for bill in bills
        if within[bill]
    )
    owed = [bill.owed for bill in outermost]
    return Bill([], max(sum(owed) - twice, *owed))
