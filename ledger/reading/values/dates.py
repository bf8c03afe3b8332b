"""Dates. A register has few distinct ones, so each is parsed once, in plain Python."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from datetime import date, timedelta
from functools import lru_cache

import polars as pl

from ledger.reading.vocabulary import DATA, plain_words

ORDERS = ("dmy", "mdy")
YEARS = range(1900, 2101)
SERIAL_EPOCH = date(1899, 12, 30)
SERIALS = range(25_569, 73_051)  # 1970 to 2099
MANY_VALUES = 5_000

_CLOCK = r"\d{1,2}:\d\d(?::\d\d(?:[.,:]\d+)?)?\s*(?:[ap]\.?m\.?)?"
_TIME = rf"(?i)[T\s,:]+{_CLOCK}\s*(?:[A-Z]{{1,4}}|[-+]\d\d(?::?\d\d)?)?\s*$"
_NUMERIC = re.compile(r"(\d{1,4}) ?[-/. 年] ?(\d{1,2}) ?[-/. 月] ?(\d{1,4})[.日]?")
_NO_DATE = re.compile(r"[-0./ ]*|(?i:n/?a|null|none|nat)|1900-01-0[01]|1899-12-3[01]|9999-12-31|31.12.9999")


def _months() -> dict[str, int]:
    found: dict[str, set[int]] = {}
    for month, names in enumerate(DATA["dates"]["months"], 1):
        for name in names.split():
            for size in range(3, len(name) + 1):
                found.setdefault(name[:size], set()).add(month)
    return {start: min(months) for start, months in found.items() if len(months) == 1}


_MONTHS = _months()


@lru_cache(maxsize=32_768)
def parse_date(text: str, order: str) -> date | None:
    """Read a date. `order` (dmy, mdy or ymd) matters only where the text leaves it open."""
    if len(text) > 60:
        return None
    text = re.sub(_TIME, "", unicodedata.normalize("NFKC", text)).strip().removeprefix("'")
    if match := _NUMERIC.fullmatch(text):
        return _in_order(match.groups(), "ymd" if len(match[1]) > 2 else order)
    if match := re.fullmatch(r"(\d{7,8}|\d\d(?:[,. ]\d{3}){2})(?:\d{6}|\.0)?", text):
        digits = re.sub(r"\D", "", match[1]).zfill(8)
        year_first = _date(digits[:4], digits[4:6], digits[6:])
        return year_first or _in_order((digits[:2], digits[2:4], digits[4:]), order)
    if match := re.fullmatch(r"(\d\d)[, ]?(\d{3})(?:[.,]\d+)?", text):
        serial = int(match[1] + match[2])
        return SERIAL_EPOCH + timedelta(serial) if serial in SERIALS else None
    return _with_month_name(text)


def any_date(text: str) -> date | None:
    return parse_date(text, "dmy") or parse_date(text, "mdy")


def is_plainly_date(text: str) -> bool:
    """Whether a text is a date that could not be taken for a number."""
    return not re.fullmatch(r"\d+(?:[.,]\d+)?", text) and any_date(text) is not None


def means_no_date(text: str) -> bool:
    return bool(_NO_DATE.fullmatch(text.strip()))


def _in_order(parts: tuple[str, ...], order: str) -> date | None:
    return _date(*(parts[order.index(letter)] for letter in "ymd"))


def _date(year: str, month: str | int, day: str) -> date | None:
    if len(year) not in (2, 4):
        return None
    number = int(year) if len(year) == 4 else int(year) + (2000 if int(year) < 70 else 1900)
    try:
        return date(number, int(month), int(day)) if number in YEARS else None
    except ValueError:
        return None


def _with_month_name(text: str) -> date | None:
    tokens = re.findall(r"[0-9]+|[a-z]+", " ".join(plain_words(text)))
    numbers = [token for token in tokens if token.isdigit()]
    months = [_MONTHS[token] for token in tokens if token in _MONTHS]
    if len(numbers) != 2 or not months or len(tokens) > 7:
        return None
    day, year = numbers[::-1] if len(numbers[0]) == 4 else numbers
    # The last name wins, because a weekday comes first and "mar" is also Tuesday.
    return _date(year, months[-1], day) if len(day) <= 2 else None


class DateColumn:
    """A column's distinct values, and what they show about the order of day and month."""

    def __init__(self, texts: pl.Series) -> None:
        distinct = texts.unique()
        if len(distinct) > MANY_VALUES:
            texts = texts.str.replace(_TIME, "")
            distinct = texts.unique()
        self.texts = texts
        self.values: list[str] = sorted(distinct.drop_nulls())
        self.votes: Counter[str] = Counter()
        self.open_values: list[str] = []  # those that read differently in the two orders
        for text in self.values:
            day_first, month_first = (parse_date(text, order) for order in ORDERS)
            if day_first and month_first and day_first != month_first:
                self.open_values.append(text)
            elif day_first != month_first:
                self.votes["dmy" if day_first else "mdy"] += 1

    def span(self, order: str) -> int:
        """The days from first to last, if read in this order."""
        dates = [found for text in self.values if (found := parse_date(text, order))]
        return (max(dates) - min(dates)).days if dates else 0

    def seems_year_first(self) -> bool:
        """25-03-14, 25-03-28: a register covers a month or a year, not one day of many years."""
        if len(self.values) < 2 or not _all_match(r"\d\d[-/.]\d\d[-/.]\d\d", self.values):
            return False
        fits = all(parse_date(text, "ymd") for text in self.values)
        return fits and self.span("ymd") < 800 and self.span("dmy") > 3_650

    def is_dotted(self) -> bool:
        """Nobody who writes dates with points puts the month first."""
        return _all_match(r"\s*\d\d?\.\s?\d\d?\..*", self.open_values)

    def read(self, order: str) -> pl.Series:
        dates = pl.Series([parse_date(text, order) or any_date(text) for text in self.values], dtype=pl.Date)
        if not self.values:
            return self.texts.cast(pl.Date)
        return dates.gather(self.texts.cast(pl.Enum(self.values)).to_physical())


def _all_match(pattern: str, texts: Iterable[str]) -> bool:
    return all(re.fullmatch(pattern, text) for text in texts)
