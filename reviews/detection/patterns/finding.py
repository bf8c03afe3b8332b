"""Which forms are habits of this payer.

They are counted in the ledger's rows, not in the pairs that scoring raises, so that a search of a few
suppliers knows the same habits as a search of all.
"""

import polars as pl
from polars import col

from reviews.detection.keys import key_if_known, key_of, neighbours, repeated, rows_where, sorted_by, tally
from reviews.detection.patterns.forms import FIELDS, SPLIT, forms_of, overlap

# A habit is seen with so many suppliers, or for a split on so many invoices. A large ledger needs more.
_LEAST = 5
_SUPPLIERS_FOR_EACH = 10_000
# Among the rows of an amount that a supplier is paid more often, any form turns up by chance.
_RARE = 6
_COLUMNS = [*FIELDS, "party"]

NO_CASES = pl.DataFrame(
    schema={"pattern": pl.String, "ref": pl.String, "party": pl.UInt64, "supplier": pl.UInt32}
)


def cases_in(lines: pl.DataFrame) -> pl.DataFrame:
    """Each form that a supplier's rows have, and for a split each invoice that has it."""
    paid = (col("amount") > 0) & ~col("void") & ~col("proposed")
    keys = rows_where(lines, paid, "ref_hash", key_of("account", "amount").alias("charge"))
    keys = keys.with_columns(count=tally(keys["charge"]))
    # At a rare amount, two rows on one reference are among the charge's pairs already.
    common = keys.filter(col("count") > _RARE).with_columns(invoice=key_if_known("ref_hash", "charge"))
    common = repeated(common, "invoice")
    rare = [
        keys.filter(col("count").is_between(2, _RARE)).select("at", key="charge"),
        common.filter(tally(common["invoice"]) <= _RARE).select("at", key="invoice"),
    ]
    close = _close_pairs(lines, pl.concat(rare))
    seen = close.select(pattern=forms_of(close), ref="ref_a", party="party_a", supplier="supplier_a")
    seen = seen.explode("pattern").drop_nulls("pattern")
    return seen.with_columns(ref=pl.when(col("pattern").str.starts_with(SPLIT)).then("ref")).unique()


def habits_in(cases: pl.DataFrame, suppliers: int) -> list[str]:
    """The ids of the patterns."""
    counted = cases.group_by("pattern").agg(cases=key_of("supplier", "ref").n_unique())
    return (
        counted.filter(col("cases") >= max(_LEAST, suppliers // _SUPPLIERS_FOR_EACH))["pattern"]
        .sort()
        .to_list()
    )


def _close_pairs(lines: pl.DataFrame, keys: pl.DataFrame) -> pl.DataFrame:
    """Pairs of the rows `at` that share a `key` and could have a form, the earlier first."""
    keys = keys.with_columns(day=lines["day"].gather(keys["at"]))
    keys = sorted_by(keys, col("key"), "day", "at") if keys.height else keys
    sides = [keys["at"].gather(side) for side in neighbours(keys["key"], _RARE - 1)]

    def side_by_side(columns: list[str]) -> pl.DataFrame:
        a, b = (
            lines.select(col(columns).name.suffix(f"_{side}"))[at]
            for side, at in zip("ab", sides, strict=True)
        )
        return a.hstack(b)

    overlapping = side_by_side(["ref", "doc"]).select(overlap("ref") | overlap("doc")).to_series()
    sides = [side.filter(overlapping) for side in sides]
    one_row_again = pl.all_horizontal(
        col(f"{name}_a").eq_missing(col(f"{name}_b")) for name in ("ref", "doc", "day", "cost_centre")
    )
    return side_by_side(_COLUMNS).filter(~one_row_again)
