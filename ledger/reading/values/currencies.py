"""Currencies as files write them: a code, a sign or a name."""

import re

from ledger.money import CURRENCIES

_SIGNS = {
    "£": "GBP", "€": "EUR", "₹": "INR", "₩": "KRW", "₪": "ILS", "₺": "TRY", "₽": "RUB", "₦": "NGN",
    "₱": "PHP", "₫": "VND", "฿": "THB", "₴": "UAH", "円": "JPY", "元": "CNY", "US$": "USD", "$US": "USD",
    "U$S": "USD", "C$": "CAD", "CA$": "CAD", "A$": "AUD", "AU$": "AUD", "NZ$": "NZD", "HK$": "HKD",
    "S$": "SGD", "MX$": "MXN", "R$": "BRL", "ZŁ": "PLN", "KČ": "CZK", "FT": "HUF", "SFR": "CHF",
    "KD": "KWD", "RM": "MYR", "RP": "IDR", "R": "ZAR", "RMB": "CNY", "STG": "GBP", "EURO": "EUR",
    "EUROS": "EUR", "STERLING": "GBP", "POUNDS": "GBP", "POUNDSTERLING": "GBP", "BRITISHPOUND": "GBP",
    "USDOLLAR": "USD", "USDOLLARS": "USD", "YEN": "JPY", "CANADIANDOLLAR": "CAD", "AUSTRALIANDOLLAR": "AUD",
    "SWISSFRANC": "CHF", "JAPANESEYEN": "JPY",
}  # fmt: skip
# Signs that several currencies use. The first is meant unless the person's default is another of them.
_SHARED_SIGNS = {
    "$": "USD CAD AUD NZD SGD HKD TWD MXN ARS CLP COP UYU DOP BSD BBD BMD BZD BND FJD GYD JMD KYD LRD NAD "
    "SBD SRD TTD XCD",
    "¥": "JPY CNY",
    "KR": "SEK NOK DKK ISK",
    "RS": "INR PKR LKR NPR MUR",
    "FR": "CHF XOF XAF XPF",
}
# Codes that are also words or common abbreviations count in a header only inside brackets.
_WORD_CODES = {
    "ALL",
    "AMD",
    "BAM",
    "BOB",
    "COP",
    "CUP",
    "DOP",
    "GEL",
    "MAD",
    "MOP",
    "PEN",
    "SOS",
    "TOP",
    "TRY",
    "VND",
}
_IN_HEADER = re.compile(
    r"(?:\b[A-Z]{1,2})?\$|[£€¥₹₩]|(?<![^\W_])(?:[A-Za-z]{3}|(?i:euros?|sterling))(?![^\W_])"
)


def currency_of(text: str, default: str | None = None) -> str | None:
    key = re.sub(r"[\s.]", "", text).upper()
    if key in _SHARED_SIGNS:
        users = _SHARED_SIGNS[key].split()
        return default if default in users else users[0]
    return key if key in CURRENCIES else _SIGNS.get(key)


def currency_in_header(header: str, default: str | None = None) -> str | None:
    """The currency in a header such as "Amount (£)". A code outranks a sign."""
    found = sorted((match[0] for match in _IN_HEADER.finditer(header) if _is_currency(match)), key=len)
    return currency_of(found[-1], default) if found else None


def without_currency(header: str) -> str:
    return _IN_HEADER.sub(lambda match: " " if _is_currency(match) else match[0], header)


def _is_currency(match: re.Match[str]) -> bool:
    if match[0].upper() in _WORD_CODES and f"({match[0]})" not in match.string:
        return False
    return currency_of(match[0]) is not None
