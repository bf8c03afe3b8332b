"""Vendor records and payments. The database refuses to change a payment."""

from django.db import models

from ledger.frame import VOID
from ledger.models.people import Organisation
from ledger.models.phrases import has_phrase
from ledger.models.registers import Register
from ledger.names.payees import repeats_code

CELL_SEPARATOR = "\x1f"
ROWS_PER_INDEX_BLOCK = 50_000
# Every search asks for these vendor records, which are few.
LINKED = ~models.Q(supplier=models.F("key")) | models.Q(pooled=True)
HAS_DETAILS = ~models.Q(tax_id="", address="", bank_account="")


class Vendor(models.Model):
    """One record in the payer's vendor file. Several records may be one supplier."""

    organisation = models.ForeignKey(Organisation, models.PROTECT, related_name="vendors", db_index=False)
    key = models.TextField(help_text="See `ledger.frame.vendor_record`.")
    code = models.TextField(blank=True)
    name = models.TextField(blank=True)
    other_names = models.TextField(
        blank=True,
        default="",
        db_default="",
        help_text="Those that it was also paid under, one on each line.",
    )
    supplier = models.TextField(help_text="The key of the record that stands for all those linked to it.")
    pooled = models.BooleanField(default=False, help_text="One record for many people.")
    register = models.ForeignKey(
        Register, models.PROTECT, null=True, related_name="+", help_text="Where it was first seen."
    )
    # From a vendor master file.
    tax_id = models.TextField(blank=True)
    address = models.TextField(blank=True)
    bank_account = models.CharField(max_length=64, blank=True, help_text="A keyed hash.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["organisation", "key"], name="one_vendor_per_key")]
        indexes = [
            models.Index(fields=["organisation", "supplier"]),
            models.Index(fields=["organisation"], condition=LINKED, name="vendor_is_linked"),
            models.Index(fields=["organisation"], condition=HAS_DETAILS, name="vendor_has_details"),
        ]

    def __str__(self) -> str:
        if self.pooled and self.code:  # its name is only that of the last person paid
            return f"Many payees on record {self.code}"
        return self.name or self.code or "No payee"

    @staticmethod
    def name_has(text: str) -> models.Q:
        """Any name of a record. A pooled record's names are different people's, so they find none."""
        return (has_phrase("name", text) | has_phrase("other_names", text)) & models.Q(pooled=False)

    def called(self, payee: str) -> str:
        """The payee of one of its payments, or the record's own name where that row has none."""
        return payee if payee and not repeats_code(payee, self.code) else str(self)


class PaymentQuerySet(models.QuerySet["Payment"]):
    def live(self) -> "PaymentQuerySet":
        """Payments that an imported register lists. What only a bank statement shows is not among them."""
        relisted = Relisting.objects.filter(
            payment=models.OuterRef("pk"), register__state=Register.State.IMPORTED
        )
        listed = models.Q(register__state=Register.State.IMPORTED) & ~models.Q(
            register__kind=Register.Kind.BANK
        )
        return self.filter(listed | models.Exists(relisted))

    def indexed(self, organisation: Organisation | int) -> "PaymentQuerySet":
        """The organisation's payments, in such a way that an index can find an amount or a reference."""
        ours = Payment.objects.filter(organisation=organisation)
        last = ours.aggregate(last=models.Max("shelf"))["last"] or 0
        return self.filter(organisation=organisation, shelf__in=range(last + 1))

    def listed_by(self, register: Register) -> "PaymentQuerySet":
        relisted = Relisting.objects.filter(register=register).values("payment")
        return self.filter(models.Q(pk__range=register.id_range) | models.Q(pk__in=relisted))


def _optional_text() -> "models.TextField[str, str]":
    # A database default lets the importer leave out the columns that a register lacks.
    return models.TextField(blank=True, default="", db_default="")


class Payment(models.Model):
    # Only the importer writes payments, and what they refer to is never deleted, so the database
    # does not check these keys: on PostgreSQL that would take longer than the rest of an import.
    id = models.BigAutoField(primary_key=True)  # always given; this kind spares SQLite an index
    organisation = models.ForeignKey(
        Organisation, models.PROTECT, related_name="payments", db_index=False, db_constraint=False
    )
    register = models.ForeignKey(
        Register,
        models.PROTECT,
        related_name="+",
        db_index=False,
        db_constraint=False,
        help_text="The first to list it.",
    )
    row = models.PositiveIntegerField()
    cells = _optional_text()
    fingerprint = models.CharField(max_length=40)
    occurrence = models.PositiveIntegerField(default=1)
    proposed = models.BooleanField(default=False)
    shelf = models.PositiveIntegerField(
        default=0, help_text="Its index block. An organisation's payments fill one block after another."
    )

    document = _optional_text()
    line_number = _optional_text()
    paid_on = models.DateField(null=True)
    invoice_date = models.DateField(null=True)
    payee = _optional_text()
    vendor = models.ForeignKey(
        Vendor, models.PROTECT, related_name="payments", db_index=False, db_constraint=False
    )
    reference = _optional_text()
    folded_reference = _optional_text()
    method = _optional_text()
    cost_centre = _optional_text()
    currency = models.CharField(max_length=3)
    amount = models.BigIntegerField()
    status = _optional_text()
    purchase_order = _optional_text()
    entered_by = _optional_text()
    description = _optional_text()
    tax_id = _optional_text()
    address = _optional_text()
    bank_account = _optional_text()  # a keyed hash
    category = _optional_text()

    objects = PaymentQuerySet.as_manager()

    class Meta:
        constraints = [
            # A fingerprint fixes the vendor and date, so this is also the index of a supplier's history.
            models.UniqueConstraint(
                fields=["vendor", "paid_on", "fingerprint", "occurrence"], name="one_payment_per_identity"
            )
        ]
        # An import adds only to the last block, so it rewrites few pages however large these indexes are.
        indexes = [
            models.Index(fields=["organisation", "shelf", "folded_reference"], name="payment_by_reference"),
            models.Index(fields=["organisation", "shelf", "amount"], name="payment_by_amount"),
            # Counting a debt reads these few, and so none of its supplier's other history.
            models.Index(fields=["vendor"], condition=models.Q(amount__lt=0), name="payment_credits"),
            models.Index(
                fields=["organisation", "amount"], condition=models.Q(status=VOID), name="payment_voids"
            ),
        ]

    def __str__(self) -> str:
        return f"Payment {self.pk}"

    @property
    def source_cells(self) -> list[tuple[str, str]]:
        """The row as it was in the file, as (header, text)."""
        headers = [] if self.register.is_from_bank else self.register.report.get("headers", [])
        return list(zip(headers, self.cells.split(CELL_SEPARATOR), strict=False))


def identity(fingerprint: str, occurrence: int) -> str:
    return f"{fingerprint}:{occurrence}"


class Relisting(models.Model):
    """A later register lists a payment that is already stored."""

    register = models.ForeignKey(Register, models.PROTECT, related_name="relistings")
    payment = models.ForeignKey(Payment, models.PROTECT, related_name="relistings", db_index=False)
    row = models.PositiveIntegerField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["payment", "register"], name="one_relisting_each")]

    def __str__(self) -> str:
        return f"Row {self.row} of register {self.register_id}"
