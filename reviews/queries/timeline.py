"""The supplier's payments and credits around a pair: a strip of many, and a table of the most telling."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

from reviews.queries.comparison import Side
from reviews.services.supplier_history import Line, around

WIDTH, MARGIN, AXIS, TALLEST = 440, 8, 38, 30
_MARKS = 80
_LEAST_NEIGHBOURS = 3


@dataclass(frozen=True)
class Entry:
    line: Line
    kind: str  # own, credit, alike or other
    note: str


@dataclass(frozen=True)
class Mark:
    x: int
    y: int
    kind: str


@dataclass(frozen=True)
class Timeline:
    entries: list[Entry]
    marks: list[Mark]
    first: date | None
    last: date | None


def timeline(sides: Sequence[Side], rows: int = 11) -> Timeline:
    a, b = (side.payment for side in sides)
    own = {line.pk: side for side in sides for line in side.lines}
    firsts = [Line(*(getattr(payment, name) for name in Line._fields)) for payment in (a, b)]
    lines = [*firsts, *(line for line in around(a, b) if line.id not in {a.pk, b.pk})]
    nearest = sorted((_entry(line, sides, own) for line in lines), key=lambda e: _distance(e.line, firsts))
    telling = [entry for entry in nearest[2:] if entry.note]
    telling.sort(key=lambda entry: entry.line.amount > 0 or not entry.note.startswith("Credit,"))
    others = [entry for entry in nearest[2:] if not entry.note]
    kept = telling[: rows - 2 - min(len(others), _LEAST_NEIGHBOURS)]
    listed = [*nearest[:2], *kept, *others][:rows]
    drawn = [entry for entry in [*nearest[:2], *telling[:_MARKS], *others[:_MARKS]] if entry.line.day]
    days = [entry.line.day for entry in drawn if entry.line.day]
    listed.sort(key=lambda entry: (entry.line.day or date.min, entry.line.id))
    return Timeline(listed, _marks(drawn, days), min(days, default=None), max(days, default=None))


def _entry(line: Line, sides: Sequence[Side], own: dict[int, Side]) -> Entry:
    if side := own.get(line.id):
        return Entry(
            line,
            "own",
            side.title if line.id == side.payment.pk else f"Line of the {side.title.split()[0].lower()}",
        )
    amounts = {
        (side.payment.currency, amount) for side in sides for amount in (side.amount, side.payment.amount)
    }
    references = {side.payment.folded_reference for side in sides} - {""}
    shared = [
        *(["reference"] if line.folded_reference in references else []),
        *(["amount"] if (line.currency, abs(line.amount)) in amounts else []),
    ]
    note = f"same {' and '.join(shared)}" if shared else ""
    if line.amount < 0:
        return Entry(line, "credit", f"Credit, {note}" if note else "Credit")
    return Entry(line, "alike" if shared else "other", note.capitalize())


def _distance(line: Line, firsts: list[Line]) -> tuple[int, int]:
    """Days, then rows, from the nearer of the pair's payments."""
    return min(
        (abs((line.day - first.day).days) if line.day and first.day else 0, abs(line.id - first.id))
        for first in firsts
    )


def _marks(entries: list[Entry], days: list[date]) -> list[Mark]:
    """The pair's own marks come last, to be drawn on top, and are two thirds of the full height."""
    if len(set(days)) < 2:
        return []
    start, span = min(days), (max(days) - min(days)).days
    scale = max(abs(entry.line.amount) for entry in entries[:2]) * 1.5 or 1
    marks = []
    for entry, day in zip(entries, days, strict=True):
        height = 3 + min(abs(entry.line.amount) / scale, 1) * TALLEST
        x = MARGIN + (day - start).days / span * (WIDTH - 2 * MARGIN)
        marks.append(Mark(round(x), round(AXIS + 8 if entry.kind == "credit" else AXIS - height), entry.kind))
    return marks[::-1]
