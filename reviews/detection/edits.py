"""How one reference could have become another."""

import re
from collections.abc import Iterator
from datetime import date, timedelta
from functools import cache
from typing import NamedTuple

from rapidfuzz.distance import OSA, Postfix, Prefix

# Letters that a scanner or a typist takes for digits.
LOOK_ALIKES = dict(zip("OQDILZSGB", "000112568", strict=True))

# Kind -> how a sentence says it, after "X and Y".
WORDING = {
    "zeros": "differ by leading zeros",
    "prefix": "differ only in the letters in front",
    "suffix": "differ only by what was added at the end",
    "letters": "have the same digits among different letters",
    "look_alike": "differ only in characters that look alike",
    "number_added": "differ only by an added number",
    "cut_short": "are one reference, once cut short",
    "reordered": "have the same parts in another order",
    "transposed": "differ by two swapped characters",
    "doubled": "differ by a doubled character",
    "dropped": "differ by a dropped character",
    "changed": "differ in one character",
    "two_slips": "differ by two small slips",
    "next_number": "are neighbouring numbers",
    "serial": "differ only in a final letter or running number",
    "dates": "are different dates",
    "unrelated": "are unrelated",
}
# Slips that leave a reference looking like any other of its series, so that chance can mimic them.
WITHIN_SERIES = ["transposed", "doubled", "dropped", "changed", "two_slips", "reordered"]
NOT_SLIPS = ["next_number", "serial", "dates", "unrelated"]

_AS_DIGITS = str.maketrans(LOOK_ALIKES)
_TOKENS = re.compile(r"\d+|[^\W\d_]+")
_OUTER = re.compile(r"^[\D0]+|\D+$")
_LETTERS = re.compile(r"\D+")
_DAYS_BEFORE, _DAYS_AFTER = 60, 10
_EPOCH = date(1970, 1, 1)


class Reference(NamedTuple):
    folded: str
    written: str
    day: int | None = None  # the invoice's date or else the payment's, in days since 1970


class Edit(NamedTuple):
    kind: str
    head: int  # characters in common at the start
    tail: int  # and at the end


def edit_between(one: Reference, other: Reference) -> Edit:
    """Name the difference between two references that are not equal once folded."""
    short, long = (
        (one, other) if (len(one.folded), one.folded) < (len(other.folded), other.folded) else (other, one)
    )
    head = Prefix.similarity(short.folded, long.folded)
    tail = Postfix.similarity(short.folded[head:], long.folded[head:])
    kind = _addition(short, long, head + tail) or _replacement(short, long, head, tail) or _slips(short, long)
    if (
        (kind in WITHIN_SERIES or kind == "next_number")
        and _holds_own_date(short, head)
        and _holds_own_date(long, head)
    ):
        kind = "dates"
    return Edit(kind, head, tail)


def _tokens(reference: Reference) -> list[str]:
    return [token.lstrip("0") for token in _TOKENS.findall(reference.written.upper())]


def _addition(short: Reference, long: Reference, kept: int) -> str | None:
    """The longer reference is the shorter with something put in at one place."""
    less, more = short.folded, long.folded
    if kept < len(less):
        return None
    if more.lstrip("0") == less.lstrip("0") or _tokens(short) == _tokens(long):
        return "zeros"
    added = len(more) - len(less)
    has_digits = not less.isalpha()
    if more.endswith(less) and more[:added].rstrip("0").isalpha() and has_digits:
        return "prefix"
    if more.startswith(less) and more[len(less)].isalpha():
        return "suffix" if added <= 12 else "cut_short"
    parts, all_parts = _tokens(short), _tokens(long)
    if parts in (all_parts[: len(parts)], all_parts[-len(parts) :]):
        return "number_added"
    if has_digits and _LETTERS.sub("", less) == _LETTERS.sub("", more):
        return "prefix" if _OUTER.sub("", less) == _OUTER.sub("", more) else "letters"
    if added == 1:
        at = Prefix.similarity(less, more)
        return "doubled" if at and more[at] == more[at - 1] else "dropped"
    if len(less) >= 5 and (more.startswith(less) or more.endswith(less)):
        return "cut_short"
    return "zeros" if less.replace("0", "") == more.replace("0", "") and not more.startswith(less) else None


def _replacement(short: Reference, long: Reference, head: int, tail: int) -> str | None:
    """The references are equally long, and differ in a few characters."""
    one, other = short.folded, long.folded
    if len(one) != len(other):
        return None
    changes = [(x, y) for x, y in zip(one, other, strict=True) if x != y]
    if one.translate(_AS_DIGITS) == other.translate(_AS_DIGITS) and not any(
        _both_letters(*c) for c in changes
    ):
        return "look_alike"
    width = len(one) - head - tail
    if len(changes) == 2 and changes[0] == changes[1][::-1]:
        return "transposed" if width == 2 else "two_slips"
    if _is_running_number(short, long) or (width == 1 and not tail and not one[-1].isdigit()):
        return "serial"
    if width == 1 and _both_letters(*changes[0]):
        return "letters"
    if head >= len(one.rstrip("ABCDEFGHIJKLMNOPQRSTUVWXYZ")) - 2 and one[head].isdigit():
        return "next_number"
    return "changed" if width == 1 else None


def _both_letters(x: str, y: str) -> bool:
    return x.isalpha() and y.isalpha() and {x, y} not in ({"I", "L"}, {"O", "Q"})


def _is_running_number(one: Reference, other: Reference) -> bool:
    """CT-8409-01 and CT-8409-02."""
    (*stem, last), (*other_stem, other_last) = _tokens(one) or [""], _tokens(other) or [""]
    return stem == other_stem and any(map(str.isdigit, stem)) and max(len(last), len(other_last)) <= 2


def _slips(short: Reference, long: Reference) -> str:
    """Changes in more than one place."""
    parts, other_parts = _tokens(short), _tokens(long)
    if parts == other_parts:
        return "zeros"
    if sorted(parts) == sorted(other_parts):
        return "reordered"
    one, other = _OUTER.sub("", short.folded), _OUTER.sub("", long.folded)
    if min(len(one), len(other)) < 3:
        return "unrelated"
    if one == other:
        ends = short.folded.rpartition(one)[2], long.folded.rpartition(one)[2]
        return "prefix" if ends[0] == ends[1] else "letters"
    if (one, other) != (short.folded, long.folded) and min(len(one), len(other)) >= 5:
        one, other = one.translate(_AS_DIGITS), other.translate(_AS_DIGITS)
        if OSA.distance(one, other) <= 1 and (len(one) != len(other) or sorted(one) == sorted(other)):
            return "two_slips"
    return "unrelated"


def _holds_own_date(reference: Reference, at: int) -> bool:
    """Whether the characters around a position spell a date close to the invoice's own."""
    if reference.day is None:
        return False
    text = reference.folded
    spellings = _date_spellings((_EPOCH + timedelta(reference.day)).year)
    pieces = (text[start : start + size] for size in (6, 8) for start in range(max(0, at - size + 1), at + 1))
    return any(
        -_DAYS_AFTER <= reference.day - day <= _DAYS_BEFORE
        for piece in (text, *pieces)
        for day in spellings.get(piece, ())
    )


@cache
def _date_spellings(year: int) -> dict[str, list[int]]:
    """Every way to write in digits the days in and around a year."""
    spellings: dict[str, list[int]] = {}
    first = (date(year, 1, 1) - _EPOCH).days
    last = (date.max - _EPOCH).days
    for day in range(
        max(first - _DAYS_BEFORE, (date.min - _EPOCH).days), min(first + 366 + _DAYS_AFTER, last)
    ):
        for spelling in set(_spell(_EPOCH + timedelta(day))):
            spellings.setdefault(spelling, []).append(day)
    return spellings


def _spell(day: date) -> Iterator[str]:
    for year in (str(day.year), str(day.year)[2:]):
        yield f"{year}{day.month:02}{day.day:02}"
        for first, second in ((day.month, day.day), (day.day, day.month)):
            yield from (f"{first:02}{second:02}{year}", f"{first}{second:02}{year}", f"{first}{second}{year}")
