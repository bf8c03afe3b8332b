"""Writes a register's payments in short batches. They stay invisible until the register is imported."""

from typing import Any

import polars as pl
from django.db.models import QuerySet

from ledger.bank_accounts import hash_accounts
from ledger.bulk import insert_rows
from ledger.frame import PAYMENT_SCHEMA, vendor_record
from ledger.models import Payment, Register, Relisting, Vendor
from ledger.models.payments import CELL_SEPARATOR
from ledger.overlap import fingerprints, match_listed
from ledger.reading import Reading
from ledger.references import folded
from reviews.models import RunClosure
from reviews.services import stored_ledger
from reviews.services.attempts import Attempt
from reviews.services.register_reports import HIDDEN_ACCOUNT

BATCH_ROWS = 25_000
NO_RECORD = "@"  # the key of the one record for payments that name neither payee nor vendor


def stage(attempt: Attempt, register: Register, reading: Reading) -> None:
    """Store what is new in `reading`. Sets the register's counts and snapshot, but does not save it."""
    clear_unfinished(attempt)
    attempt.progress("Comparing with earlier registers", 20)
    rows = hash_accounts(reading.payments, attempt.organisation).with_columns(
        fingerprints(reading.payments, proposed=register.is_proposed),
        vendor_record().fill_null(NO_RECORD),
        cells=_joined_cells(reading),
        register=pl.lit(register.pk, pl.Int64),
        proposed=register.is_proposed,
    )
    known = _known_payments(register)
    rows = match_listed(rows, known).with_columns(
        stored=pl.col("id").is_not_null(),
        id=pl.col("id").fill_null(_places(rows) + register.id_range[0]),
    )
    new = rows.filter(~pl.col("stored")).sort("id")
    _insert_payments(
        attempt, new.join(_vendor_ids(attempt, register, new), on="record", maintain_order="left")
    )
    for batch in (
        rows.filter("stored").select("row", payment_id="id", register_id="register").iter_slices(BATCH_ROWS)
    ):
        with attempt.writing():
            insert_rows(Relisting, batch)
    stored_ledger.save_snapshot(register, rows)
    already_live = rows.join(known.filter(standing="live"), on="id", how="semi").height
    register.payment_count, register.added_count = rows.height, rows.height - already_live


def _places(rows: pl.DataFrame) -> pl.Expr:
    """A large register is stored by vendor, so that each batch rewrites only a few pages of each index."""
    if rows.height <= BATCH_ROWS:
        return pl.int_range(pl.len())
    return pl.arg_sort_by("record", "paid_on", "row").arg_sort().cast(pl.Int64)


def clear_unfinished(attempt: Attempt) -> None:
    """Remove what interrupted imports left behind. It was never live, so only a rule can refer to it."""
    ruled = attempt.organisation.rules.exclude(vendor=None).values("vendor")
    unfinished = Register.objects.filter(organisation=attempt.organisation, imported_at=None)
    for register in unfinished.filter(runs__kind="import").distinct().defer("report"):
        _delete_in_batches(attempt, Relisting.objects.filter(register=register))
        _delete_in_batches(attempt, Payment.objects.filter(pk__range=register.id_range))
        _delete_in_batches(attempt, Vendor.objects.filter(register=register).exclude(pk__in=ruled))


def _delete_in_batches(attempt: Attempt, rows: QuerySet[Any]) -> None:
    while rows.exists():
        with attempt.writing():
            batch = rows.filter(pk__in=rows.values("pk")[:BATCH_ROWS])
            batch._raw_delete(batch.db)  # `delete` would load every row to look for references


def _joined_cells(reading: Reading) -> pl.Expr:
    cells = pl.col("cells")
    if "bank_account" in reading.columns:
        is_account = pl.int_range(pl.len()) == reading.headers.index(reading.columns["bank_account"])
        cells = cells.list.eval(pl.when(is_account).then(pl.lit(HIDDEN_ACCOUNT)).otherwise(pl.element()))
    return cells.list.eval(pl.element().fill_null("")).list.join(CELL_SEPARATOR)


def _known_payments(register: Register) -> pl.DataFrame:
    """Every payment ever imported for this organisation, as `match_listed` takes them."""
    earlier = list(
        Register.objects.filter(organisation=register.organisation, kind=register.kind).exclude(
            imported_at=None
        )
    )
    live = [r.pk for r in earlier if r.state == Register.State.IMPORTED]
    standing = pl.when(pl.col("register").is_in(live)).then(pl.lit("live")).otherwise(pl.lit("withdrawn"))
    if register.is_proposed:  # a row that is proposed again after it was paid or given up is a new payment
        closed = RunClosure.objects.filter(register__in=earlier).values_list("register", flat=True)
        paid = stored_ledger.paid_selves(register.organisation)
        over = pl.col("id").is_in(list(paid)) | pl.col("register").is_in(list(closed))
        standing = pl.when(over).then(pl.lit("closed")).otherwise(standing)
    listings = stored_ledger.snapshots(earlier, ["id", "register", "fingerprint", "occurrence"])
    return listings.with_columns(standing=standing).sort("standing", "register").unique("id", keep="first")


def _vendor_ids(attempt: Attempt, register: Register, rows: pl.DataFrame) -> pl.DataFrame:
    """The id of each vendor record in `rows`, adding those that are new."""

    def stored() -> pl.DataFrame:
        vendors = Vendor.objects.filter(organisation=attempt.organisation).values_list("key", "id")
        return pl.DataFrame(list(vendors), schema={"record": pl.String, "vendor_id": pl.Int64}, orient="row")

    records = rows.group_by("record", maintain_order=True).agg(pl.col("vendor", "payee").drop_nulls().last())
    missing = records.join(stored(), on="record", how="anti").select(
        key="record",
        code=pl.col("vendor").fill_null(""),
        name=pl.col("payee").fill_null(""),
        supplier="record",
        organisation_id=attempt.organisation.pk,
        register_id=register.pk,
        pooled=False,
        **dict.fromkeys(["tax_id", "address", "bank_account"], pl.lit("")),
    )
    for batch in missing.iter_slices(BATCH_ROWS):
        with attempt.writing():
            insert_rows(Vendor, batch)
    return stored()


def _insert_payments(attempt: Attempt, rows: pl.DataFrame) -> None:
    filled = [name for name in PAYMENT_SCHEMA if name != "vendor" and rows[name].null_count() < rows.height]
    for index, batch in enumerate(rows.iter_slices(BATCH_ROWS)):
        attempt.progress("Storing payments", 25 + 70 * index * BATCH_ROWS // rows.height)
        values = batch.select(
            "id",
            "cells",
            "fingerprint",
            "occurrence",
            "proposed",
            "vendor_id",
            *filled,
            folded_reference=folded(pl.col("reference")),
            organisation_id=attempt.organisation.pk,
            register_id="register",
        )
        with attempt.writing():
            insert_rows(Payment, values.with_columns(pl.col(pl.String).fill_null("")))
