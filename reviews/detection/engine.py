"""A run: survey the ledger, judge its suppliers in independent parts, and combine what they found."""

from collections import Counter
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from itertools import islice

import polars as pl

from ledger.errors import InputError
from ledger.frame import conform
from reviews.detection import candidates, exposure
from reviews.detection.catalogue import EVIDENCE, REASONS, VETOES
from reviews.detection.credits import net_of_credits
from reviews.detection.facts import facts_of
from reviews.detection.habits import IS_FIRST, with_habits
from reviews.detection.invoices import as_units, look_alike_rows, with_invoices
from reviews.detection.keys import among
from reviews.detection.parcels import Parcel
from reviews.detection.results import PAIR_SCHEMA, Detection, Options
from reviews.detection.sides import Books, sides_of
from reviews.detection.splits import find_splits
from reviews.detection.statements import find_statements
from reviews.detection.survey import Survey, near_links, survey_ledger
from reviews.detection.verdicts import Verdicts, judge, merged, screen, screened_out

ROWS_PER_PART = 400_000
_THREADS = 2


@dataclass(frozen=True)
class Part(Parcel):
    """The whole history of some suppliers, with what they need of the survey."""

    lines: pl.DataFrame
    likeness: pl.DataFrame
    incidents: pl.DataFrame
    without: list[str]


@dataclass(frozen=True)
class Findings(Verdicts):
    shared: pl.DataFrame  # sides that may match another supplier's, for `combine` to compare
    limits: dict[str, int]


def detect(ledger: pl.DataFrame, options: Options = Options()) -> Detection:
    survey, parts = split(ledger, options, part_count(ledger.height))
    # While one thread is in Python, another can be in Polars. More would only hold more parts in memory.
    with ThreadPoolExecutor(_THREADS) as threads:
        findings = [found for batch in _batches(parts) for found in threads.map(detect_part, batch)]
    return combine(survey, findings)


def _batches(parts: Iterator[Part]) -> Iterator[list[Part]]:
    while batch := list(islice(parts, _THREADS)):
        yield batch


def part_count(rows: int) -> int:
    return max(1, -(-rows // ROWS_PER_PART))


def split(ledger: pl.DataFrame, options: Options, count: int) -> tuple[Survey, Iterator[Part]]:
    """Parts are made one at a time, so that only one need be held at once."""
    survey, lines = surveyed(ledger, options)
    parts = (
        lines.filter(pl.col("supplier") % count == number) if count > 1 else lines for number in range(count)
    )
    return survey, (as_part(part, survey) for part in parts)


def surveyed(ledger: pl.DataFrame, options: Options) -> tuple[Survey, pl.DataFrame]:
    known = sorted({*REASONS, *VETOES, *EVIDENCE})
    if unknown := sorted(options.without.difference(known)):
        raise InputError(f"There is no rule called “{unknown[0]}”. Choose from: {', '.join(known)}.")
    return survey_ledger(ledger, options)


def as_part(lines: pl.DataFrame, survey: Survey) -> Part:
    return Part(lines, survey.likeness, survey.incidents, survey.without)


def open_books(part: Part) -> Books:
    lines = with_invoices(part.lines, part.without)
    units = with_habits(net_of_credits(as_units(lines), part.without))
    splits = find_splits(units)
    return Books(lines, units, pl.concat([splits, find_statements(units, splits)]))


def detect_part(part: Part) -> Findings:
    books = open_books(part)
    pairs = candidates.within_suppliers(books.units, books.sums)
    shared_invoices = books.lines.select("invoice", "shared").filter("shared")["invoice"]
    shared = books.units.select("unit", "first", "invoice").filter(
        IS_FIRST, among("invoice", shared_invoices)
    )["unit"]
    sides = sides_of(books, pl.concat([pairs["x"], pairs["y"], shared]))
    verdicts = judge(
        facts_of(at_sides(pairs, sides), sides, books, part.likeness, part.incidents), part.without
    )
    set_aside, counts = screened_out(screen(look_alike_rows(books.lines), books.lines, part.without))
    return Findings(
        pairs=verdicts.pairs,
        set_aside=pl.concat([verdicts.set_aside, set_aside]),
        set_aside_counts=verdicts.set_aside_counts | counts,
        self_corrected=verdicts.self_corrected,
        shared=sides.filter(among("unit", shared)),
        limits=candidates.limits_met(books.units),
    )


def at_sides(pairs: pl.DataFrame, sides: pl.DataFrame) -> pl.DataFrame:
    """Turn unit numbers into positions among the sides."""
    return pairs.with_columns(sides["unit"].search_sorted(pairs[side]).alias(side) for side in "xy")


def combine(survey: Survey, findings: Iterable[Findings]) -> Detection:
    findings = list(findings)
    sides = pl.concat(found.shared for found in findings)
    verdicts: list[Verdicts] = [*findings]
    if not sides.is_empty():
        pairs = candidates.across_suppliers(sides, near_links(survey.likeness))
        verdicts.append(
            judge(facts_of(pairs, sides, None, survey.likeness, survey.incidents), survey.without)
        )
    found = merged(verdicts)
    limits = sum((Counter(one.limits) for one in findings), Counter[str]())
    return Detection(
        pairs=conform(exposure.settled(exposure.without_surplus(found.pairs)), PAIR_SCHEMA),
        set_aside=found.set_aside,
        set_aside_counts=found.set_aside_counts,
        self_corrected=found.self_corrected,
        suppliers=survey.suppliers,
        look_alikes=survey.look_alikes,
        notes=survey.notes
        + [note.format(limits[name]) for name, note in candidates.LIMIT_NOTES.items() if limits[name]],
    )


def detect_touching(
    ledger: pl.DataFrame, ids: Iterable[int] | pl.Series, options: Options = Options()
) -> Detection:
    """The pairs of a full run that have one of these rows on either side.

    Only the history of their suppliers is judged, and of any other that shares a reference with one of them.
    """
    wanted = pl.Series(ids if isinstance(ids, pl.Series) else list(ids), dtype=pl.Int64)
    survey, lines = surveyed(ledger, options)
    touched = lines.filter(among("id", wanted))
    shared = touched.filter("shared")
    others = lines.select("supplier", "shared", "ref_hash", "amount").filter(
        "shared", among("ref_hash", shared["ref_hash"]) | among("amount", shared["amount"])
    )
    lines = lines.filter(among("supplier", pl.concat([touched["supplier"], others["supplier"]])))
    found = combine(survey, [detect_part(as_part(lines, survey))])
    set_aside = _touching(found.set_aside, wanted)
    return replace(
        found,
        pairs=_touching(found.pairs, wanted),
        set_aside=set_aside,
        set_aside_counts=dict(sorted(set_aside["veto"].value_counts().iter_rows())),
        self_corrected=_touching(found.self_corrected, wanted),
    )


def _touching(pairs: pl.DataFrame, ids: pl.Series) -> pl.DataFrame:
    lines = pl.col("a_lines").list.concat("b_lines")
    return pairs.filter(lines.list.eval(pl.element().is_in(ids.implode())).list.any())
