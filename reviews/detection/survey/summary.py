"""Adds up the buckets' marks into what every part needs to know."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import polars as pl
from polars import col

from reviews.detection.bundles import Bundle, Contents, Serialisable, gathered, rows_in
from reviews.detection.keys import among, joined
from reviews.detection.survey.focus import Focus
from reviews.detection.survey.incidents import released_twice
from reviews.detection.survey.levels import level_notes, registers_of_lines
from reviews.detection.survey.parties import with_suppliers


@dataclass(frozen=True, kw_only=True)
class Known(Serialisable):
    payment_facts: pl.DataFrame | None = None
    pair_facts: pl.DataFrame | None = None
    new: pl.DataFrame | None = None  # of a `Focus`


@dataclass(frozen=True)
class Survey(Known):
    suppliers: pl.DataFrame
    look_alikes: pl.DataFrame
    likeness: pl.DataFrame
    incidents: pl.DataFrame
    without: list[str]
    notes: list[str]
    supplier_count: int = 0
    habits: pl.DataFrame | None = None  # cases of habits that no part will report
    expected: list[str] = field(default_factory=list)  # the patterns that a person has said are owed
    bank_pairs: pl.DataFrame | None = None  # those that only the bank shows, ready judged


def summarise(
    pieces: Sequence[Bundle],
    linked: Bundle,
    fresh: Sequence[Bundle],
    earlier: Sequence[Bundle],
    told: Bundle,
    focus: Focus | None,
) -> Contents:
    """A `Survey`'s fields, and what else it takes to make the parts, from the fresh and the earlier marks."""
    marks, codes = [*fresh, *earlier], linked["codes"]
    found = registers_of_lines(gathered(marks, "levels"), gathered(pieces, "referenced"))
    levels = dict.fromkeys(found, True) | dict(told["lists_lines"])
    of_lines = [register for register, lists in levels.items() if lists]
    shared, twice = _shared(marks), with_suppliers(gathered(marks, "twice"), linked, codes)
    homes = codes.select("party", "supplier", slot="home")
    survey = Survey(
        suppliers=linked["suppliers"],
        look_alikes=linked["look_alikes"],
        likeness=linked["likeness"],
        incidents=released_twice(twice, of_lines, _added(pieces, "days", "day")),
        without=linked["without"],
        notes=level_notes(len(levels) - len(told["lists_lines"])),
        payment_facts=told["payment_facts"],
        pair_facts=told["pair_facts"],
        bank_pairs=told["bank_pairs"],
        supplier_count=codes["supplier"].n_unique(),
        expected=told["expected"],
        new=focus.new if focus else None,
        habits=None
        if focus is None or focus.habits is None
        else focus.habits.drop("supplier").join(codes.select("party", "supplier"), on="party"),
    )
    reach = touched = None
    if focus is not None:
        own = gathered(fresh, "touched")
        touched = pl.concat([own, _matching(own, shared), gathered(fresh, "matching")])
        touched = joined(touched, homes, "party")
        codes = codes.filter(among("supplier", touched["supplier"]))
        touched = touched.select("id", "slot").unique()
        reach = pl.concat([own.select("id"), focus.new, focus.changed]).unique()
    return vars(survey) | {
        "levels": sorted(levels.items()),
        "scanned": told["scanned"],
        "centres": _centre_shares(pieces),
        "shared": joined(shared, homes, "party").select(
            "id", "slip_group", "amount_payments", "slot", shared=True
        ),
        "reach": reach,  # the rows whose pairs are wanted
        "touched": touched,  # and those that may be their other sides
        "wanted": codes,
    }


def _added(pieces: Sequence[Bundle], name: str, key: str) -> pl.DataFrame:
    return gathered(pieces, name).group_by(key).sum()


def _centre_shares(pieces: Sequence[Bundle]) -> pl.DataFrame | None:
    """The share of all rows that a cost centre has is needed only to stand in for an invoice date."""
    if not any(piece["undated"] for piece in pieces):
        return None
    return _added(pieces, "centres", "centre").select("centre", share=col("rows") / col("rows").sum())


def _shared(marks: Sequence[Bundle]) -> pl.DataFrame:
    """The rows that may match another supplier's, with how many payments in the ledger have each's amount."""
    rows = gathered(marks, "shared").sort("slip_group", nulls_last=True).unique("id", keep="first")
    counts = rows_in(marks, "amounts", among("amount", rows["amount"].unique()))
    return joined(rows, counts.drop("place"), "amount").with_columns(col("amount_payments").fill_null(1))


def _matching(touched: pl.DataFrame, shared: pl.DataFrame) -> pl.DataFrame:
    """Other suppliers' rows that share a reference or an amount with a touched row that could match them."""
    own = shared.filter(among("id", touched["id"]))
    matching = shared.filter(among("ref_hash", own["ref_hash"]) | among("amount", own["amount"]))
    return matching.select(touched.columns)
