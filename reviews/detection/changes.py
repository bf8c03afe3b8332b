"""What a search keeps, so that the next can tell which rows have changed in its eyes."""

import polars as pl
from polars import col

from reviews.detection.bundles import Bundle, Contents
from reviews.detection.keys import among, unordered
from reviews.detection.results import Options
from reviews.detection.stages import Search
from reviews.detection.suppliers import NEAR
from reviews.detection.survey.focus import Focus
from reviews.detection.survey.parties import KEPT

_STANDING = ["party", "identity", "pooled", "anonymous"]
_DIGESTS = pl.Schema({"id": pl.Int64, "digest": pl.UInt64})


def to_keep(search: Search) -> Contents:
    """Once every bucket has been compared."""
    summary = search.summary
    return {name: search.linked[name] for name in KEPT} | {
        "standings": search.linked["codes"].select(_STANDING),
        "doubts": _doubts(search.linked),
        "facts": _digests(summary["payment_facts"], summary["pair_facts"]),
        "habits": search.habits,
    }


def focus_since(kept: Bundle, linked: Bundle, options: Options, new: pl.DataFrame) -> Focus:
    """The `new` ids, rows whose outside facts differ, and payees that are now linked otherwise."""
    codes = linked["codes"]
    known = codes.filter(among("party", kept["standings"]["party"]))
    relinked = known.join(kept["standings"], on=_STANDING, how="anti")
    doubts = _in_only_one(kept["doubts"], _doubts(linked))
    # Any pair between two suppliers has a row of the smaller.
    sizes = codes.group_by("identity").agg(col("rows").sum())
    ends = (
        doubts.with_row_index().select("index", identity=pl.concat_list("one", "other")).explode("identity")
    )
    smaller = ends.join(sizes, on="identity").sort("rows").unique("index", keep="first")
    doubted = codes.filter(among("identity", smaller["identity"]))
    changed = _in_only_one(kept["facts"], _digests(options.payment_facts, options.pair_facts))
    return Focus(
        new=new,
        changed=changed.select("id").unique(),
        parties=pl.concat([relinked, doubted]).select("party"),
        with_ties=True,
        habits=kept["habits"],
    )


def _doubts(linked: Bundle) -> pl.DataFrame:
    """Each two suppliers that may be one, or that a person has parted."""
    identities = linked["codes"].select("supplier", "identity").unique()
    pairs = linked["likeness"].filter((col("likeness") >= NEAR) | (col("likeness") == 0))
    for code, name in (("low", "one"), ("high", "other")):
        pairs = pairs.join(identities.rename({"supplier": code, "identity": name}), on=code)
    return pairs.select("one", "other", parted=col("likeness") == 0)


def _digests(payment_facts: pl.DataFrame | None, pair_facts: pl.DataFrame | None) -> pl.DataFrame:
    """Of what is known of each row, so that a new kind of fact changes only the rows that have it."""
    found = [_DIGESTS.to_frame()]
    if payment_facts is not None:
        found += [
            payment_facts.drop_nulls(name).select("id", digest=col(name).hash() + pl.lit(name).hash())
            for name in payment_facts.drop("id").columns
        ]
    if pair_facts is not None:
        facts = pl.struct(unordered("a", "b"), pl.exclude("a", "b")).hash()
        found.append(pair_facts.select(id="a", digest=facts))
    return pl.concat(found).group_by("id").agg(col("digest").bitwise_xor())


def _in_only_one(one: pl.DataFrame, other: pl.DataFrame) -> pl.DataFrame:
    return pl.concat(
        [one.join(other, on=one.columns, how="anti"), other.join(one, on=one.columns, how="anti")]
    )
