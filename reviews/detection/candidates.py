"""Pairs of units that are worth judging. Each search is near-linear: none compares all pairs of a large group."""

import numpy as np
import polars as pl
from rapidfuzz.distance import OSA, Hamming
from rapidfuzz.process import cpdist

from ledger.references import core
from reviews.detection.edits import LOOK_ALIKES
from reviews.detection.habits import IS_FIRST, LIVE
from reviews.detection.invoices import PAYMENT_ORDER
from reviews.detection.keys import among, is_repeated, key_of, neighbours

SMALL_GROUP = 8  # up to this size every pair in a group is compared
_REACH = 2  # beyond it, each is compared with so many neighbours in each sort order
_RARE = 4
_CLOSE_IN_TIME = 62


def within_suppliers(units: pl.DataFrame, sums: pl.DataFrame) -> pl.DataFrame:
    """Columns x and y, the lower unit first."""
    repeated_amounts = units.select(
        "unit", "id", "invoice", "whole", "size", "amount_key", "amount_count", "ref", "day", "dated", "doc"
    ).filter(units.select(IS_FIRST & (pl.col("amount_count") > 1)).to_series())
    referenced = repeated_amounts.drop_nulls("ref")
    alike = pl.concat(_alike_references(referenced))
    found = [
        units.select(x="twin", y="unit").drop_nulls(),
        units.select(x="doubles", y="unit").drop_nulls(),
        sums.select(x="full", y="part"),
        alike,
        _with_later_copies(alike, units),
        _one_invoice_date(referenced),
        _no_reference(repeated_amounts),
        *_other_amounts(units),
    ]
    return distinct_invoices(pl.concat(found), units)


def distinct_invoices(pairs: pl.DataFrame, units: pl.DataFrame) -> pl.DataFrame:
    """Drop repeats, pairs within an invoice, and pairs of lines whose invoices match as wholes."""
    pairs = pairs.select(x=pl.min_horizontal("x", "y"), y=pl.max_horizontal("x", "y")).unique()
    x, y = (units.select("account", "invoice", "whole", "total")[pairs[side]] for side in "xy")
    apart = (x["invoice"] != y["invoice"]) | (x["account"] != y["account"])
    return pairs.filter(apart & ((x["whole"] & y["whole"]) | (x["total"] != y["total"])))


def _pairs(ordered: pl.DataFrame, group: str, reach: int, keep: pl.Expr | None = None) -> pl.DataFrame:
    """Neighbours in sort order. `keep` sees the columns of each side, ending _x and _y."""
    first, second = neighbours(ordered[group], reach)
    wanted = {"unit"} | {name[:-2] for name in ([] if keep is None else keep.meta.root_names())}
    sides = ordered.select(sorted(wanted))
    pairs = (
        sides[first]
        .select(pl.all().name.suffix("_x"))
        .hstack(sides[second].select(pl.all().name.suffix("_y")))
    )
    return (pairs if keep is None else pairs.filter(keep)).select(x="unit_x", y="unit_y")


def _either_is_a_whole_invoice() -> pl.Expr:
    """Lines of two invoices under different references agree all the time: they are the same goods."""
    return (pl.col("whole_x") & pl.col("whole_y")) | (pl.col("size_x") == 1) | (pl.col("size_y") == 1)


def _alike_references(units: pl.DataFrame) -> list[pl.DataFrame]:
    """Equal amounts on references that one slip could join.

    A slip leaves the start or the end of a reference alone, so the two sort close together forwards or
    backwards. They fail to only where the series is so dense that the likeness would mean little.
    """
    units = units.with_columns(text=pl.col("ref").str.replace_many(LOOK_ALIKES))
    small = units.filter(pl.col("amount_count") <= SMALL_GROUP).sort("amount_key", "text", "ref")
    large = units.filter(pl.col("amount_count") > SMALL_GROUP)
    found = [_one_edit_apart(small, SMALL_GROUP - 1), _rare_and_unlike(small), _same_digits(units)]
    if not large.is_empty():
        for order in (pl.col("text"), pl.col("text").str.reverse()):
            found.append(_one_edit_apart(large.sort("amount_key", order, "ref"), _REACH))
    return found


def _with_later_copies(alike: pl.DataFrame, units: pl.DataFrame) -> pl.DataFrame:
    """Exact repeats of a re-keyed copy are compared with the original too, which may be the earliest of all."""
    copies = units.select("first", "unit", "standing", "key_count")
    copies = copies.filter(~IS_FIRST, ~pl.col("standing"), pl.col("key_count") <= _RARE)
    return pl.concat(
        alike.join(copies, left_on=copied, right_on="first").select(x=other, y="unit")
        for copied, other in ("xy", "yx")
    )


def _one_edit_apart(ordered: pl.DataFrame, reach: int) -> pl.DataFrame:
    first, second = neighbours(ordered["amount_key"], reach)
    whole, single = ordered["whole"].to_numpy(), (ordered["size"] == 1).to_numpy()
    comparable = (whole[first] & whole[second]) | single[first] | single[second]
    first, second = first[comparable], second[comparable]
    text, length = ordered["text"].to_numpy(), ordered["text"].str.len_chars().cast(pl.Int32).to_numpy()
    added = np.abs(length[first] - length[second])
    near = cpdist(text[first], text[second], scorer=OSA.distance) <= np.maximum(added, 1)
    first, second, added = first[near], second[near], added[near]
    # One changed character at a common price is simply another invoice.
    changed = (added == 0) & (cpdist(text[first], text[second], scorer=Hamming.distance) == 1)
    keep = ~changed | (ordered["amount_count"].to_numpy()[first] <= _RARE)
    return pl.DataFrame({"x": ordered["unit"].gather(first[keep]), "y": ordered["unit"].gather(second[keep])})


def _rare_and_unlike(ordered: pl.DataFrame) -> pl.DataFrame:
    """An amount paid just twice is worth a closer look, unless the references plainly run in one series."""
    twice = ordered.filter(pl.col("amount_count") == 2).with_columns(
        length=pl.col("ref").str.len_bytes(), stem=pl.col("ref").str.head(2)
    )
    unlike = (pl.col("length_x") != pl.col("length_y")) | (pl.col("stem_x") != pl.col("stem_y"))
    return _pairs(twice, "amount_key", 1, unlike & _either_is_a_whole_invoice())


def _same_digits(units: pl.DataFrame) -> pl.DataFrame:
    units = units.with_columns(digits=core(pl.col("ref"))).drop_nulls("digits")
    units = units.with_columns(group=key_of("amount_key", "digits"))
    ordered = units.filter(is_repeated(units["group"])).sort("group", pl.col("ref").str.len_bytes(), "ref")
    return _pairs(ordered, "group", _REACH, _either_is_a_whole_invoice())


def _one_invoice_date(units: pl.DataFrame) -> pl.DataFrame:
    """A rare amount twice on one invoice date, or a common one that was billed together but paid apart."""
    units = units.drop_nulls("dated").with_columns(group=key_of("amount_key", "dated"))
    ordered = (
        units.filter(is_repeated(units["group"])).filter(pl.len().over("group") <= _RARE).sort("group", "ref")
    )
    telling = (pl.col("amount_count_x") <= _RARE) | pl.col("day_x").ne_missing(pl.col("day_y"))
    return _pairs(ordered, "group", _RARE - 1, telling & _either_is_a_whole_invoice())


def _no_reference(units: pl.DataFrame) -> pl.DataFrame:
    bare = units.filter(pl.col("ref").is_null())
    units = units.filter(among("amount_key", bare["amount_key"]))
    ordered = units.sort("amount_key", "day", "dated", "doc", "ref", "id", nulls_last=True)
    gap = (pl.col("day_y") - pl.col("day_x")).fill_null(0)
    one_bill = (pl.col("dated_x") == pl.col("dated_y")).fill_null(False)
    count = pl.col("amount_count_x")
    identical = (gap == 0) & pl.col("doc_x").is_null() & pl.col("doc_y").is_null()
    keep = (
        (pl.col("ref_x").is_null() | pl.col("ref_y").is_null())
        & (((count <= SMALL_GROUP) & (gap <= _CLOSE_IN_TIME)) | one_bill | identical)
        & _either_is_a_whole_invoice()
    )
    return _pairs(ordered, "amount_key", 1, keep)


def _other_amounts(units: pl.DataFrame) -> list[pl.DataFrame]:
    """One reference paid on different days in different amounts."""
    units = units.select(
        "unit", "first", "credit", "ref_key", "ref_count", "whole", "size", "amount", "day", "dated"
    )
    reused = units.filter(pl.col("ref_count") > 1, IS_FIRST, LIVE)
    apart = (pl.col("day_x") != pl.col("day_y")).fill_null(True)
    few = reused.filter(pl.col("ref_count") <= _RARE).sort("ref_key")
    many = reused.filter(pl.col("ref_count") > _RARE).with_columns(group=key_of("ref_key", "dated"))
    lines = units.filter(~pl.col("whole"), IS_FIRST, LIVE).join(few.filter(size=1), on="ref_key", suffix="_y")
    # Beyond a slipped decimal point, no slip takes an amount far.
    ratio = pl.max_horizontal("amount", "amount_y") / pl.min_horizontal("amount", "amount_y")
    lines = lines.filter(
        (pl.col("day") != pl.col("day_y")).fill_null(True), (ratio < 1.5) | ratio.is_in([10.0, 100.0])
    )
    return [
        _pairs(few, "ref_key", _RARE - 1, apart),
        _pairs(many.sort("group", "amount"), "group", _REACH, apart),
        lines.select(x="unit", y="unit_y"),
    ]


def across_suppliers(sides: pl.DataFrame, near_links: pl.DataFrame) -> pl.DataFrame:
    """One reference and amount paid to two suppliers, or one amount paid to two that may be the same."""
    units = sides.with_columns(unit=pl.int_range(pl.len(), dtype=pl.UInt32)).drop_nulls("ref")
    units = units.with_columns(charge=key_of("ref", "amount"))
    ordered = units.filter(is_repeated(units["charge"])).sort(PAYMENT_ORDER, nulls_last=True)
    # Each is compared with the earliest of its invoice date, and the earliest of each date with the first of all.
    ordered = ordered.with_columns(earliest=pl.col("unit").first().over(key_of("charge", "dated")))
    partner = (
        pl.when(pl.col("earliest") != pl.col("unit"))
        .then("earliest")
        .otherwise(pl.col("unit").first().over("charge"))
    )
    linked = units.join(near_links, on="supplier").with_columns(group=key_of("link", "currency", "amount"))
    linked = linked.filter(pl.len().over("group") <= SMALL_GROUP).sort("group")
    apart = (pl.col("supplier_x") != pl.col("supplier_y")) & _either_is_a_whole_invoice()
    found = [ordered.select(x=partner, y="unit"), _pairs(linked, "group", SMALL_GROUP - 1, apart)]
    return distinct_invoices(pl.concat(found), sides)


def limits_met(units: pl.DataFrame) -> dict[str, int]:
    """How many payments were in groups too large to compare in full."""
    return units.select(
        common_amounts=(pl.col("whole") & (pl.col("amount_count") > SMALL_GROUP)).sum(),
        common_references=(pl.col("whole") & (pl.col("ref_count") > _RARE)).sum(),
    ).row(0, named=True)


LIMIT_NOTES = {
    "common_amounts": (
        f"{{:,}} payments have an amount that their supplier was paid more than {SMALL_GROUP} times. Each was "
        "checked for exact repeats and against the references most like its own, not against all the others."
    ),
    "common_references": (
        f"{{:,}} payments have a reference that their supplier used more than {_RARE} times. Each was checked "
        "for exact repeats, and for a slip in the amount only against the nearest amounts."
    ),
}
