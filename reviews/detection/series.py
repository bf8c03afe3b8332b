"""How the difference between two references compares with the rest of the supplier's numbering."""

import polars as pl

from reviews.detection.edits import NOT_SLIPS
from reviews.detection.habits import IS_FIRST
from reviews.detection.keys import among, key_of, look_up, rows_where, spread
from reviews.detection.rules import both, same

_CROWDS = dict.fromkeys(["crowd", "siblings", "kin_a", "kin_b"], pl.Int32)


def with_crowds(facts: pl.DataFrame, units: pl.DataFrame | None) -> pl.DataFrame:
    """Count the supplier's other references at this amount that are like the two.

    The `crowd` start as both do. `siblings` also end as both do, so they differ just where the two differ.
    A side's `kin` start as it does, up to and including the characters in which it differs from the other.
    """
    edited = ~pl.col("edit").is_in(NOT_SLIPS) & same("account") & (pl.col("amount_count_a") > 2)
    pairs = rows_where(
        facts, edited, pl.col("amount_key_a").alias("amount_key"), "head", "tail", *both("ref")
    )
    counts = pl.DataFrame(schema=_CROWDS)
    if units is not None and not pairs.is_empty():
        members = units.select("amount_key", "ref", "first", "unit")
        members = members.filter(IS_FIRST, among("amount_key", pairs["amount_key"]))
        head, nothing = pl.col("head"), pl.lit(0)
        through = {side: pl.col(f"ref_{side}").str.len_chars() - pl.col("tail") for side in "ab"}
        counts = pl.DataFrame(
            {
                "crowd": _count_alike(pairs, members, "a", head, nothing) - 2,
                "siblings": _count_alike(pairs, members, "a", head, pl.col("tail")) - 2,
                **{
                    f"kin_{side}": _count_alike(pairs, members, side, through[side], nothing) - 1
                    for side in "ab"
                },
            }
        )
    return spread(facts, pairs["at"].head(counts.height), counts).with_columns(
        pl.col(*_CROWDS).fill_null(0).clip(0)
    )


def _count_alike(
    pairs: pl.DataFrame, members: pl.DataFrame, side: str, head: pl.Expr, tail: pl.Expr
) -> pl.Series:
    """Each member is cut once for each distinct pair of lengths, not once for each pair."""
    pairs = pairs.select("amount_key", ref=f"ref_{side}", head=head.cast(pl.Int64), tail=tail.cast(pl.Int64))
    ref = pl.col("ref")
    ends = key_of("amount_key", "head", "tail", ref.str.head(pl.col("head")), ref.str.tail(pl.col("tail")))
    wanted = pairs.select(ends).to_series()
    cuts = pairs.drop("ref").unique().join(members, on="amount_key").select(ends=ends)
    counts = cuts.filter(among("ends", wanted)).group_by("ends").len()
    return look_up(wanted, counts["ends"], counts["len"].cast(pl.Int32))


def with_endings(facts: pl.DataFrame, units: pl.DataFrame | None) -> pl.DataFrame:
    """Where one reference is the other with an ending, how many more of that length are extended so."""
    longer = pl.when(pl.col("ref_a").str.len_chars() > pl.col("ref_length")).then("ref_a").otherwise("ref_b")
    ending = longer.str.slice(pl.col("head")).alias("ending")
    extended = (pl.col("head") == pl.col("ref_length")) & same("account")
    columns = pl.col("account_a").alias("account"), "head", ending
    pairs = rows_where(facts, extended, *columns)
    counts = pl.DataFrame(schema={"at": pl.UInt32, "same_endings": pl.Int32})
    if units is not None and not pairs.is_empty():
        refs = units.select("account", "ref", "ref_key").filter(among("account", pairs["account"]))
        stem = key_of("account", key_of(pl.col("ref").str.head(pl.col("head"))))
        alike = ["account", "head", "ending"]
        habits = (
            refs.join(pairs.select("account", "head").unique(), on="account")
            .with_columns(ending=pl.col("ref").str.slice(pl.col("head")))
            .join(pairs, on=alike, how="semi")
            .filter(stem.is_in(refs["ref_key"].implode()))
            .group_by(alike)
            .agg(same_endings=pl.col("ref").n_unique().cast(pl.Int32) - 1)
        )
        counts = pairs.join(habits, on=alike).select(counts.columns)
    return spread(facts, counts["at"], counts.drop("at"))
