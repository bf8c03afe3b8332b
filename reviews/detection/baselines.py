"""Two simple methods to measure the engine against. Every pair counts; nothing is netted or vetoed."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from ledger.frame import vendor_record
from ledger.references import folded
from reviews.detection.bundles import Bucket, Bundle, in_bucket
from reviews.detection.keys import PARTY, key_if_known, key_of, look_up, repeated

RULES_WINDOW_DAYS = 35


def _payments(ledger: pl.DataFrame) -> pl.DataFrame:
    """Positive payments whose vendor record was paid their amount more than once."""
    parties = ledger.select(PARTY).to_series()
    firsts = parties.arg_unique()
    records = ledger.select("vendor", "payee")[firsts].select(key_if_known(vendor_record())).to_series()
    rows = ledger.select("id", "reference", "currency", "amount", day=pl.coalesce("paid_on", "invoice_date"))
    rows = rows.with_columns(record=look_up(parties, parties.gather(firsts), records))
    paid = (pl.col("amount") > 0) & pl.col("record").is_not_null()
    rows = rows.select(
        "id",
        "reference",
        pl.col("day").cast(pl.Int64),
        charge=pl.when(paid).then(key_of("record", "currency", "amount")),
    )
    rows = repeated(rows, "charge")
    return rows.drop("reference").with_columns(key=key_if_known(folded(pl.lit(rows["reference"])), "charge"))


def _windows(payments: pl.DataFrame, group: str, days: int | None) -> tuple[pl.Series, np.ndarray]:
    """Ids in order of group and day, and how many of the rows before each are in its group and window."""
    needed = [group] if days is None else [group, "day"]
    ordered = payments.drop_nulls(needed).sort(group, "day", "id", nulls_last=True)
    day = pl.lit(0) if days is None else pl.col("day")
    clock = ordered.select(pl.col(group).rle_id().cast(pl.Int64) * 2**24 + day).to_series().to_numpy()
    return ordered["id"], np.arange(len(clock)) - np.searchsorted(clock, clock - (days or 0))


def _listed(ids: pl.Series, earlier: np.ndarray) -> pl.DataFrame:
    later = np.repeat(np.arange(len(ids)), earlier)
    steps_back = np.arange(len(later)) - np.repeat(np.cumsum(earlier) - earlier, earlier) + 1
    return pl.DataFrame({"a": ids.gather(later - steps_back), "b": ids.gather(later)})


def key_pairs(ledger: pl.DataFrame) -> pl.DataFrame:
    """Same vendor record, folded reference and amount. Side a was paid first."""
    return _listed(*_windows(_payments(ledger), "key", None)).sort("a", "b")


def rules_pairs(ledger: pl.DataFrame) -> pl.DataFrame:
    """The `key` pairs, and those with one vendor record and amount within 35 days."""
    payments = _payments(ledger)
    found = [_windows(payments, "key", None), _windows(payments, "charge", RULES_WINDOW_DAYS)]
    return pl.concat(_listed(*windows) for windows in found).unique().sort("a", "b")


def count_baselines_in(pieces: Sequence[Bundle], bucket: Bucket) -> dict[str, int]:
    """Neither method looks beyond one vendor record, so the buckets' counts add up."""
    columns = ["id", "vendor", "payee", "reference", "currency", "amount", "paid_on"]
    invoice_date = pl.col("dated").cast(pl.Date).alias("invoice_date")
    return count_baselines(in_bucket(pieces, "lines", bucket, [*columns, invoice_date]))


def count_baselines(ledger: pl.DataFrame) -> dict[str, int]:
    """How many pairs `key` and `rules` raise, without listing them."""
    payments = _payments(ledger)
    on_one_key = repeated(payments, "key")
    key, close, both = (
        int(_windows(rows, group, days)[1].sum())
        for rows, group, days in (
            (on_one_key, "key", None),
            (payments, "charge", RULES_WINDOW_DAYS),
            (on_one_key, "key", RULES_WINDOW_DAYS),
        )
    )
    return {"key": key, "rules": key + close - both}
