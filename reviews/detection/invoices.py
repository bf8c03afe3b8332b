"""From rows to the things that are compared: whole invoices, and the lines of those that have several."""

from collections.abc import Collection

import polars as pl

from reviews.detection.keys import among, is_repeated, key_of
from reviews.detection.listings import PAYMENT, second_listings, voided_by_another_listing

# Earliest first. Ties go by content before id, so that the order of the rows changes nothing.
PAYMENT_ORDER = [
    pl.col("proposed"), pl.col("day"), pl.col("dated"), pl.col("doc").str.len_bytes(), pl.col("doc"),
    pl.col("ref"), pl.col("amount"), pl.col("record"), pl.col("id"),
]  # fmt: skip

_UNIT_COLUMNS = [
    "line",
    "id",
    "account",
    "record",
    "proposed",
    "day",
    "dated",
    "doc",
    "ref",
    "ref_hash",
    "amount",
]


def with_invoices(lines: pl.DataFrame, without: Collection[str]) -> pl.DataFrame:
    """Add `line` (the position), `listing` (the line that stands for this payment) and `invoice`.

    `invoice` is the line that stands for the invoice, and null for a void payment or a second listing.
    """
    lines = lines.with_row_index("line").with_columns(payment=PAYMENT)
    lines = lines.with_columns(
        void=pl.col("void") | among("line", voided_by_another_listing(lines)),
        listing=pl.col("line"),
        invoice=pl.col("line"),
    )
    if "listed_twice" not in without:
        lines = _redirect(lines, "listing", second_listings(lines))
    counted = (pl.col("listing") == pl.col("line")) & ~pl.col("void") & (pl.col("amount") != 0)
    lines = lines.with_columns(invoice=pl.when(counted).then("line"))
    if "lines_of_one_invoice" not in without:
        lines = _redirect(lines, "invoice", _invoice_lines(lines))
    return lines


def _redirect(lines: pl.DataFrame, column: str, moves: pl.DataFrame) -> pl.DataFrame:
    return lines.with_columns(lines[column].clone().scatter(moves["line"], moves["to"]))


def _invoice_lines(lines: pl.DataFrame) -> pl.DataFrame:
    """Rows with one supplier, reference and day, on one document or in a register that lists lines."""
    key = (
        pl.when(pl.col("invoice").is_null())
        .then(None)
        .when(pl.col("lists_lines") & pl.col("ref").is_not_null())
        .then(key_of("account", "ref_hash", "day", "proposed", "record"))
        .when(pl.col("lists_lines") & pl.col("doc").is_null())
        .then(key_of("account", "day", "dated", "proposed", "record"))
        .when(pl.col("doc").is_not_null())
        .then(key_of("account", "ref_hash", "day", "proposed", "doc"))
    )
    rows = lines.select("line", "id", "amount", "cost_centre", "doc", "dated", "description", key=key)
    rows = rows.filter(is_repeated(rows["key"]))
    rows = rows.sort(-pl.col("amount"), "cost_centre", "doc", "dated", "description", "id")
    return rows.select("line", to=pl.col("line").first().over("key"))


def as_units(lines: pl.DataFrame) -> pl.DataFrame:
    """One unit for each invoice, and one for each distinct amount among the lines of a longer invoice.

    `size` and `total` are the number of lines and the amount of the unit's whole invoice.
    """
    rows = lines.select(*_UNIT_COLUMNS, "invoice").drop_nulls("invoice")
    longer = rows.filter(pl.col("invoice") != pl.col("line"))["invoice"]
    in_longer = rows.select(among("invoice", longer)).to_series()
    singles = rows.filter(~in_longer).with_columns(whole=True, size=pl.lit(1, pl.UInt32), total="amount")
    several = rows.filter(in_longer).with_columns(
        size=pl.len().over("invoice"), total=pl.col("amount").sum().over("invoice")
    )
    wholes = several.with_columns(pl.col("id").min().over("invoice"), amount="total", whole=True).filter(
        pl.col("line") == pl.col("invoice"), pl.col("total") != 0
    )
    parts = (
        several.filter(pl.col("amount").sign() == pl.col("total").sign(), pl.col("amount") != pl.col("total"))
        .sort("doc", "id")
        .unique(["invoice", "amount"], keep="first")
        .with_columns(whole=False)
    )
    units = pl.concat([singles, wholes.select(singles.columns), parts.select(singles.columns)], rechunk=True)
    return units.with_columns(invoice_id=lines["id"].gather(units["invoice"]))


def look_alike_rows(lines: pl.DataFrame) -> pl.DataFrame:
    """Ids a and b of equal rows that were found to be one payment, lines of one invoice, or void."""
    rows = lines.select("line", "id", "listing", "invoice", "void", "account", "ref_hash", "amount")
    relisted = rows.filter(pl.col("listing") != pl.col("line"))
    found = [relisted.select(a=lines["id"].gather(relisted["listing"]), b="id")]
    longer = rows.filter(pl.col("invoice") != pl.col("line"))["invoice"]
    charge = key_of("account", "ref_hash", "amount")
    equal_lines = rows.filter(among("invoice", longer)).with_columns(group=key_of("invoice", "amount"))
    found.append(equal_lines.select(a=pl.col("id").min().over("group"), b="id"))
    voids = rows.filter("void").drop_nulls("ref_hash").select(charge.alias("charge"), b="id")
    if not voids.is_empty():
        paid = rows.drop_nulls("invoice").filter(among("account", rows.filter("void")["account"]))
        found.append(
            paid.group_by(charge=charge).agg(a=pl.col("id").min()).join(voids, on="charge").select("a", "b")
        )
    credits = rows.filter(pl.col("amount") <= 0)["id"]
    return pl.concat(found).filter(pl.col("a") != pl.col("b"), ~among("a", credits))
