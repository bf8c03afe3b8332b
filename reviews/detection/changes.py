"""What a search keeps, so that the next can tell which rows have changed in its eyes."""

from collections.abc import Iterator, Sequence

import polars as pl
from polars import col

from reviews.detection.bundles import Bundle, Contents
from reviews.detection.keys import in_only_one, unordered
from reviews.detection.results import Options
from reviews.detection.stages import Search
from reviews.detection.survey.focus import Focus
from reviews.detection.survey.marks import MARKS
from reviews.detection.survey.parties import links_to_keep
from reviews.detection.survey.staleness import places_of

_DIGESTS = pl.Schema({"id": pl.Int64, "digest": pl.UInt64})


def to_keep(search: Search, proposed: Sequence[int]) -> Contents:
    """Once every bucket has been compared. The rows of the `proposed` registers may be gone next time."""
    summary = search.summary
    return {
        **links_to_keep(search.linked),
        "facts": _digests(summary["payment_facts"], summary["pair_facts"]),
        "habits": search.habits,
        "stale": search.stale if search.earlier else places_of(search.pieces, proposed),
    }


def marks_to_keep(search: Search) -> Iterator[Contents]:
    """Of a whole search, a bucket at a time."""
    return ({name: marks[name] for name in MARKS} for marks in search.marks)


def focus_since(kept: Bundle, linked: Bundle, options: Options, new: pl.DataFrame) -> Focus:
    """The `new` ids, rows whose outside facts differ, and payees that are now linked otherwise."""
    changed = in_only_one(kept["facts"], _digests(options.payment_facts, options.pair_facts))
    return Focus(
        new=new,
        changed=changed.select("id").unique(),
        parties=linked["relinked"],
        with_ties=True,
        habits=kept["habits"],
    )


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
