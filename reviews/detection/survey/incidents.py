"""Payment runs that were released twice."""

import polars as pl

from reviews.detection.keys import key_of, repeated
from reviews.detection.prepare.rhythm import MONTH

_LEAST_PAYMENTS = 4
_LEAST_SUPPLIERS = 3
_LEAST_SHARE = 0.25  # of the payments on the quieter of the two days
_LEAST_SHARE_WITHOUT_REFERENCES = 0.6
_LARGE_INCIDENT, _LARGE_INCIDENT_SHARE = 25, 0.05

_INCIDENTS = pl.Schema({"day_a": pl.Int32, "day_b": pl.Int32, "run_size": pl.UInt32, "run_id": pl.Int64})


def released_twice(twice: pl.DataFrame, of_lines: list[int], days: pl.DataFrame) -> pl.DataFrame:
    """Two days (or one) such that a good share of the first day's payments was repeated on the second.

    `of_lines` are the registers that list lines, and `days` counts the ledger's `rows` by `day`.
    `run_id` is the id of a payment in the payment run.
    """
    lists_lines = pl.col("registers").list.eval(pl.element().is_in(of_lines)).list.any()
    repeats = (
        twice.filter(~(lists_lines & (pl.col("day_a") == pl.col("day_b"))))
        .group_by("day_a", "day_b")
        .agg(
            run_size=pl.len(),
            run_id=pl.col("id").min(),
            suppliers=pl.col("account").n_unique(),
            referenced=pl.col("ref_hash").count(),
            same_dates=pl.col("same_date").sum(),
        )
        .filter(pl.col("run_size") >= _LEAST_PAYMENTS, pl.col("suppliers") >= _LEAST_SUPPLIERS)
    )
    if not repeats.is_empty():
        repeats = repeats.filter(_is_incident(days))
    return repeats.select(*_INCIDENTS).sort("day_a", "day_b")


def paid_exactly_twice(rows: pl.DataFrame) -> pl.DataFrame:
    day, dated, doc = pl.col("day"), pl.col("dated"), pl.col("doc")
    paid = (pl.col("amount") > 0) & ~pl.col("void") & day.is_not_null()
    charge = pl.when(paid).then(key_of("account", "ref_hash", "amount"))
    return (
        repeated(rows.with_columns(charge=charge), "charge")
        .group_by("charge")
        .agg(
            pl.col("party", "currency", "ref_hash", "place").first(),
            pl.col("id").min(),
            registers=pl.col("register").unique(),
            day_a=day.min(),
            day_b=day.max(),
            payments=key_of("day", "doc").n_unique(),
            same_date=dated.min() == dated.max(),
            one_document=(doc.n_unique() == 1) & (doc.count() > 0),
        )
        .filter(
            pl.col("payments") == 2,
            pl.col("same_date").fill_null(True),
            ~pl.col("one_document"),
        )
        .drop("charge", "payments", "one_document")
    )


def _is_incident(day_sizes: pl.DataFrame) -> pl.Expr:
    sizes = (pl.col(day).replace_strict(day_sizes["day"], day_sizes["rows"]) for day in ("day_a", "day_b"))
    size, gap = pl.col("run_size"), pl.col("day_b") - pl.col("day_a")
    share = size / pl.min_horizontal(sizes) * pl.when(gap == 0).then(2).otherwise(1)
    enough = (share >= _LEAST_SHARE) | ((size >= _LARGE_INCIDENT) & (share >= _LARGE_INCIDENT_SHARE))
    # With nothing but amounts to go on, a month's gap is the payroll or the rents coming round.
    by_amounts = (share >= _LEAST_SHARE_WITHOUT_REFERENCES) & (
        (gap < MONTH[0]) | (pl.col("same_dates") * 2 > size)
    )
    return pl.when(pl.col("referenced") * 2 > size).then(enough).otherwise(by_amounts)
