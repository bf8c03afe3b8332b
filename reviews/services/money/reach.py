"""Which debts a search may have changed, so that no others are counted again."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from typing import Any

from django.db.models import Q, QuerySet

from ledger.db.bulk import batched, id_list
from ledger.frame import VOID
from ledger.matching.quoting import quotable, quoted_in
from ledger.models import Organisation, Payment, Register
from reviews.models import Pair, Recovery, SelfCorrection
from reviews.models.pairs import HANGS_ON_CREDITS
from reviews.services.money.credits import Owners, credits_of
from reviews.services.money.debts import COUNTED, Neighbours, indexed_pairs, pairs_quoted
from reviews.services.money.identities import Identities

State = Pair.State
Reached = tuple[list[int], set[str]]  # a payment of each debt, and the suppliers whose credits may now fit

BATCH_PAIRS = 5_000
_COLUMNS = (
    *("pk", "a_lines", "b_lines", "state", "source", "proposed_run", "unpaid", "supplier", "currency"),
    *("claim", "credited", "exposure"),
)


def of_everything(organisation: Organisation) -> Reached:
    return [*dict.fromkeys(_of_suppliers(organisation, None))], _with_recoveries(organisation)


def of_changes(
    organisation: Organisation,
    payments: Iterable[int],
    registers: Collection[int],
    suppliers: Collection[str],
) -> Reached:
    """After a search. The payments are the sides of the pairs that it added, refreshed, revived or retired.

    The registers were imported since the search before, and the suppliers have gained or lost a record.
    """
    if organisation.registers.filter(kind=Register.Kind.BANK).exclude(imported_at=None).exists():
        return of_everything(organisation)  # every bank line has been matched again
    ids, suppliers, credited = [*_of_payments(organisation, payments)], {*suppliers}, set[str]()
    for register in organisation.registers.filter(pk__in=registers).defer("report"):
        listed = Payment.objects.listed_by(register)
        if register.state == Register.State.IMPORTED:
            ids += _reached_by(organisation, register)
            credited |= _suppliers_of(listed.filter(amount__lt=0))
        else:
            suppliers |= _suppliers_of(listed)
    ids += _of_suppliers(organisation, suppliers)
    return [*dict.fromkeys(ids)], (suppliers | credited) & _with_recoveries(organisation)


def _with_recoveries(organisation: Organisation) -> set[str]:
    return set(organisation.recoveries.values_list("supplier", flat=True).distinct())


def _all_but_plain(organisation: Organisation, pairs: QuerySet[Pair]) -> Iterator[int]:
    """A payment of each. A plain pair is the engine's, undecided and alone, and its share is its claim."""
    for rows in batched(pairs.values_list(*_COLUMNS, named=True).iterator(), BATCH_PAIRS):
        stale = [row for row in rows if row.exposure or (row.unpaid and row.state != State.RETIRED)]
        yield from (row.a_lines[0] for row in stale if row.state not in COUNTED)
        counted = [row for row in rows if row.state in COUNTED]
        plain = {
            row.pk for row in _unquoted(organisation, _alone(organisation, [*filter(_as_found, counted)]))
        }
        yield from (row.a_lines[0] for row in counted if row.pk not in plain)


def _as_found(row: Any) -> bool:
    undecided = row.state in {State.OPEN, State.WAITING} and row.source == Pair.Source.ENGINE
    return undecided and not (row.proposed_run or row.unpaid or row.credited) and row.exposure == row.claim


def _alone(organisation: Organisation, rows: list[Any]) -> list[Any]:
    """Those whose lines are in no other counted pair, one with no other payment, and in no recovery."""
    times = Counter(line for row in rows for line in row.a_lines + row.b_lines)
    lines, known = set(times), Identities()
    others = Neighbours(organisation).of(lines).exclude(pk__in=id_list(row.pk for row in rows))
    for state, a, b in others.values_list("state", "a_lines", "b_lines"):
        times.update(a + b if state in COUNTED else ())
    known.follow(lines)
    for earlier, laters in (*known.successors.items(), *known.paid_as.items()):
        times.update([earlier, *laters])
    times.update(Recovery.objects.filter(payment__in=id_list(lines)).values_list("payment", flat=True))
    return [row for row in rows if all(times[line] == 1 for line in row.a_lines + row.b_lines)]


def _unquoted(organisation: Organisation, rows: list[Any]) -> list[Any]:
    firsts = Payment.objects.filter(
        pk__in=id_list(side[0] for row in rows for side in (row.a_lines, row.b_lines))
    )
    references = dict(firsts.values_list("pk", "folded_reference"))
    own = {row.pk: {references[row.a_lines[0]], references[row.b_lines[0]]} for row in rows}
    sought = defaultdict[str, set[str | int]](set)
    for row in rows:
        sought[row.supplier].update(*map(quotable, own[row.pk]))
    credits = credits_of(organisation, sought, sought=sought)
    owners = Owners(credits)
    return [
        row
        for row in rows
        if (account := (row.supplier, row.currency)) not in credits
        or not any(owners.near(account, reference, 0) for reference in own[row.pk])
    ]


def _suppliers_of(payments: QuerySet[Payment]) -> set[str]:
    return set(payments.values_list("vendor__supplier", flat=True).distinct())


def _reached_by(organisation: Organisation, register: Register) -> Iterator[int]:
    """A payment of each older debt that an imported register bears on.

    A further payment can take a credit from a debt, and never gives it one.
    """
    listed = Payment.objects.listed_by(register)
    suppliers = _suppliers_of(listed)
    yield from (a for (a,) in indexed_pairs(organisation, HANGS_ON_CREDITS, suppliers, "a"))
    quoted, voided = defaultdict[str, set[str]](set), set[str]()
    undoing = listed.filter(Q(amount__lt=0) | Q(status=VOID))
    for supplier, status, *texts in undoing.values_list(
        "vendor__supplier", "status", "reference", "description"
    ):
        quoted[supplier] |= quoted_in(*texts)
        voided |= {supplier} if status == VOID else set()
    yield from pairs_quoted(organisation, quoted)
    yield from SelfCorrection.objects.filter(credit__in=undoing).values_list("b", flat=True)
    # A void need quote nothing, and a new credit may take an entry from an older one.
    keyed = Recovery.objects.filter(organisation=organisation, supplier__in=quoted, recovered__gt=0)
    yield from _of_suppliers(organisation, voided | set(keyed.values_list("supplier", flat=True)))
    relisted = register.relistings.values_list("payment", flat=True)
    yield from _of_payments(organisation, relisted.iterator())


def _of_payments(organisation: Organisation, payment_ids: Iterable[int]) -> Iterator[int]:
    """A payment of each of these payments' pairs that is not plain."""
    for ids in batched(payment_ids, BATCH_PAIRS):
        pairs = Neighbours(organisation).of(set(ids))
        yield from _all_but_plain(organisation, pairs)


def _of_suppliers(organisation: Organisation, suppliers: Collection[str] | None) -> Iterator[int]:
    """Likewise for these suppliers, or for all. In order, so that each one's credits are read seldom."""
    ours = Q() if suppliers is None else Q(supplier__in=suppliers)
    yield from _all_but_plain(organisation, Pair.objects.of(organisation).filter(ours).order_by("supplier"))
    yield from Recovery.objects.of(organisation).filter(ours).values_list("payment", flat=True)
