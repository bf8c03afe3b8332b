"""One side of a pair: a unit with its details, and how it stands among its supplier's others."""

import polars as pl

from reviews.detection.candidates.histories import History
from reviews.detection.keys import among, joined, key_of, spread
from reviews.detection.prepare.habits import IS_FIRST
from reviews.detection.prepare.reference_kinds import REF_KIND

_FROM_THE_LINE = [
    "supplier", "anonymous", "payee", "vendor", "currency", "paid_on", "reference", "cost_centre",
    "purchase_order", "description", "lists_lines", "ref_users", "ref_is_code", "charge_rows", "centre_share",
    "amount_payments", "slip_group", "scanned",
]  # fmt: skip


def sides_of(history: History, wanted: pl.Series) -> pl.DataFrame:
    """The wanted units, in order of number. What costs more than a count is worked out only for these."""
    sides = history.units[wanted.unique().sort()]
    sides = sides.hstack(history.lines.select(_FROM_THE_LINE)[sides["line"]])
    splits = history.sums.filter(sum_kind="split").select(unit="part", part_of="full")
    sides = joined(sides, splits, "unit")
    return _with_ids(_with_supplier_habits(sides, history.units), history.lines).with_columns(
        ref_kind=REF_KIND
    )


def at_sides(pairs: pl.DataFrame, sides: pl.DataFrame) -> pl.DataFrame:
    """Turn the unit numbers in columns x and y into positions among the sides."""
    return pairs.with_columns(sides["unit"].search_sorted(pairs[side]).alias(side) for side in "xy")


def _with_supplier_habits(sides: pl.DataFrame, units: pl.DataFrame) -> pl.DataFrame:
    invoices = units.select("account", "shape", "whole", "amount_nearby", "ref_count")
    shapes = (
        invoices.filter("whole", among("account", sides["account"]))
        .group_by("account", "shape")
        .agg(
            shape_count=pl.len(),
            repeated_amounts=(pl.col("amount_nearby") > 1).sum(),
            reused_refs=(pl.col("ref_count") > 1).sum(),
        )
        .cast(dict.fromkeys(["shape_count", "repeated_amounts", "reused_refs"], pl.Int32))
    )
    accounts = shapes.group_by("account").agg(
        pl.col("repeated_amounts", "reused_refs").sum(), invoices=pl.col("shape_count").sum()
    )
    sides = sides.with_columns(bill=key_of("amount_key", "dated"))
    bills = units.select("unit", "first", bill=key_of("amount_key", "dated")).filter(
        IS_FIRST, among("bill", sides["bill"])
    )
    sides = joined(sides, accounts, "account")
    sides = joined(sides, shapes.select("account", "shape", "shape_count"), "account", "shape")
    sides = joined(sides, bills.group_by("bill").agg(bill_count=pl.len().cast(pl.Int32)), "bill")
    return sides.with_columns(pl.col("shape_count", "bill_count").fill_null(1)).drop("bill")


def _with_ids(sides: pl.DataFrame, lines: pl.DataFrame) -> pl.DataFrame:
    """The ids of each side's lines, its own id first: all of the invoice's, or those of the side's amount."""
    own = pl.concat_list("id")
    longer = (
        sides.select("id", "invoice", "amount", "whole", "size")
        .with_row_index("at")
        .filter(pl.col("size") > 1)
    )
    if longer.is_empty():
        return sides.with_columns(ids=own)
    members = lines.select("invoice", "amount", "id").filter(among("invoice", longer["invoice"])).sort("id")
    longer = pl.concat(
        longer.filter(whole=whole).join(members.group_by(key).agg(members="id"), on=key)
        for whole, key in ((True, ["invoice"]), (False, ["invoice", "amount"]))
    )
    listed = own.list.concat("members")
    sides = spread(sides, longer["at"], longer.select(ids=listed.list.unique(maintain_order=True)))
    return sides.with_columns(pl.coalesce("ids", own))
