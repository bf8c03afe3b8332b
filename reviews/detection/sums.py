"""Payments that equal the sum of others: an invoice paid in parts and in full, or a statement paid as well."""

import numpy as np
import polars as pl

from reviews.detection.habits import LIVE
from reviews.detection.keys import among, key_of

SUM_SCHEMA = pl.Schema(
    {
        "full": pl.UInt32,
        "part": pl.UInt32,
        "sum_kind": pl.String,
        "sum_parts": pl.Int32,
        "sum_tries": pl.Float64,
    }
)
STATEMENT_WORDS = r"STMT|STMNT|STATEM|STATMENT|^BAL|BALANCE|AUSZUG|RELEVE|EXTRACTO|EXTRATO|OVERZICHT"

_RECENT_DAYS = 95
_MOST_PARTS = 40
_ANY_SUBSET_OF = 5  # recent invoices, for a payment with no reference
_ANY_SUBSET_FOR_A_STATEMENT = 11
_SKIPPED = 3  # invoices that may lie between the last one on a statement and the statement
_SKIPPED_FOR_A_STATEMENT = 12
_WORST_CHANCE = 0.02


def find_sums(units: pl.DataFrame) -> pl.DataFrame:
    """One row for each part of each sum. `sum_tries` is about how many sums were tried to find it."""
    columns = [
        "unit",
        "account",
        "invoice",
        "whole",
        "amount",
        "total",
        "day",
        "dated",
        "ref",
        "ref_key",
        "key",
        "doc",
        "amount_count",
        "ref_count",
    ]
    live = units.select(columns).filter(units.select(LIVE).to_series())
    splits = _splits(live)
    statements = _statements(
        live.filter("whole", ~among("unit", splits["full"]), ~among("unit", splits["part"]))
    )
    return pl.concat([splits, statements])


def _splits(units: pl.DataFrame) -> pl.DataFrame:
    """Look among the payments on one reference, then among those of them that have one invoice date."""
    units = units.filter(among("ref_key", units.filter(pl.col("ref_count") >= 3)["ref_key"]))
    found = pl.DataFrame(schema=SUM_SCHEMA)
    dated = pl.when(pl.col("dated").is_not_null()).then(key_of("ref_key", "dated"))
    for group in (pl.col("ref_key"), dated):
        settled = units.filter(among("unit", found["full"]) | among("unit", found["part"]))["invoice"]
        groups = units.filter(~among("invoice", settled)).with_columns(group=group).drop_nulls("group")
        groups = groups.filter(pl.col("whole").sum().over("group") >= 3)
        if not groups.is_empty():
            found = pl.concat([found, _splits_within(groups)])
    return found


def _splits_within(units: pl.DataFrame) -> pl.DataFrame:
    """A unit that equals the sum of all the smaller invoices in its group, its own invoice aside."""
    amount = pl.col("amount")
    counted = pl.when("whole").then(amount).otherwise(0)
    units = units.sort("group", "amount", ~pl.col("whole"), "day", "doc", "key", nulls_last=True)
    units = units.with_columns(
        below=(counted.cum_sum() - counted).over("group"),
        sum_parts=(pl.col("whole").cum_sum() - pl.col("whole")).over("group").cast(pl.Int32),
    )
    fulls = units.filter(pl.col("below") == amount, pl.col("sum_parts") >= 2).unique("group", keep="last")
    return (
        fulls.select("group", "sum_parts", full="unit", limit="amount")
        .join(units.filter("whole").select("group", "amount", part="unit"), on="group")
        .filter(amount < pl.col("limit"))
        .select("full", "part", sum_kind=pl.lit("split"), sum_parts="sum_parts", sum_tries=pl.lit(1.0))
    )


def _statements(invoices: pl.DataFrame) -> pl.DataFrame:
    """Try unbroken runs of a supplier's recent invoices and, where a statement is plausible, any few of them."""
    invoices = (
        invoices.select(
            "unit", "account", "amount", "amount_count",
            when=pl.coalesce("dated", "day"),
            tie=pl.coalesce("key", key_of("doc")),
            bare=pl.col("ref").is_null(),
            worded=pl.col("ref").str.contains(STATEMENT_WORDS).fill_null(False),
        )
        .drop_nulls("when")
        .sort("account", "when", "amount", "tie")
    )  # fmt: skip
    amounts = invoices["amount"].to_numpy()
    # One ascending clock for all suppliers, with a long silence between each and the next.
    clock = (
        invoices.select(pl.col("account").rle_id().cast(pl.Int64) * 2**24 + pl.col("when"))
        .to_series()
        .to_numpy()
    )
    recent = np.arange(len(clock)) - np.searchsorted(clock, clock - _RECENT_DAYS)
    worded, bare = invoices["worded"].to_numpy(), invoices["bare"].to_numpy()
    plausible = (recent >= 2) & ((invoices["amount_count"].to_numpy() <= 2) | worded)
    hits = [
        *_runs(amounts, recent, np.flatnonzero(plausible & ~worded), _SKIPPED),
        *_runs(amounts, recent, np.flatnonzero(plausible & worded), _SKIPPED_FOR_A_STATEMENT),
        *_subsets(amounts, recent, np.flatnonzero(plausible & bare), _ANY_SUBSET_OF),
        *_subsets(amounts, recent, np.flatnonzero(plausible & worded), _ANY_SUBSET_FOR_A_STATEMENT),
    ]
    best: dict[int, tuple[list[int], int]] = {}
    for full, parts, tries in hits:
        # A multiple of one of its parts is more often several items at one price.
        if worded[full] or (tries < _WORST_CHANCE * amounts[full] and all(amounts[full] % amounts[parts])):
            best.setdefault(full, (parts, tries))
    unit = invoices["unit"].to_numpy()
    rows = [
        (unit[full], unit[part], "statement", len(parts), float(tries))
        for full, (parts, tries) in best.items()
        for part in parts
    ]
    return pl.DataFrame(rows, schema=SUM_SCHEMA, orient="row")


_Hit = tuple[int, list[int], int]


def _runs(amounts: np.ndarray, recent: np.ndarray, fulls: np.ndarray, skipped: int) -> list[_Hit]:
    """A run sums to an amount when two running totals differ by it."""
    # Capped, so that no running total overflows; nothing as large is anybody's statement.
    totals = np.concatenate([[0], np.cumsum(np.minimum(amounts, 2**40))])
    hits = []
    for skip in range(skipped + 1):
        fulls = fulls[recent[fulls] >= skip + 2]
        ends = fulls - skip
        fits = amounts[ends - 1] + amounts[ends - 2] <= amounts[fulls]
        tried, ends = fulls[fits], ends[fits]
        wanted = totals[ends] - amounts[tried]
        starts = np.searchsorted(totals, wanted)
        found = (
            (totals[starts] == wanted) & (starts >= tried - recent[tried]) & (ends - starts <= _MOST_PARTS)
        )
        for full, start, end in zip(
            tried[found].tolist(), starts[found].tolist(), ends[found].tolist(), strict=True
        ):
            if sum(amounts[start:end].tolist()) == amounts[full]:
                hits.append(
                    (full, list(range(start, end)), (end - start) * min(int(recent[full]) - 1, skipped + 1))
                )
    return hits


def _subsets(amounts: np.ndarray, recent: np.ndarray, fulls: np.ndarray, width: int) -> list[_Hit]:
    if not len(fulls):
        return []
    back = np.arange(1, width + 1)
    chosen = (np.arange(2**width)[:, None] >> (back - 1)) & 1
    chosen = chosen[chosen.sum(axis=1) >= 2]
    hits = []
    for batch in np.array_split(fulls, 1 + len(fulls) * len(chosen) // 2**22):
        earlier = amounts[np.maximum(batch[:, None] - back, 0)].astype(np.float64)
        earlier[back > recent[batch, None]] = 2.0**62  # out of reach: spoils any sum that it is in
        equal = earlier @ chosen.T == amounts[batch, None]
        rows = np.flatnonzero(equal.any(axis=1))
        for full, subset in zip(batch[rows].tolist(), equal[rows].argmax(axis=1), strict=True):
            parts = (full - back[chosen[subset] == 1]).tolist()
            if sum(amounts[parts].tolist()) == amounts[full]:
                hits.append((full, parts, 2 ** min(int(recent[full]), width)))
    return hits
