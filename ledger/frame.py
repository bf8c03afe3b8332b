"""The table of payments that the reader writes and detection reads."""

import polars as pl

VOID = "void"
CLEARED = "cleared"

# Text is trimmed, and missing text is null, never "". Only row, currency and amount are always set.
PAYMENT_SCHEMA = pl.Schema(
    {
        "row": pl.Int64,  # as a spreadsheet or editor numbers it, from 1
        "document": pl.String,  # the payer's own id: voucher, cheque or transaction number
        "line_number": pl.String,
        "paid_on": pl.Date,
        "invoice_date": pl.Date,
        "payee": pl.String,
        "vendor": pl.String,  # the payer's code for the vendor record
        "reference": pl.String,  # the supplier's invoice number
        "method": pl.String,
        "cost_centre": pl.String,
        "currency": pl.String,
        "amount": pl.Int64,  # minor units; credits are negative
        "status": pl.String,  # VOID, CLEARED or null
        "purchase_order": pl.String,
        "entered_by": pl.String,
        "description": pl.String,
        "tax_id": pl.String,
        "address": pl.String,
        "bank_account": pl.String,  # compared for equality only; a keyed hash once stored
        "category": pl.String,  # what the register says it was for; no part of a payment's identity
    }
)

# A ledger is the payments of one or more registers, each listed once.
LEDGER_SCHEMA = pl.Schema(
    {
        "id": pl.Int64(),  # unique, chosen by the caller; results refer to payments by it
        "register": pl.Int64(),
        "proposed": pl.Boolean(),  # in a payment run that is not paid yet
        **PAYMENT_SCHEMA,
    }
)

# An optional vendor master file.
VENDOR_SCHEMA = pl.Schema(dict.fromkeys(["vendor", "payee", "tax_id", "address", "bank_account"], pl.String))


def conform(frame: pl.DataFrame, schema: pl.Schema) -> pl.DataFrame:
    """Give a frame exactly the schema's columns, with nulls for those it lacks."""
    missing = [pl.lit(None, kind).alias(name) for name, kind in schema.items() if name not in frame.columns]
    return frame.with_columns(missing).select(pl.col(name).cast(kind) for name, kind in schema.items())


def vendor_record() -> pl.Expr:
    """The key of a payment's vendor record: its code, or its payee's name where there is no code.

    Stored decisions about suppliers refer to this key, so it must not change.
    """
    code = pl.lit("#") + pl.col("vendor").str.to_uppercase()
    uncoded = pl.when(pl.col("vendor").is_null()).then("payee")  # tidying every name would be slow
    name = pl.lit("@") + uncoded.str.to_uppercase().str.replace_all(r"\s+", " ")
    return pl.coalesce(code, name).alias("record")


def as_ledger(payments: pl.DataFrame) -> pl.DataFrame:
    """One register's payments as a ledger, with each row number as its id."""
    return conform(payments.with_columns(id=pl.col("row"), register=0, proposed=False), LEDGER_SCHEMA)
