"""What one bucket of references, and one of amounts, say about the rows that have them.

Marks name a payee by its `party`, which no change of links renumbers, so that a later search can use them.
"""

from collections.abc import Sequence

import polars as pl
from polars import col

from reviews.detection.bundles import Bucket, Bundle, Contents
from reviews.detection.keys import among, key_of, repeated, tally
from reviews.detection.survey import sharing
from reviews.detection.survey.focus import Focus
from reviews.detection.survey.incidents import paid_exactly_twice
from reviews.detection.survey.levels import invoices_of_lines
from reviews.detection.survey.parties import with_suppliers
from reviews.detection.survey.staleness import place_of, to_mark

MARKS = ("references", "shared", "amounts", "levels", "twice")
_NAMED = ["id", "party"]
_SHARED = [*_NAMED, "ref_hash", "amount", "place"]
# One more payment at an amount that is commoner than this changes little for the others.
_TIED_BY_AMOUNT = 12


def mark(
    pieces: Sequence[Bundle], linked: Bundle, focus: Focus | None, bucket: Bucket, stale: pl.DataFrame | None
) -> Contents:
    codes, by_reference = linked["codes"], to_mark(pieces, "by_reference", bucket, stale)
    reused = with_suppliers(repeated(by_reference, "ref_hash"), linked, codes, "filed")
    tied = [_tied_by_reference(by_reference, linked, codes, focus)] if focus and focus.with_ties else []
    del by_reference
    used = reused.hstack(sharing.reference_marks(reused))
    rows = with_suppliers(to_mark(pieces, "by_amount", bucket, stale), linked, codes)
    near = sharing.paid_to_near_suppliers(rows, sharing.near_links(linked["likeness"]))
    shared = [used.filter("shared"), near, sharing.slips_between_suppliers(rows)]
    marks = {
        "references": used.filter((col("ref_users") > 1) | (col("charge_rows") > 1)).select(
            *_NAMED, "ref_users", "ref_is_code", "charge_rows", "place", slot="filed"
        ),
        "shared": pl.concat((some.select(*_SHARED, "^slip_group$") for some in shared), how="diagonal"),
        "amounts": sharing.payments_by_amount(rows).with_columns(place_of("by_amount")),
        "levels": invoices_of_lines(reused),
        "twice": paid_exactly_twice(rows),
    }
    if focus is None:
        return marks
    touched = [rows.filter(focus.holds), *tied]
    if focus.with_ties:
        touched.append(_tied(rows, focus, key_of("account", col("amount").abs()), _TIED_BY_AMOUNT))
    matching = rows.filter(among("id", focus.matching["id"])).select(_NAMED)
    return marks | {"touched": pl.concat(some.select(_NAMED) for some in touched), "matching": matching}


def _tied_by_reference(rows: pl.DataFrame, linked: Bundle, codes: pl.DataFrame, focus: Focus) -> pl.DataFrame:
    rows = rows.with_columns(number=pl.coalesce("digits", "ref_hash"))
    rows = with_suppliers(rows.filter(among("number", rows.filter(focus.holds)["number"])), linked, codes)
    return _tied(rows, focus, key_of("account", "number"), rows.height)


def _tied(rows: pl.DataFrame, focus: Focus, key: pl.Expr, most: int) -> pl.DataFrame:
    rows = rows.select(*_NAMED, key=key, touched=focus.holds)
    rows = rows.filter(among("key", rows["key"].filter(rows["touched"])))
    return rows.filter(tally(rows["key"]) <= most)
