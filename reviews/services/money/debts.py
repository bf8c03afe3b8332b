"""Gathers the facts of the debts that a change touches."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Set
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from django.db.models import Q, QuerySet

from ledger.db.bulk import id_list
from ledger.groups import Groups
from ledger.matching.bank.results import CANCELLED_BUT_CLEARED
from ledger.matching.quoting import quotable
from ledger.models import Organisation, Payment
from reviews.detection.output.exposure import kind_of_link
from reviews.models import Pair, Recovery, SelfCorrection
from reviews.models.pairs import SEVERAL_LINES
from reviews.money import Credit, Debt, Figures, Link, Standing, reckon
from reviews.money.facts import Side
from reviews.services.money.credits import CreditRow, Owners, Sought, account_of, credits_of
from reviews.services.money.identities import Identities, Ledger
from reviews.services.money.rivals import OnReferences

State = Pair.State
COUNTED = (*Pair.UNDECIDED, State.CONFIRMED)
WIDE = ("evidence", "why", "search_text", "model_opinion")  # no sum needs these fields of a pair


@dataclass
class StoredDebt:
    """Pairs that share a line or a credit, with what is stored about them."""

    ledger: Ledger
    pairs: list[Pair]
    sides: dict[int, tuple[Side, Side]]  # by pair
    recoveries: list[Recovery]
    credits: dict[CreditRow, set[int]]  # with the lines that each belongs to

    @cached_property
    def figures(self) -> Figures:
        return self.reckon({pair.pk: _standing(pair) for pair in self.pairs if pair.state in COUNTED})

    def reckon(self, standings: dict[int, Standing]) -> Figures:
        """With these pairs alone, by id."""
        counted = [pair for pair in self.pairs if pair.pk in standings and self.currency_of(pair)]
        links = [self._link(pair, standings[pair.pk]) for pair in counted]
        lines = {id: self.ledger.lines[id] for link in links for id in link.a | link.b}
        for recovery in self.recoveries:
            left = recovery.recovered + recovery.written_off
            account = self.account_of(self.ledger.side([recovery.payment_id])) & lines.keys()
            for id in sorted(account, key=lambda id: (lines[id].order, id), reverse=True) if left else ():
                amount = max(min(left, lines[id].paid - lines[id].repaid), 0)
                lines[id], left = replace(lines[id], repaid=lines[id].repaid + amount), left - amount
        credits = [
            Credit(
                row.payment.pk, row.left, frozenset(ids & lines.keys()), row.payment.paid_on, row.received_at
            )
            for row, ids in self.credits.items()
        ]
        return reckon(Debt(lines, links, credits))

    def account_of(self, lines: Side) -> Side:
        """Money comes back on a whole payment: the largest confirmed side that has these lines."""
        sides = [side for line in lines for side in self._confirmed_sides.get(line, ())]
        return max(sides, key=lambda side: (len(side), sorted(side)), default=lines)

    def currency_of(self, pair: Pair) -> str:
        """Empty where a corrected file has put its sides in two currencies."""
        a, b = self.sides[pair.pk]
        currencies = {self.ledger.payments[line].currency for line in a | b}
        return currencies.pop() if len(currencies) == 1 else ""

    def amounts_of(self, pair: Pair) -> tuple[int, int]:
        """Its two sides' sums, as the files list them now."""
        current, payments = self.ledger.known.current, self.ledger.payments

        def amount(id: int) -> int:  # a row whose rest is proposed again stands only for what was paid of it
            return self.ledger.lines[id].amount if payments[id].proposed else payments[id].amount

        a, b = (sum(map(amount, {*current(ids)})) for ids in (pair.a_lines, pair.b_lines))
        return a, b

    @cached_property
    def _confirmed_sides(self) -> dict[int, set[Side]]:
        found = defaultdict(set)
        for side in {side for p in self.pairs if p.state == State.CONFIRMED for side in self.sides[p.pk]}:
            for line in side:
                found[line].add(side)
        return found

    def _link(self, pair: Pair, standing: Standing) -> Link:
        (a, b), lines = self.sides[pair.pk], self.ledger.lines
        verdict = pair.decision if pair.decision and pair.decision.verdict == State.CONFIRMED else None
        owed = verdict.owed if verdict else None
        if owed is not None:  # where that was one of the two amounts, it is corrected with it
            owed = dict(zip((pair.a_amount, pair.b_amount), self.amounts_of(pair), strict=True)).get(
                owed, owed
            )
        elif pair.reason == CANCELLED_BUT_CLEARED and not self.ledger.never_owed.isdisjoint(a | b):
            owed = 0
        suspect = None
        if pair.reason == "wrong_vendor":
            suspect = a if (verdict.earlier_excess_id if verdict else pair.excess_id) == pair.a_id else b
        if all(lines[id].pending for id in a | b) and lines[min(a)].batch != lines[min(b)].batch:
            suspect = max(a, b, key=lambda side: lines[min(side)].batch)  # the later run is still in hand
        return Link(
            pair.pk,
            a,
            b,
            kind_of_link(pair.reason, pair.a_amount, pair.b_amount),
            standing,
            order=(
                pair.source in Pair.BY_HAND,
                *sorted((lines[min(b)].order, lines[min(a)].order), reverse=True),
            ),
            owed=owed,
            named={"a": a, "b": b}.get(pair.named),
            suspect=suspect,
            decided_at=pair.decided_at if standing is Standing.CONFIRMED else None,
        )


def _standing(pair: Pair) -> Standing:
    if pair.state == State.CONFIRMED:
        return Standing.CONFIRMED
    return Standing.LIKELY if pair.tier == Pair.Tier.LIKELY else Standing.POSSIBLE


def debts_touching(
    organisation: Organisation, payment_ids: Iterable[int], in_hand: Iterable[Pair] = ()
) -> list[StoredDebt]:
    """Pairs that are `in_hand` are not loaded again. Their lines are among the payments."""
    known, pairs = Identities(), {pair.pk: pair for pair in in_hand}
    references = OnReferences(organisation)
    _gather(organisation, known, pairs, payment_ids)
    debts = _debts(organisation, known, pairs.values(), references)
    # One credit may quote two invoices, or an invoice whose lines are separate debts.
    quoted = defaultdict[str, set[str]](set)
    for credit in (credit for debt in debts for credit in debt.credits):
        quoted[credit.payment.vendor.supplier] |= credit.quoted
    if not known.ids.issuperset(rivals := pairs_quoted(organisation, quoted)):
        _gather(organisation, known, pairs, rivals)
        debts = _debts(organisation, known, pairs.values(), references)
    return debts


def pairs_quoted(organisation: Organisation, quoted: Mapping[str, Set[str]]) -> list[int]:
    """A payment of each counted pair whose reference is quoted. `quoted` is by supplier."""
    pairs = Pair.objects.of(organisation).filter(supplier__in=quoted)
    sides = pairs.values_list("a", "state", "supplier", "a__folded_reference", "b__folded_reference")
    return [
        a
        for a, state, supplier, *references in sides.iterator()
        if state in COUNTED and any(quoted[supplier] & quotable(each) for each in set(references))
    ]


class Neighbours:
    """Finds the pairs that have a payment among their lines. Only a side's first line is indexed."""

    def __init__(self, organisation: Organisation) -> None:
        self._organisation = organisation
        self._suppliers: set[str] = set()
        self._first_lines: dict[int, set[int]] = defaultdict(set)

    def of(self, payment_ids: set[int]) -> QuerySet[Pair]:
        payments = Payment.objects.filter(pk__in=id_list(payment_ids))
        new = {*payments.values_list("vendor__supplier", flat=True)} - self._suppliers
        self._suppliers |= new
        for sides in indexed_pairs(self._organisation, SEVERAL_LINES, new, "a_lines", "b_lines"):
            for side in sides:
                for line in side:
                    self._first_lines[line].add(side[0])
        wanted = id_list(payment_ids.union(*(self._first_lines.get(line, ()) for line in payment_ids)))
        return Pair.objects.filter(Q(a__in=wanted) | Q(b__in=wanted))


def indexed_pairs(
    organisation: Organisation, condition: Q, suppliers: Collection[str], *columns: str
) -> list[list[Any]]:
    """For a condition with its own index, which SQLite passes over if the query names the organisation."""
    rows = Pair.objects.filter(condition, supplier__in=suppliers).values_list("organisation", *columns)
    return [values for owner, *values in rows if owner == organisation.pk]


def _gather(
    organisation: Organisation, known: Identities, pairs: dict[int, Pair], payment_ids: Iterable[int]
) -> None:
    """Add every pair that has one of these payments among its lines, and so on from those pairs' lines."""
    neighbours, fresh = Neighbours(organisation), known.follow(payment_ids)
    while fresh:
        found = list(
            neighbours.of(fresh).exclude(pk__in=id_list(pairs)).select_related("decision").defer(*WIDE)
        )
        pairs |= {pair.pk: pair for pair in found}
        fresh = known.follow(line for pair in found for line in pair.a_lines + pair.b_lines)


def _debts(
    organisation: Organisation, known: Identities, pairs: Collection[Pair], references: OnReferences
) -> list[StoredDebt]:
    recoveries = list(Recovery.objects.filter(payment__in=id_list(known.ids)).order_by("pk"))
    if not pairs and not recoveries:
        return []
    paired = {line for pair in pairs if pair.state in COUNTED for line in pair.a_lines + pair.b_lines}
    ledger = Ledger(organisation, known, paired)
    sides = {pair.pk: (ledger.side(pair.a_lines), ledger.side(pair.b_lines)) for pair in pairs}
    joined = Groups[int]()

    def first_line(pair: Pair) -> int:
        return joined.find(min(sides[pair.pk][0]))

    def join(some: Iterable[Pair]) -> dict[int, list[Pair]]:
        some, groups = list(some), defaultdict(list)
        for pair in some:
            for line in sides[pair.pk][0] | sides[pair.pk][1]:
                joined.join(line, first_line(pair))
        for pair in some:
            groups[first_line(pair)].append(pair)
        return groups

    counted = join(pair for pair in pairs if pair.state in COUNTED)
    credits = _credits_on(organisation, ledger, counted.values(), sides, references)
    for lines in credits.values():
        for line in lines:
            joined.join(line, min(lines))
    groups = join(sorted(pairs, key=lambda pair: pair.pk))
    debts = {key: StoredDebt(ledger, own, sides, [], {}) for key, own in groups.items()}
    for credit, lines in credits.items():
        debts[joined.find(min(lines))].credits[credit] = lines
    for recovery in recoveries:
        key = joined.find(min(ledger.side([recovery.payment_id])))
        debts.setdefault(key, StoredDebt(ledger, [], sides, [], {})).recoveries.append(recovery)
    return list(debts.values())


def _credits_on(
    organisation: Organisation,
    ledger: Ledger,
    groups: Collection[list[Pair]],
    sides: dict[int, tuple[Side, Side]],
    references: OnReferences,
) -> dict[CreditRow, set[int]]:
    sought = _sought(ledger, groups, sides)
    credits = credits_of(organisation, sought, sought=sought)
    found: dict[CreditRow, set[int]] = defaultdict(set)
    owners = Owners(credits)
    asked = []
    for pairs in groups if credits else ():
        own = {side for pair in pairs for side in sides[pair.pk]}
        paid = {line: ledger.paid_rows(line) for side in own for line in side}
        rows = [ledger.payments[id] for id in {id for ids in paid.values() for id in ids}]
        amounts = {sum(ledger.lines[line].amount for line in side) for side in own}
        asked.append((paid, rows, amounts, any(pair.source in Pair.BY_HAND for pair in pairs)))
        if any(owners.near(account_of(row), row.folded_reference, 0) for row in rows):
            references.expect(rows)
    for paid, rows, amounts, by_hand in asked:
        for credit in owners.on_debt(rows, amounts, references, by_hand=by_hand):
            quoted = {line for line in paid if credit.quotes([ledger.payments[line], ledger.row_of(line)])}
            found[credit] |= quoted or paid.keys()
    return found


def _sought(ledger: Ledger, groups: Iterable[list[Pair]], sides: dict[int, tuple[Side, Side]]) -> Sought:
    """Its amount alone puts a credit on a debt only where a person paired it, or the engine matched it."""
    sought = defaultdict[str, set[str | int]](set)
    for payment in ledger.payments.values():
        sought[payment.vendor.supplier] |= quotable(payment.folded_reference)
    cancelled = SelfCorrection.objects.filter(b__in=id_list(ledger.payments))
    for b, amount in cancelled.values_list("b", "credit__amount"):
        sought[ledger.payments[b].vendor.supplier].add(-amount)
    for pairs in groups:
        if any(pair.source in Pair.BY_HAND for pair in pairs):
            own = {side for pair in pairs for side in sides[pair.pk]}
            amounts = {sum(ledger.lines[line].amount for line in side) for side in own}
            for id in {id for side in own for line in side for id in ledger.paid_rows(line)}:
                sought[ledger.payments[id].vendor.supplier] |= amounts
    return sought


def at_stake(pairs: Iterable[Pair]) -> dict[str, int]:
    """By currency, what confirming just these pairs would add. A shared excess counts once."""
    chosen = {pair.pk: pair for pair in pairs}
    found: Counter[str] = Counter()
    if not chosen:
        return {}
    organisation = next(iter(chosen.values())).organisation
    for debt in debts_touching(organisation, [pair.a_id for pair in chosen.values()]):
        standings = {pair.pk: Standing.CONFIRMED for pair in debt.pairs if pair.state == State.CONFIRMED}
        standings |= {pair.pk: Standing.LIKELY for pair in debt.pairs if pair.pk in chosen}
        for pk, share in debt.reckon(standings).shares.items():
            if pk in chosen:
                found[chosen[pk].currency] += share.exposure
    return dict(found)
