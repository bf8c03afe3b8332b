"""Rechecking pairs that somebody else proposed: a baseline, a language model or a person."""

from collections.abc import Collection
from dataclasses import replace

import polars as pl

from ledger.frame import conform
from reviews.detection.candidates.histories import History, history_of
from reviews.detection.comparing import judged
from reviews.detection.features.outside import with_outside_facts
from reviews.detection.features.sides import at_sides, sides_of
from reviews.detection.keys import key_of, unordered
from reviews.detection.output import exposure, outcomes
from reviews.detection.output.tables import as_pairs, worded
from reviews.detection.patterns.finding import habits_in
from reviews.detection.patterns.labelling import with_patterns
from reviews.detection.results import PAIR_SCHEMA, SET_ASIDE_SCHEMA, Detection
from reviews.detection.scoring.judging import screen
from reviews.detection.scoring.vetoes import VETOES
from reviews.detection.stages import Search
from reviews.detection.survey.parts import Part

# Until the end these go by other names, because proposed_a is also a fact about side a.
_TRACE = {"given_a": "proposed_a", "given_b": "proposed_b"}
_TRACED_PAIRS = pl.Schema([*PAIR_SCHEMA.items(), *((name, pl.Int64()) for name in _TRACE)])
_BEST_READING = [
    pl.col("veto").is_not_null(),
    ~pl.col("same_amount") & pl.col("veto").is_not_null(),
    -pl.col("points"),
    "lines_matched",
    *_TRACE,
    "whole_a",
]


def recheck_in(
    search: Search, proposed: pl.DataFrame, habits: pl.DataFrame, also_without: Collection[str] = ()
) -> Detection:
    """`recheck`, with what a search has already surveyed."""
    proposed = proposed.select(pl.col("a", "b").cast(pl.Int64))
    proposed = proposed.filter(unordered("a", "b").is_first_distinct()).with_columns(given_a="a", given_b="b")
    survey = search.survey
    from_the_bank = []
    if survey.bank_pairs is not None:
        ends = unordered("a", "b").alias("ends")
        asked = proposed.select(ends, *_TRACE)
        from_the_bank = [survey.bank_pairs.with_columns(ends).join(asked, on="ends").drop("ends")]
        proposed = (
            proposed.with_columns(ends)
            .join(survey.bank_pairs.select(ends), on="ends", how="anti")
            .drop("ends")
        )
    without = [*survey.without, *also_without]
    found = [_rechecked(some, replace(part, without=without)) for some, part in search.parts_around(proposed)]
    raised, set_aside, corrected = map(pl.concat, zip(*found, strict=True))
    pairs = exposure.settled(pl.concat([raised, *from_the_bank]) if from_the_bank else raised)
    # No pattern lowers them, since somebody has asked about these very pairs.
    pairs = with_patterns(pairs, habits_in(habits, survey.supplier_count), expected=())
    return Detection(
        pairs=with_outside_facts(conform(pairs, _TRACED_PAIRS).rename(_TRACE), "a", "b", survey),
        set_aside=set_aside.rename(_TRACE),
        set_aside_counts=outcomes.count_vetoes(set_aside),
        self_corrected=corrected,
        suppliers=survey.suppliers,
        look_alikes=survey.look_alikes,
        notes=survey.notes,
    )


def _rechecked(proposed: pl.DataFrame, part: Part) -> tuple[pl.DataFrame, pl.DataFrame, pl.DataFrame]:
    """Those that are raised, set aside, and corrected by a credit."""
    history = history_of(part.lines, part.without)
    screened, readings = _readings(screen(proposed, history.lines, part.without), history)
    sides = sides_of(history, pl.concat([readings["x"], readings["y"]]))
    best = judged(at_sides(readings, sides), sides, history, part).sort(_BEST_READING)
    best = best.unique(list(_TRACE), keep="first", maintain_order=True)
    vetoed = [screened.drop_nulls("veto"), worded(best.drop_nulls("veto"), VETOES, "veto")]
    set_aside = pl.concat(frame.select(*SET_ASIDE_SCHEMA, *_TRACE) for frame in vetoed)
    return as_pairs(best.filter(pl.col("veto").is_null()), *_TRACE), set_aside, outcomes.self_corrected(best)


def _readings(screened: pl.DataFrame, history: History) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The units, x and y, that each pair of rows may stand for: a row's whole invoice, or only its line."""
    units = history.units.select("unit", "invoice", "amount", "whole", "total")
    readings = screened.filter(pl.col("veto").is_null()).select(*_TRACE, "^(listing|amount)_[ab]$")
    for side, name in (("a", "x"), ("b", "y")):
        invoice = history.lines["invoice"].gather(readings[f"listing_{side}"])
        readings = readings.with_columns(invoice=invoice, amount=f"amount_{side}")
        found = [
            readings.join(units.filter("whole").drop("amount"), on="invoice"),
            readings.join(units.filter(~pl.col("whole")), on=["invoice", "amount"]),
        ]
        readings = pl.concat(found).rename({"unit": name, "whole": f"whole_{name}", "total": f"total_{name}"})
    readings = readings.filter(
        (pl.col("whole_x") & pl.col("whole_y")) | (pl.col("total_x") != pl.col("total_y"))
    )
    # A row with no unit belongs to an invoice whose own credit lines leave nothing paid.
    read = readings.select(key_of(*_TRACE)).to_series()
    netted = pl.col("veto").is_null() & ~key_of(*_TRACE).is_in(read.implode())
    screened = screened.with_columns(
        veto=pl.when(netted).then(pl.lit("reversed")).otherwise("veto"),
        why=pl.when(netted)
        .then(pl.lit("Credit lines on its own invoice cancel one of the two."))
        .otherwise("why"),
    )
    return screened, readings.select("x", "y", *_TRACE)
