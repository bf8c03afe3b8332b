"""Judges the suppliers of one part, and combines what the parts found."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field, replace

import polars as pl

from reviews.detection.candidates import papers, search
from reviews.detection.candidates.histories import History, history_of
from reviews.detection.candidates.touched import around_touched
from reviews.detection.features.facts import facts_of
from reviews.detection.features.outside import with_outside_facts
from reviews.detection.features.sides import at_sides, sides_of
from reviews.detection.keys import among, joined, key_of, unordered
from reviews.detection.output import exposure, outcomes
from reviews.detection.output.outcomes import NO_OUTCOMES, Outcomes
from reviews.detection.patterns.finding import NO_CASES, cases_in, habits_in
from reviews.detection.patterns.labelling import with_patterns
from reviews.detection.prepare.habits import IS_FIRST
from reviews.detection.prepare.invoices import look_alike_rows
from reviews.detection.results import PAIR_SCHEMA, Detection
from reviews.detection.scoring.judging import judge
from reviews.detection.survey.parts import Part
from reviews.detection.survey.sharing import near_links
from reviews.detection.survey.summary import Survey


@dataclass(frozen=True)
class Findings(Outcomes):
    shared: pl.DataFrame  # sides that may match another supplier's, for `combine` to compare
    limits: dict[str, int]
    billed: pl.DataFrame = field(default_factory=pl.DataFrame)  # and those whose document may
    habits: pl.DataFrame = field(default_factory=NO_CASES.clear)


def detect_part(part: Part) -> Findings:
    history = history_of(part.lines, part.without)
    rows, lines = look_alike_rows(history.lines), part.lines
    if part.new is None:
        pairs, shared = search.within_suppliers(history.units, history.sums), lines["shared"]
    else:
        pairs, shared = around_touched(history), lines["shared"] & lines["touched"]
        rows = rows.filter(among("a", part.new["id"]) | among("b", part.new["id"]))
        charges = lines.select(key_of("account", "amount")).to_series()
        lines = lines.filter(charges.is_in(charges.filter(lines["touched"]).implode()))
    return replace(_findings_on(pairs, rows, shared, history, part), habits=cases_in(lines))


def _findings_on(
    pairs: pl.DataFrame, rows: pl.DataFrame, is_shared: pl.Series, history: History, part: Part
) -> Findings:
    """Judge pairs of units, and pairs of rows that never became separate units."""
    shared_invoices = history.lines["invoice"].filter(is_shared)
    shared = history.units.select("unit", "first", "invoice").filter(
        IS_FIRST, among("invoice", shared_invoices)
    )
    found = [outcomes.on_rows(rows, history.lines, part.without)]
    sides = billed = pl.DataFrame()
    if (bills := papers.repeated_bills(part.payment_facts)) is not None:
        units = papers.with_bills(history.units, bills)
        units = units.with_columns(supplier=history.lines["supplier"].gather(units["line"]))
        of_one_bill = papers.of_one_bill(units, same_supplier=True)
        pairs = pl.concat([pairs, of_one_bill]).filter(unordered("x", "y").is_first_distinct())
        if units.height:
            billed = joined(sides_of(history, units["unit"]), units.select("unit", "bill"), "unit")
    if pairs.height or shared.height:
        sides = sides_of(history, pl.concat([pairs["x"], pairs["y"], shared["unit"]]))
        found.append(_outcomes(at_sides(pairs, sides), sides, history, part))
        sides = sides.filter(among("unit", shared["unit"]))
    limits = search.limits_met(history.units)
    return Findings(**vars(outcomes.merged(found)), shared=sides, limits=limits, billed=billed)


def judged(
    pairs: pl.DataFrame, sides: pl.DataFrame, history: History | None, known: Part | Survey
) -> pl.DataFrame:
    facts = facts_of(pairs, sides, history, known.likeness, known.incidents)
    return judge(with_outside_facts(facts, "id_a", "id_b", known), known.without)


def _outcomes(
    pairs: pl.DataFrame, sides: pl.DataFrame, history: History | None, known: Part | Survey
) -> Outcomes:
    if pairs.is_empty():
        return NO_OUTCOMES
    return outcomes.on_candidates(judged(pairs, sides, history, known), known.without, known.new)


def combine(survey: Survey, findings: Iterable[Findings]) -> Detection:
    findings = list(findings)
    across = []
    if shared := [one.shared for one in findings if one.shared.height]:
        sides = pl.concat(shared)
        candidates = search.across_suppliers(sides, near_links(survey.likeness))
        across.append(_outcomes(candidates, sides, None, survey))
    if billed := [one.billed for one in findings if one.billed.height]:
        sides = pl.concat(billed)
        at = sides.with_columns(unit=pl.int_range(pl.len(), dtype=pl.UInt32))
        across.append(_outcomes(papers.of_one_bill(at, same_supplier=False), sides, None, survey))
    found = outcomes.merged([*findings, *across, NO_OUTCOMES])
    if survey.bank_pairs is not None:
        found = replace(found, pairs=pl.concat([found.pairs, survey.bank_pairs]))
    cases = pl.concat(
        [NO_CASES if survey.habits is None else survey.habits, *(one.habits for one in findings)]
    )
    pairs = (
        exposure.settled(
            with_patterns(
                exposure.without_surplus(found.pairs),
                habits_in(cases, survey.supplier_count),
                survey.expected,
            )
        )
        if found.pairs.height
        else PAIR_SCHEMA.to_frame()
    )
    limits = sum((Counter(one.limits) for one in findings), Counter[str]())
    limit_notes = [note.format(limits[name]) for name, note in search.LIMIT_NOTES.items() if limits[name]]
    return Detection(
        pairs=with_outside_facts(pairs.select(*PAIR_SCHEMA), "a", "b", survey),
        set_aside=found.set_aside,
        set_aside_counts=found.set_aside_counts,
        self_corrected=found.self_corrected,
        suppliers=survey.suppliers,
        look_alikes=survey.look_alikes,
        notes=survey.notes + limit_notes,
    )
