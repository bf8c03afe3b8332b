"""Finds payments among millions. Every search starts from an index and stops at a fixed number of rows."""

from datetime import date
from typing import Any

from django.db.models import Q, QuerySet

from ledger.models import Organisation, Payment, Register, Vendor
from ledger.references import fold
from reviews.filters import amount_is

MOST_FOUND = 1_000
_MOST_RECORDS = 500


def search(organisation: Organisation, asked: dict[str, Any]) -> tuple[list[int], bool]:
    """The ids that match `PaymentSearch`, latest first, and whether there are more than those."""
    payments, more = Payment.objects.live(), False
    by_payee = bool(asked["payee"] or asked["supplier"])
    if by_payee:
        theirs, more = _paid_to(organisation, asked["payee"], asked["supplier"])
        payments = payments.filter(theirs)
    if (asked["reference"] and not by_payee) or asked["amount"] is not None:
        payments = payments.indexed(organisation)
    if asked["reference"]:
        payments = payments.filter(_on_reference(fold(asked["reference"]), anywhere=by_payee))
    if asked["amount"] is not None:
        payments = payments.filter(_for_amount(asked))
    if asked["register"]:
        payments = payments.listed_by(asked["register"])
    if asked["document"]:
        payments = payments.filter(document__iexact=asked["document"])
    if asked["date_from"]:
        payments = payments.filter(paid_on__gte=asked["date_from"])
    if asked["date_to"]:
        payments = payments.filter(paid_on__lte=asked["date_to"])
    if by_payee and not asked["reference"] and asked["amount"] is None:
        payments = payments.order_by("-vendor_id", "-paid_on")  # as the index has them
    found = list(payments.values_list("paid_on", "pk")[: MOST_FOUND + 1])
    latest_first = sorted(found[:MOST_FOUND], key=lambda row: (-(row[0] or date.min).toordinal(), row[1]))
    return [pk for _, pk in latest_first], more or len(found) > MOST_FOUND


def _paid_to(organisation: Organisation, payee: str, supplier: str) -> tuple[Q, bool]:
    """A name finds every record of its supplier, and its payments on records that many people share."""
    records = Vendor.objects.filter(organisation=organisation)
    if supplier:
        records = records.filter(supplier=supplier)
    words = payee.split()
    named = records.filter(
        Q(*(Vendor.name_has(word) for word in words)) | Q(code__iexact=payee) if words else Q()
    )
    ids = _ids(records.filter(supplier__in=named.values("supplier")))
    theirs = Q(vendor__in=ids[:_MOST_RECORDS])
    if words and (pooled := _ids(records.filter(pooled=True))):
        theirs |= Q(*(Q(payee__icontains=word) for word in words), vendor__in=pooled)
    return theirs, len(ids) > _MOST_RECORDS


def _ids(records: QuerySet[Vendor]) -> list[int]:
    return list(records.values_list("pk", flat=True)[: _MOST_RECORDS + 1])


def _on_reference(folded: str, anywhere: bool) -> Q:
    if anywhere:
        return Q(folded_reference__contains=folded)
    # The range lets the index find what starts so, which LIKE alone does not.
    return Q(folded_reference__range=(folded, folded + "Z" * 30), folded_reference__startswith=folded)


def _for_amount(asked: dict[str, Any]) -> Q:
    """The payment, or a credit of the same size."""
    amount = abs(asked["amount"])
    sizes = {int(amount.scaleb(places)) for places in (0, 2, 3)}
    exactly = amount_is("amount", "exact", amount) | amount_is("amount", "exact", -amount)
    return Q(amount__in=[*sizes, *(-size for size in sizes)]) & exactly


def imported_registers(organisation: Organisation) -> QuerySet[Register]:
    return Register.objects.filter(organisation=organisation, state=Register.State.IMPORTED).defer("report")
