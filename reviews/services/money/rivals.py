"""A supplier's other payments that a credit may belong to, in place of a debt's."""

from collections.abc import Collection, Iterable, Iterator, Set
from datetime import date
from functools import cached_property
from itertools import product
from typing import NamedTuple

from django.db.models import Q

from ledger.frame import VOID
from ledger.models import Organisation, Payment, Vendor
from ledger.models.payments import PaymentQuerySet


class Rival(NamedTuple):
    pk: int
    document: str
    paid_on: date | None
    folded_reference: str
    amount: int


Key = tuple[str, str]  # a supplier and a folded reference


class OnReferences:
    """Suppliers' payments by reference. A query probes every index block, so many debts share one."""

    def __init__(self, organisation: Organisation) -> None:
        self.organisation = organisation
        self._expected: set[Key] = set()
        self._found: dict[Key, list[Rival]] = {}

    def expect(self, rows: Collection[Payment]) -> None:
        self._expected |= _keys(rows)

    def of(self, rows: Collection[Payment]) -> list[Rival]:
        keys = _keys(rows)
        if not keys <= self._found.keys():
            self._fetch((keys | self._expected) - self._found.keys())
        return [rival for key in keys for rival in self._found[key]]

    def _fetch(self, keys: set[Key]) -> None:
        suppliers, references = map(set, zip(*keys, strict=True))
        theirs = Payment.objects.indexed(self.organisation).filter(
            vendor__supplier__in=suppliers, folded_reference__in=references
        )
        self._found |= {key: [] for key in keys}
        for supplier, *fields in _paid(theirs).values_list("vendor__supplier", *Rival._fields):
            rival = Rival(*fields)
            if (key := (supplier, rival.folded_reference)) in keys:
                self._found[key].append(rival)


class Rivals:
    """Those on the debt's references, or of its amounts. The latter are slow to find, so come last.

    With `quoted`, those of its amounts may be left out unless their reference holds one of these.
    """

    def __init__(self, references: OnReferences, rows: Collection[Payment], amounts: Collection[int]) -> None:
        self._references, self._organisation = references, references.organisation
        self._rows, self._amounts = rows, amounts
        self._suppliers = {row.vendor.supplier for row in rows}
        self.cancelled: set[Rival] = set()

    def of_amount(self, amount: int, quoted: Set[str] = frozenset()) -> Iterator[Rival]:
        yield from (rival for rival in self._on_references() if rival.amount == amount)
        if amount in self._amounts:
            yield from self._read(self._indexed.filter(_holding(quoted), amount=amount))

    def paid_between(self, after: date, until: date, quoted: Set[str]) -> Iterator[Rival]:
        yield from (rival for rival in self._on_references() if after < (rival.paid_on or date.min) <= until)
        vendors = Vendor.objects.filter(organisation=self._organisation, supplier__in=self._suppliers)
        then = Payment.objects.filter(vendor__in=vendors, paid_on__gt=after, paid_on__lte=until)
        yield from self._read(then.filter(_holding(quoted), amount__in=self._amounts))

    def _on_references(self) -> Iterator[Rival]:
        return (rival for rival in self._with_a_reference if rival not in self.cancelled)

    @cached_property
    def _with_a_reference(self) -> list[Rival]:
        return self._others(self._references.of(self._rows))

    @cached_property
    def _indexed(self) -> PaymentQuerySet:
        return Payment.objects.indexed(self._organisation).filter(vendor__supplier__in=self._suppliers)

    def _read(self, payments: PaymentQuerySet) -> list[Rival]:
        return self._others(map(Rival._make, _paid(payments).values_list(*Rival._fields)))

    def _others(self, paid: Iterable[Rival]) -> list[Rival]:
        own = {(row.document or row.pk, row.paid_on, row.folded_reference) for row in self._rows}
        return [
            p
            for p in sorted(paid)
            if p.amount > 0
            and p not in self.cancelled
            and (p.document or p.pk, p.paid_on, p.folded_reference) not in own
        ]


def _keys(rows: Collection[Payment]) -> set[Key]:
    references = {row.folded_reference for row in rows} - {""}
    return set(product({row.vendor.supplier for row in rows}, references))


def _paid(payments: PaymentQuerySet) -> PaymentQuerySet:
    return payments.live().filter(proposed=False).exclude(status=VOID)


def _holding(forms: Set[str]) -> Q:
    return Q(*(Q(folded_reference__contains=form) for form in forms), _connector=Q.OR)
