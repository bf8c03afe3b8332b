"""The payments that imported registers list."""

from decimal import Decimal

from django.db.models import Q, QuerySet
from django_filters import rest_framework as filters
from rest_framework import serializers
from rest_framework.generics import ListAPIView, RetrieveAPIView

from ledger.models import Payment, Permission, Register, Vendor
from ledger.models.payments import PaymentQuerySet
from ledger.references import fold
from reviews.api.base import MemberView, MoneyField
from reviews.api.pages import UncountedPages
from reviews.filters import AmountFilter, IdFilter, YesNoFilter, amount_is


class PaymentSerializer(serializers.ModelSerializer[Payment]):
    vendor = serializers.CharField(source="vendor.code", read_only=True, help_text="The vendor number.")
    amount = MoneyField()

    class Meta:
        model = Payment
        fields = read_only_fields = [
            *("id", "register", "row", "proposed", "document", "line_number", "paid_on", "invoice_date"),
            *("payee", "vendor", "reference", "amount", "currency", "method", "cost_centre", "status"),
            *("purchase_order", "entered_by", "description"),
        ]


class PaymentFilter(filters.FilterSet):
    register = IdFilter(method="listed_by", help_text="Every payment that this register lists.")
    vendor = filters.CharFilter(method="of_vendor", help_text="A vendor number.")
    payee = filters.CharFilter(method="of_payee", help_text="Part of any name of the vendor record.")
    reference = filters.CharFilter(method="on_reference", help_text="Case and punctuation do not count.")
    amount = AmountFilter(method="of_amount")
    currency = filters.CharFilter(lookup_expr="iexact")
    date_from = filters.DateFilter("paid_on", "gte")
    date_to = filters.DateFilter("paid_on", "lte")
    proposed = YesNoFilter()

    def listed_by(self, payments: PaymentQuerySet, name: str, register_id: int) -> PaymentQuerySet:
        return payments.listed_by(Register(pk=register_id))

    def of_vendor(self, payments: PaymentQuerySet, name: str, code: str) -> PaymentQuerySet:
        return payments.filter(vendor__in=self.request.auth.organisation.vendors.filter(code=code))

    def of_payee(self, payments: PaymentQuerySet, name: str, text: str) -> PaymentQuerySet:
        vendors = self.request.auth.organisation.vendors
        on_pooled = Q(vendor__in=vendors.filter(pooled=True), payee__icontains=text)
        return payments.filter(Q(vendor__in=vendors.filter(Vendor.name_has(text))) | on_pooled)

    def on_reference(self, payments: PaymentQuerySet, name: str, text: str) -> PaymentQuerySet:
        return self._by_index(payments, Q(folded_reference=fold(text)))

    def of_amount(self, payments: PaymentQuerySet, name: str, amount: Decimal) -> PaymentQuerySet:
        return self._by_index(payments, amount_is("amount", "exact", amount))

    def _by_index(self, payments: PaymentQuerySet, condition: Q) -> PaymentQuerySet:
        found = Payment.objects.indexed(self.request.auth.organisation).filter(condition)
        return payments.filter(pk__in=found.values("pk"))


class PaymentView(MemberView):
    needs = {"GET": Permission.READ}
    queryset = Payment.objects.none()
    serializer_class = PaymentSerializer

    def get_queryset(self) -> QuerySet[Payment]:
        # By register, not by organisation: SQLite would take an organisation's index and sort all its rows.
        registers = list(self.actor.organisation.registers.values_list("pk", flat=True)) or [0]
        first, last = Register(pk=min(registers)).id_range[0], Register(pk=max(registers)).id_range[1]
        ours = Payment.objects.live().filter(register__in=registers, pk__range=(first, last))
        return ours.select_related("vendor")


class Payments(PaymentView, ListAPIView[Payment]):
    """Payments, in the order in which they were imported. Pages have `next` and no `count`."""

    filterset_class = PaymentFilter
    pagination_class = UncountedPages


class OnePayment(PaymentView, RetrieveAPIView[Payment]):
    """One payment that a register still lists."""
