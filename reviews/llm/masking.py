"""Hides contact details and card or account numbers before text leaves the machine."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable

_GAP = r"[ .\-–/]"
_EMAIL = re.compile(r"[\w.%+'-]{1,64} ?@ ?[\w-]+(?:\.[\w-]+)+")
_IBAN = re.compile(
    r"\b[A-Z]{2}\d{2}(?: ?[A-Z0-9]{4})(?: ?(?=[A-Z]{0,3}\d)[A-Z0-9]{4}){1,6}(?: ?\d{1,3})?\b", re.I
)
_CARD = re.compile(rf"(?<!\d)(?:\d{{4}}(?:{_GAP}\d{{4,6}}){{2}}(?:{_GAP}\d{{3,4}})?|\d{{13,19}})(?!\d)")
_LABELLED = re.compile(
    r"\b(?:a/c|acc(?:oun)?t?|sort(?: ?code)?|routing|aba|bsb|iban|card(?: ending)?(?: in)?)"
    rf"\W{{0,3}}(?:(?:no|num|number)\W{{0,3}})?(?P<secret>[x*]*\d(?:{_GAP}?[\dx*]){{3,}})",
    re.I,
)
_PHONE = re.compile(
    rf"(?<![\w-])(?:\+\d(?:[ .()-]{{0,2}}\d){{6,14}}|\(\d{{2,5}}\) ?\d(?:{_GAP}?\d){{5,8}}"
    rf"|(?:1{_GAP})?\d{{3}}{_GAP}\d{{3}}{_GAP}\d{{4}}"
    r"|0\d{1,4}(?: \d{2,6}){1,4}(?<=[\d ]{11}))(?![\d-])"
)
_LONG_NUMBER = re.compile(
    r"(?<![\d.,/-])(?:(?:19|20)\d\d[-/.][01]?\d[-/.][0-3]?\d|[0-3]?\d[-/.][0-3]?\d[-/.](?:19|20)\d\d"
    r"|[0-3]?\d/[0-3]?\d/\d\d|20\d\d[-/]20\d\d|\d{1,7}\.\d\d)(?![-/.]?\d)"  # a date, years or an amount
    rf"|(?P<secret>\d(?:{_GAP}?\d){{6,}})"
)


class Masker:
    """One value always gets one token, so that the model can still see that two are equal."""

    def __init__(self) -> None:
        self.counts: Counter[str] = Counter()
        self._tokens: dict[str, str] = {}

    def identifier(self, text: str) -> str:
        """For a reference or code, whose digits are the point: only what is plainly something else goes."""
        return self._mask(text, checked=True)

    def free_text(self, text: str) -> str:
        return self._replace(_LONG_NUMBER, "number", self._mask(text, checked=False))

    def _mask(self, text: str, *, checked: bool) -> str:
        text = _visible(text)
        text = self._replace(_EMAIL, "email", text)
        text = self._replace(_IBAN, "account", text, _is_iban if checked else bool)
        text = self._replace(_CARD, "card", text, _is_card if checked else bool)
        text = self._replace(_LABELLED, "account", text)
        return self._replace(_PHONE, "phone", text)

    def _replace(
        self, pattern: re.Pattern[str], kind: str, text: str, real: Callable[[str], bool] = bool
    ) -> str:
        def hide(match: re.Match[str]) -> str:
            secret = match.groupdict().get("secret", match[0])
            if secret is None or not real(value := re.sub(r"[^\w@]", "", secret.upper())):
                return match[0]
            self.counts[kind] += 1
            return match[0].removesuffix(secret) + self._tokens.setdefault(
                value, f"[{kind} {len(self._tokens) + 1}]"
            )

        return pattern.sub(hide, text)


def _visible(text: str) -> str:
    """Invisible characters could split a number, or carry words that the admin's preview would not show."""
    spaced = " ".join(unicodedata.normalize("NFKC", text).split())
    return "".join(filter(str.isprintable, spaced))


def _is_card(digits: str) -> bool:
    doubled = (sum(divmod(int(digit) * (1 + place % 2), 10)) for place, digit in enumerate(reversed(digits)))
    return sum(doubled) % 10 == 0


def _is_iban(text: str) -> bool:
    return text.isascii() and int("".join(str(int(sign, 36)) for sign in text[4:] + text[:4])) % 97 == 1
