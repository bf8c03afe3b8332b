"""A supplier's credits: how much of each no entry records yet, and which invoice each belongs to."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Set
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from functools import cached_property

from django.db.models import Min, QuerySet
from django.utils import timezone

from ledger.db.bulk import id_list
from ledger.frame import VOID
from ledger.matching.quoting import quotable, quoted_in
from ledger.models import Organisation, Payment, Register, Vendor
from ledger.references import fold
from reviews.models import BankPayment, BankStatus, RecoveryEntry, SelfCorrection, Succession
from reviews.models.bank import NEVER_LEFT
from reviews.services.money.rivals import OnReferences, Rival, Rivals

# A credit that quotes nothing is tied to a payment by its amount for this long.
_LONGEST_WAIT = timedelta(days=365)
# A register may book a receipt this long before or after the bank does.
_BOOKED_WITHIN = timedelta(days=45)

Account = tuple[str, str]  # a supplier and a currency
Sought = Mapping[str, Set[str | int]]  # by supplier: quotable references, and amounts


@dataclass(eq=False)
class CreditRow:
    """One credit, however many registers list it."""

    payment: Payment
    ids: set[int]  # of every row that lists it, or did before its file was corrected
    received_at: datetime
    left: int  # what no entry records

    @cached_property
    def quoted(self) -> frozenset[str]:
        return quoted_in(self.payment.reference, self.payment.description)

    def quotes(self, payments: Iterable[Payment | Rival]) -> bool:
        return any(self.quoted & quotable(payment.folded_reference) for payment in payments)

    def is_called(self, reference: str) -> bool:
        """Whether this is how somebody would have keyed its number."""
        own = quotable(self.payment.folded_reference) | {fold(self.payment.document)} - {""}
        return bool(own & quoted_in(reference))

    def is_from(self, payment: Payment) -> bool:
        return not payment.vendor.pooled or self.payment.payee == payment.payee


def account_of(payment: Payment) -> Account:
    return payment.vendor.supplier, payment.currency


def credits_of(
    organisation: Organisation,
    suppliers: Collection[str],
    *,
    receipts: bool = False,
    sought: Sought | None = None,
) -> dict[Account, list[CreditRow]]:
    """With `receipts`, also those that only the bank shows. They are never netted: a person accepts each.

    Of a supplier in `sought`, those that neither quote nor amount to what is sought may be left out.
    """
    ids = _credit_ids(organisation, suppliers, sought or {})
    if not ids:
        return {}
    live = Payment.objects.filter(pk__in=id_list(ids)).exclude(status=VOID).live()
    listed: dict[tuple[object, ...], CreditRow] = {}
    by_id, counts = {}, defaultdict[tuple[object, ...], set[object]](set)
    for p in live.select_related("vendor", "register").defer("cells", "register__report").order_by("pk"):
        mark = (account_of(p), p.document or p.pk, p.paid_on, p.folded_reference.lstrip("0"), p.amount)
        counts[*mark, p.register_id].add((p.cost_centre, p.line_number))
        received_at = p.register.imported_at or p.register.uploaded_at
        key = (*mark, len(counts[*mark, p.register_id]))
        by_id[p.pk] = listed.setdefault(key, CreditRow(p, set(), received_at, -p.amount))
        by_id[p.pk].ids.add(p.pk)
    corrected = Succession.objects.filter(later__in=by_id).values_list("earlier", "later")
    for earlier, later, at in corrected.annotate(Min("earlier__register__imported_at")):
        by_id[later].ids.add(earlier)
        by_id[later].received_at = min(by_id[later].received_at, at)
    found = defaultdict(list)
    for credit in listed.values():
        found[account_of(credit.payment)].append(credit)
    bank_only = _join_receipts(ids, found)
    _take_off_entries(organisation, found)
    _take_off_reversals(organisation, found)
    wanted = {account: [c for c in own if receipts or c not in bank_only] for account, own in found.items()}
    return {account: own for account, own in wanted.items() if own}


def _credit_ids(organisation: Organisation, suppliers: Collection[str], sought: Sought) -> list[int]:
    """What is left of a credit hangs on others of its amount, and on all where the supplier has entries."""
    vendors = Vendor.objects.filter(organisation=organisation, supplier__in=suppliers)
    supplier_of = dict(vendors.values_list("pk", "supplier"))
    negative = Payment.objects.filter(vendor__in=id_list(supplier_of), amount__lt=0, proposed=False)
    rows = [
        (pk, supplier_of[vendor], -amount, texts)
        for pk, vendor, amount, *texts in negative.values_list(
            "pk", "vendor", "amount", "reference", "description"
        )
    ]
    if not rows:
        return []
    keyed = set(_receipt_entries(organisation, suppliers).values_list("recovery__supplier", flat=True))
    wanted = {
        (supplier, amount)
        for _, supplier, amount, texts in rows
        if supplier in keyed
        or supplier not in sought
        or amount in sought[supplier]
        or not sought[supplier].isdisjoint(quoted_in(*texts))
    }
    return [pk for pk, supplier, amount, _ in rows if (supplier, amount) in wanted]


def _receipt_entries(organisation: Organisation, suppliers: Collection[str]) -> QuerySet[RecoveryEntry]:
    return RecoveryEntry.objects.filter(
        recovery__organisation=organisation,
        recovery__supplier__in=suppliers,
        kind__in=RecoveryEntry.RECEIPTS,
        reversal=None,
    )


def _join_receipts(ids: list[int], credits: dict[Account, list[CreditRow]]) -> set[CreditRow]:
    """A receipt that a register books too is that one credit. Adds the others, and returns them."""
    shown = Payment.objects.filter(pk__in=ids, bank_only__finding=BankPayment.RECEIPT, bank_only__live=True)
    shown = shown.filter(bank_only__line__register__state=Register.State.IMPORTED)
    added, joined = set[CreditRow](), set[CreditRow]()
    for receipt in shown.select_related("vendor").order_by("paid_on", "pk"):
        own, day = credits[account_of(receipt)], receipt.paid_on or date.max
        gaps = {
            credit: abs((credit.payment.paid_on or day) - day)
            for credit in own
            if credit.payment.amount == receipt.amount and credit not in added and credit not in joined
        }
        booked = min(gaps, key=gaps.__getitem__, default=None)
        if booked and gaps[booked] <= _BOOKED_WITHIN:
            booked.ids.add(receipt.pk)
            joined.add(booked)
        else:
            own.append(CreditRow(receipt, {receipt.pk}, timezone.now(), -receipt.amount))
            added.add(own[-1])
    return added


def _take_off_reversals(organisation: Organisation, credits: dict[Account, list[CreditRow]]) -> None:
    """A register may book a returned payment as a credit. The payment is already not counted as paid."""
    amounts = {credit.left for own in credits.values() for credit in own}
    undone = BankStatus.objects.filter(
        organisation=organisation, bank__in=NEVER_LEFT, payment__amount__in=amounts
    )
    for payment in (status.payment for status in undone.select_related("payment__vendor").order_by("pk")):
        for credit in credits.get(account_of(payment), ()):
            on_its_document = payment.document and payment.document == credit.payment.document
            is_listed = credit.left == payment.amount and not hasattr(credit.payment, "bank_only")
            if is_listed and (on_its_document or credit.quotes([payment])):
                credit.left = 0
                break


def _take_off_entries(organisation: Organisation, credits: dict[Account, list[CreditRow]]) -> None:
    """One credit note counts once, whether it was keyed, imported or both."""
    entries = _receipt_entries(organisation, {supplier for supplier, _ in credits})
    by_account = defaultdict(list)
    for entry in entries.select_related("recovery__pair__a", "recovery__pair__b"):
        by_account[entry.recovery.supplier, entry.recovery.currency].append(entry)
    for account, own in by_account.items():
        unmatched = {entry: entry.amount for entry in own}
        for fits in (_was_accepted, _has_its_number_and_amount, _has_its_number, _has_its_amount):
            for entry in own:
                for credit in credits.get(account, ()):
                    if unmatched[entry] and credit.left and fits(entry, credit):
                        amount = min(unmatched[entry], credit.left)
                        credit.left -= amount
                        unmatched[entry] -= amount
        for credit in credits.get(account, ()):  # one credit that was keyed in pieces
            pieces = [entry for entry in own if unmatched[entry] and _may_be_unnumbered(entry, credit)]
            if sum(unmatched[entry] for entry in pieces) == credit.left:
                credit.left = 0
                unmatched |= dict.fromkeys(pieces, 0)


def _invoice_of(entry: RecoveryEntry) -> tuple[Payment, Payment]:
    return entry.recovery.pair.a, entry.recovery.pair.b


def names_the_invoice(reference: str, invoice: Iterable[Payment]) -> bool:
    return fold(reference) in {payment.folded_reference for payment in invoice}


def _was_accepted(entry: RecoveryEntry, credit: CreditRow) -> bool:
    return entry.credit_id in credit.ids


def _has_its_number(entry: RecoveryEntry, credit: CreditRow) -> bool:
    return credit.is_called(entry.reference) and not names_the_invoice(entry.reference, _invoice_of(entry))


def _has_its_number_and_amount(entry: RecoveryEntry, credit: CreditRow) -> bool:
    return entry.amount == credit.left and _has_its_number(entry, credit)


def _has_its_amount(entry: RecoveryEntry, credit: CreditRow) -> bool:
    return entry.amount == credit.left and _may_be_unnumbered(entry, credit)


def _may_be_unnumbered(entry: RecoveryEntry, credit: CreditRow) -> bool:
    """No number tells the two apart, and the credit came too late to be taken off before the verdict."""
    recovery, invoice = entry.recovery, _invoice_of(entry)
    numbers = (entry.reference, credit.payment.reference)
    if all(number and not names_the_invoice(number, invoice) for number in numbers):
        return False
    if recovery.pair.decided_at and credit.received_at < recovery.pair.decided_at:
        return False
    in_time = (credit.payment.paid_on or date.max) >= (recovery.paid_on or date.min)
    return credit.quotes(invoice) or (in_time and entry.amount == credit.left)


class Owners:
    """Tells the credits on a debt from those on the supplier's other payments."""

    def __init__(self, credits: dict[Account, list[CreditRow]]) -> None:
        self._by_form: dict[tuple[Account, object], list[CreditRow]] = defaultdict(list)
        for account, own in credits.items():
            for credit in (credit for credit in own if credit.left):
                for form in (*credit.quoted, -credit.payment.amount):
                    self._by_form[account, form].append(credit)
        ids = [id for own in credits.values() for credit in own for id in credit.ids]
        corrections = SelfCorrection.objects.filter(credit__in=ids).values_list("credit", "b")
        self._cancels = dict(corrections) if ids else {}

    def near(self, account: Account, reference: str, amount: int) -> set[CreditRow]:
        forms = (*quotable(reference), amount)
        return {credit for form in forms for credit in self._by_form.get((account, form), ())}

    def on_debt(
        self, rows: Collection[Payment], amounts: Collection[int], references: OnReferences, *, by_hand: bool
    ) -> Iterable[CreditRow]:
        """`rows` are the debt's paid rows, and `amounts` those of its sides."""
        near = {
            credit
            for row in rows
            for amount in amounts
            for credit in self.near(account_of(row), row.folded_reference, amount)
            if credit.is_from(row)
        }
        ids = {row.pk for row in rows}
        rivals = Rivals(references, rows, amounts)
        for credit in sorted(near, key=lambda credit: credit.payment.pk):
            if credit.ids & ids:  # a line of the invoice itself
                continue
            cancels = {self._cancels[id] for id in credit.ids if id in self._cancels}
            if cancels:
                if cancels <= ids:
                    yield credit
            # The engine has weighed the amount alone for its own pairs.
            elif (by_hand or credit.quotes(rows)) and _belongs(credit, rows, amounts, rivals):
                yield credit


def _belongs(credit: CreditRow, rows: Collection[Payment], amounts: Collection[int], rivals: Rivals) -> bool:
    """A payment of its amount has the first call on a credit, then the latest earlier one that it quotes."""
    amount, day = -credit.payment.amount, credit.payment.paid_on or date.max
    latest = max((row.paid_on or date.min for row in rows if (row.paid_on or date.min) <= day), default=None)
    if not credit.quotes(rows):
        recent = latest is not None and (
            latest == date.min or day == date.max or day - latest <= _LONGEST_WAIT
        )
        return recent and not any(rivals.of_amount(amount))
    if cancelled := next((p for p in rivals.of_amount(amount, credit.quoted) if credit.quotes([p])), None):
        rivals.cancelled.add(cancelled)  # one credit cancels one payment
        return False
    if latest is None:
        return amount in amounts
    return not any(credit.quotes([p]) for p in rivals.paid_between(latest, day, credit.quoted))
