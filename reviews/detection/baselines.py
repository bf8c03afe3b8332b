"""Two simple methods to measure the engine against. Every pair counts; nothing is netted or vetoed."""

import numpy as np
import polars as pl

from ledger.frame import vendor_record
from ledger.references import folded
from reviews.detection.keys import is_repeated, key_of

RULES_WINDOW_DAYS = 35


def _payments(ledger: pl.DataFrame) -> pl.DataFrame:
    """Positive payments whose vendor record was paid their amount more than once."""
    rows = ledger.filter(pl.col("amount") > 0).select(
        "id", "reference", vendor_record(),
        day=pl.coalesce("paid_on", "invoice_date").cast(pl.Int64),
        charge=key_of(vendor_record(), "currency", "amount"),
    ).drop_nulls("record")  # fmt: skip
    rows = rows.filter(is_repeated(rows["charge"])).with_columns(ref=folded(pl.col("reference")))
    return rows.with_columns(key=pl.when(pl.col("ref").is_not_null()).then(key_of("charge", "ref")))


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


def count_baselines(ledger: pl.DataFrame) -> dict[str, int]:
    """How many pairs `key` and `rules` raise, without listing them."""
    payments = _payments(ledger)
    key, close, both = (
        int(_windows(payments, group, days)[1].sum())
        for group, days in (("key", None), ("charge", RULES_WINDOW_DAYS), ("key", RULES_WINDOW_DAYS))
    )
    return {"key": key, "rules": key + close - both}
