"""What the cells of a status or transaction type column mean."""

from collections.abc import Callable

import polars as pl

from ledger.frame import CLEARED, VOID
from ledger.reading.vocabulary import listed, plain_words, squashed

_KINDS = {
    spelling: kind
    for kind in ("invoice", "settlement", "credit_note", "debit", "credit")
    for spelling in listed("values", kind)
}
_VOID, _CLEARED, _NO = (listed("values", name) for name in ("void", "cleared", "no"))


def entry_kind(text: str) -> str | None:
    return _KINDS.get(squashed(text))


def status_of(text: str, header_words: frozenset[str]) -> str | None:
    """Under a header such as "Void" or "Void date", anything but a no is a yes."""
    word, first = squashed(text), next(iter(plain_words(text)), "")
    if word in _VOID or (len(first) > 1 and first in _VOID):
        return VOID
    if word in _CLEARED:
        return CLEARED
    if word in _NO or first in ("not", "un") or (not word.strip("0") and text != "*"):
        return None
    if "status" in header_words:
        return None
    return VOID if "void" in header_words else CLEARED if "cleared" in header_words else None


def translated(texts: pl.Series, meaning: Callable[[str], str | None]) -> pl.Series:
    """Apply a function once to each distinct value of a column."""
    distinct = texts.drop_nulls().unique()
    meanings = pl.Series([meaning(text) for text in distinct], dtype=pl.String)
    return texts.replace_strict(distinct, meanings, default=None, return_dtype=pl.String)
