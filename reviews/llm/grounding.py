"""Whether a model's sentence says only what its payments say."""

import calendar
import re
from collections.abc import Mapping, Sequence
from datetime import date
from decimal import Decimal
from itertools import combinations
from typing import Any

from ledger.money import to_decimal
from ledger.references import fold
from reviews.llm.prompt import TEXT_FIELDS

_LONGEST = 400
_MONTHS = {
    name: number
    for names in (calendar.month_name, calendar.month_abbr)
    for number, name in enumerate(names)
    if name
}
_DAY = r"\d{1,2}(?=(?:st|nd|rd|th)?\b)"
_WRITTEN_DATE = re.compile(
    rf"(?:\b(?P<before>{_DAY})\w* (?:of )?)?\b(?P<month>{'|'.join(_MONTHS)})\b"
    rf"(?: (?P<after>{_DAY})\w*)?(?:,? (?P<year>\d{{4}})\b)?"
)
_NUMERIC_DATE = re.compile(r"(\d{1,4})[-/.](\d{1,2})[-/.](\d{1,4})")
_GAP = re.compile(r"\b(\d{1,4})[ -]days?\b")
_AMOUNT = re.compile(r"\d[\d,]*(?:\.\d+)?")
_PRICED = re.compile(rf"[$£€¥₹] ?({_AMOUNT.pattern})")
_TOKEN = re.compile(r"\w(?:[\w,./#-]*\w)?")
_QUOTED = re.compile(r"[\"“]([^\"”]+)[\"”]|(?<!\w)['‘]([^'’]+)['’](?!\w)")
# An amount in words cannot be checked, and a link has no business here.
_UNCHECKABLE = re.compile(
    r"\b(?:hundred|thousand|million|dollars?|pounds?|euros?|cents?|pence)\b|://|www\.|@|\w\.[a-z]{2}", re.I
)


def is_grounded(sentence: str, payments: Sequence[Mapping[str, Any]]) -> bool:
    """Every amount, date and reference in it occurs in the payments. What cannot be checked fails."""
    if not sentence.strip() or len(sentence) > _LONGEST or not sentence.isprintable():
        return False
    facts = _Facts(payments)
    if not all(facts.has_text(double or single) for double, single in _QUOTED.findall(sentence)):
        return False
    if not all(map(facts.has_amount, _PRICED.findall(sentence))):
        return False
    for text in sorted(facts.texts, key=len, reverse=True):
        sentence = re.sub(rf"(?<![\w,./-]){re.escape(text)}(?![,./-]?\w)", "_", sentence, flags=re.I)
    sentence = _WRITTEN_DATE.sub(lambda match: "_" if facts.has_written_date(match) else "0?0", sentence)
    sentence = _GAP.sub(lambda match: "_" if int(match[1]) in facts.gaps else "0?0", sentence)
    if "0?0" in sentence or _UNCHECKABLE.search(sentence):
        return False
    return all(facts.has(token) for token in _TOKEN.findall(sentence) if _is_a_claim(token))


def _is_a_claim(token: str) -> bool:
    return any(map(str.isnumeric, token)) or (token.isupper() and len(token) > 2)


class _Facts:
    def __init__(self, payments: Sequence[Mapping[str, Any]]) -> None:
        self.texts = {row[name] for row in payments for name in (*TEXT_FIELDS, "currency") if row[name]}
        self._words = {
            fold(part) for text in self.texts for part in (text, *text.split(), *re.findall(r"\w+", text))
        }
        self._amounts = {abs(to_decimal(row["amount"], row["currency"])) for row in payments}
        self._dates: set[date] = {
            row[name] for row in payments for name in ("paid_on", "invoice_date") if row[name]
        }
        self.gaps = {abs((a - b).days) for a, b in combinations(self._dates, 2)}

    def has_text(self, text: str) -> bool:
        return all(map(self.has, _TOKEN.findall(text)))

    def has_amount(self, text: str) -> bool:
        return Decimal(text.replace(",", "")) in self._amounts

    def has(self, token: str) -> bool:
        if _AMOUNT.fullmatch(token):
            # 66.41 is an amount, and is not vouched for by the reference 6641.
            return self.has_amount(token) or (token.isdigit() and token in self._words)
        if numeric := _NUMERIC_DATE.fullmatch(token):
            parts = tuple(map(int, numeric.groups()))
            return any(parts in _orders(day) for day in self._dates)
        return fold(token) in self._words

    def has_written_date(self, match: re.Match[str]) -> bool:
        days = {int(day) for day in (match["before"], match["after"]) if day}
        return any(
            known.month == _MONTHS[match["month"]]
            and days <= {known.day}
            and int(match["year"] or known.year) == known.year
            for known in self._dates
        )


def _orders(day: date) -> list[tuple[int, int, int]]:
    ends = [
        (a, b, year)
        for a, b in ((day.day, day.month), (day.month, day.day))
        for year in (day.year, day.year % 100)
    ]
    return [(day.year, day.month, day.day), *ends]
