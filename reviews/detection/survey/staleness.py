"""Which of an earlier survey's marks still hold.

A mark depends only on the rows in its `place`, which is one slot of one index, and on their payees' links.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl
from polars import col

from reviews.detection.bundles import SLOTS, Bucket, Bundle, Sifted, in_bucket, rows_in
from reviews.detection.keys import among
from reviews.detection.survey.focus import Focus
from reviews.detection.survey.pieces import INDEX_SLOTS, holding

_FIRST_PLACE = {index: at * SLOTS for at, index in enumerate(INDEX_SLOTS)}


@dataclass(frozen=True)
class Earlier:
    """What searches have left of a ledger that has lost no paid row since."""

    kept: Bundle  # by the last of them
    marks: Sequence[Bundle]  # by the last whole one
    registers: Sequence[int]  # those that are new since the last, or proposed

    def marks_outside(self, stale: pl.DataFrame) -> list[Bundle]:
        return [Sifted(each, ~among("place", stale["place"])) for each in self.marks]


def stale_places(
    pieces: Sequence[Bundle], linked: Bundle, earlier: Earlier, focus: Focus | None
) -> pl.DataFrame:
    """Each `place` that has changed since the earlier marks were made, or that has a row of the focus."""
    found = [earlier.kept["stale"], places_of(pieces, earlier.registers)]
    relinked = linked["codes"].filter(among("party", linked["relinked"]["party"]))
    if relinked.height:
        found.append(_places(pieces, among("party", relinked["party"]), relinked["filed"].to_numpy()))
    if focus and (named := pl.concat([focus.changed, focus.matching])).height:
        found.append(_places(pieces, among("id", named["id"])))
    return pl.concat(found).unique()


def places_of(pieces: Sequence[Bundle], registers: Sequence[int]) -> pl.DataFrame:
    return _places(holding(pieces, registers), col("register").is_in(registers))


def _places(pieces: Sequence[Bundle], where: pl.Expr, slots: np.ndarray | None = None) -> pl.DataFrame:
    found = [pl.DataFrame(schema={"place": pl.UInt32})]
    for piece in pieces:
        rows = rows_in([piece], "lines", where, slots, ["digits", "ref_hash", "amount"])
        found += [rows.select(place_of(index).unique()) for index in INDEX_SLOTS]
    return pl.concat(found).unique()


def place_of(index: str) -> pl.Expr:
    return _place(index, INDEX_SLOTS[index])


def _place(index: str, slot: pl.Expr) -> pl.Expr:
    return (slot.cast(pl.UInt32) + _FIRST_PLACE[index]).alias("place")


def to_mark(pieces: Sequence[Bundle], index: str, bucket: Bucket, stale: pl.DataFrame | None) -> pl.DataFrame:
    """An index's rows in this bucket, each with its `place`: all, or those of the stale places."""
    if stale is None:
        rows = in_bucket(pieces, index, bucket)
    else:
        slots = np.intersect1d(bucket.slots, stale["place"].cast(pl.Int64) - _FIRST_PLACE[index])
        wanted = among("slot", pl.Series(slots, dtype=pl.UInt16))
        rows = rows_in(pieces, index, wanted, slots).rechunk()
    return rows.with_columns(_place(index, col("slot")))
