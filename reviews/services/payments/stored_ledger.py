"""An organisation's stored payments as the table that detection reads.

Each imported register keeps a Parquet snapshot of the payments that it lists, since reading
millions of rows back from the database would take longer than detection itself. One that is lost
or damaged is rebuilt from the database.
"""

import io
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress

import polars as pl
from django.core.files import File
from django.db.models import F, QuerySet

from ledger.frame import LEDGER_SCHEMA, VENDOR_SCHEMA, conform
from ledger.models import Organisation, Payment, Register, Vendor
from ledger.models.payments import HAS_DETAILS
from reviews.detection.results import Options
from reviews.models import BankPayment, PaidPart, Settlement, Succession, SupplierJudgement

IDENTITY_SCHEMA = pl.Schema({"fingerprint": pl.String, "occurrence": pl.Int64})
SNAPSHOT_SCHEMA = pl.Schema({**LEDGER_SCHEMA, **IDENTITY_SCHEMA})


def live_registers(organisation: Organisation) -> QuerySet[Register]:
    """Those that list payments, as a bank statement does not."""
    imported = Register.objects.filter(organisation=organisation, state=Register.State.IMPORTED)
    return imported.exclude(kind=Register.Kind.BANK).order_by("id")


def live_ledger(
    organisation: Organisation, columns: list[str] | None = None, *where: pl.Expr
) -> pl.DataFrame:
    """Every live payment once, under the first live register that lists it.

    A proposed payment leaves the ledger when it is paid or proposed again, or when its run is closed.
    """
    registers = list(live_registers(organisation).filter(closure=None))
    ledger = snapshots(registers, columns or LEDGER_SCHEMA.names(), *where)
    if any(register.overlap_count for register in registers):
        ledger = ledger.unique("id", keep="first", maintain_order=True)
    if any(register.is_proposed for register in registers):
        ledger = ledger.filter(
            ~pl.col("id").is_in([*paid_ids_by_proposed(organisation), *successors(organisation)])
        )
    return ledger


def paid_ids_by_proposed(organisation: Organisation) -> dict[int, int]:
    """The id of each proposed payment that has been paid, with that of the payment in the paid register."""
    return dict(Settlement.objects.filter(organisation=organisation).values_list("proposed", "paid"))


def paid_links(organisation: Organisation) -> list[tuple[int, int]]:
    """Likewise, with every paid row of a proposed payment that was paid in several."""
    parts = PaidPart.objects.filter(organisation=organisation).values_list("proposed", "paid")
    return [*paid_ids_by_proposed(organisation).items(), *parts]


def successors(organisation: Organisation) -> dict[int, list[int]]:
    """By id, the payments that stand for one that was proposed again or corrected."""
    found = defaultdict(list)
    same = Succession.objects.filter(organisation=organisation).order_by("later")
    for earlier, later in same.values_list("earlier", "later"):
        found[earlier].append(later)
    return dict(found)


def same_payments(organisation: Organisation) -> list[tuple[int, int]]:
    """Each two ids that are one payment."""
    followed = [(earlier, later) for earlier, laters in successors(organisation).items() for later in laters]
    listed = BankPayment.objects.filter(organisation=organisation).exclude(listed_as=None)
    return [*followed, *paid_links(organisation), *listed.values_list("payment", "listed_as")]


def snapshots(registers: Iterable[Register], columns: list[str], *where: pl.Expr) -> pl.DataFrame:
    """Only the rows that meet `where` are ever held together."""
    nothing = pl.DataFrame(schema=SNAPSHOT_SCHEMA).select(columns)
    return pl.concat([nothing, *(_snapshot(register, columns, where) for register in registers)])


def _snapshot(register: Register, columns: list[str], where: Iterable[pl.Expr]) -> pl.DataFrame:
    storage, name = register.snapshot.storage, register.snapshot.name
    if name:
        unreadable = (OSError, pl.exceptions.PolarsError, pl.exceptions.PanicException)
        with suppress(*unreadable), storage.open(name) as file:
            stored = pl.scan_parquet(file.file)
            if "category" in columns and "category" not in stored.collect_schema():  # an earlier release's
                stored = stored.with_columns(category=pl.lit(None, pl.String))
            return stored.filter(True, *where).select(columns).collect()
    payments = payments_frame(Payment.objects.listed_by(register)).with_columns(register=register.pk)
    save_snapshot(register, payments)
    Register.objects.filter(pk=register.pk).update(snapshot=register.snapshot.name)
    if name:
        storage.delete(name)
    return conform(payments, SNAPSHOT_SCHEMA).filter(True, *where).select(columns)


def save_snapshot(register: Register, payments: pl.DataFrame) -> None:
    """Store the file and name it on `register`, which is not saved."""
    with io.BytesIO() as file:  # Polars does not always say that a full disk is why it failed
        conform(payments, SNAPSHOT_SCHEMA).write_parquet(file, compression="lz4")
        register.snapshot.save("snapshot", File(file), save=False)


def payments_frame(payments: QuerySet[Payment]) -> pl.DataFrame:
    """Payments from the database as a ledger. For a few suppliers; `live_ledger` is far quicker for all."""
    columns = [F("vendor__code") if name == "vendor" else name for name in SNAPSHOT_SCHEMA]
    rows = payments.order_by("id").values_list(*columns)
    return _without_blanks(pl.DataFrame(list(rows), schema=SNAPSHOT_SCHEMA, orient="row"))


def detection_options(organisation: Organisation) -> Options:
    """What people have told the engine about this organisation's suppliers, layouts and habits."""
    judgements = list(SupplierJudgement.objects.filter(organisation=organisation))
    master = Vendor.objects.filter(HAS_DETAILS, organisation=organisation)
    vendors = list(master.values_list("code", "name", "tax_id", "address", "bank_account"))
    answered = live_registers(organisation).exclude(lists_lines=None)
    return Options(
        same_supplier=frozenset((j.record_a, j.record_b) for j in judgements if j.same),
        separate_suppliers=frozenset((j.record_a, j.record_b) for j in judgements if not j.same),
        vendors=_without_blanks(pl.DataFrame(vendors, schema=VENDOR_SCHEMA, orient="row"))
        if vendors
        else None,
        lists_lines={register.pk: bool(register.lists_lines) for register in answered},
        scanned=frozenset(
            live_registers(organisation).filter(report__format="scan").values_list("pk", flat=True)
        ),
        expected=expected_patterns(organisation),
    )


def expected_patterns(organisation: Organisation) -> frozenset[str]:
    return frozenset(organisation.pattern_answers.filter(expected=True).values_list("pattern", flat=True))


def _without_blanks(frame: pl.DataFrame) -> pl.DataFrame:
    return frame.with_columns(pl.col(pl.String).replace("", None))
