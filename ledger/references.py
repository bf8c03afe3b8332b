"""Invoice references in the form in which they are compared."""

import unicodedata

import polars as pl

LETTERS = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"

# What people and systems write when there is no reference, as it looks once folded.
_PLACEHOLDER = (
    r"^(?:0+|9{5,}|X+|NA|NAN|NIL|NULL|NONE|BLANK|MISSING|UNKNOWN|TB[ACD]|MISC|VARIOUS|MULTIPLE|VALUE"
    r"|(?:NO)?(?:INV|INVOICE|REF|REFERENCE)(?:NO|NUM|NUMBER)?|NOT(?:APPLICABLE|AVAILABLE|PROVIDED|KNOWN)"
    r"|SEEATTACHED|S[NR]|NVT|OHNE|KEINE?|SANS|(?:REDACT|WITHHELD|CONFIDENTIAL)[A-Z]*|[A-Z]*REDACTED)$"
)
_ROUNDED_BY_A_SPREADSHEET = r"^\d(?:[.,]\d+[eE]\+?|[eE]\+)\d+$"


def folded(references: pl.Expr) -> pl.Expr:
    """Upper-case letters and digits of any script, after NFKC; null where none are left."""
    return _letters_and_digits(references.str.normalize("NFKC"))


def _letters_and_digits(texts: pl.Expr) -> pl.Expr:
    return texts.str.to_uppercase().str.replace_all(r"[^\p{L}\p{N}]+", "").replace("", None)


def fold(reference: str) -> str:
    """The same for one reference; empty where nothing is left."""
    if reference.isascii() and reference.isalnum():
        return reference.upper()
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", reference).upper()))


def usable(references: pl.Series) -> pl.Series:
    """Folded references, with null for placeholders and for numbers that a spreadsheet rounded."""
    # Most references need no folding, and finding the rest is cheaper than folding them all.
    untidy = references.str.contains("[^A-Z0-9]").arg_true()
    texts = references.gather(untidy)
    written = pl.lit(texts)
    is_ascii = texts.str.len_bytes().equals(texts.str.len_chars())
    bare = _letters_and_digits(written) if is_ascii else folded(written)
    tidied = pl.select(pl.when(~written.str.contains(_ROUNDED_BY_A_SPREADSHEET)).then(bare))
    tidy = references.clone().scatter(untidy, tidied.to_series())
    return tidy.scatter(tidy.str.contains(_PLACEHOLDER).arg_true(), None)


def shape(folded: pl.Expr) -> pl.Expr:
    """One number for a reference's length, and for how many letters it starts and ends with."""
    texts = (folded, folded.str.strip_chars_start(LETTERS), folded.str.strip_chars_end(LETTERS))
    whole, behind, before = (text.str.len_bytes().clip(0, 1023) for text in texts)
    return (whole * 1024 + behind) * 1024 + before


def core(folded: pl.Expr) -> pl.Expr:
    """A folded reference without its outer letters and leading zeros: CM0048213A becomes 48213."""
    stripped = folded.str.strip_chars_start(LETTERS + "0").str.strip_chars_end(LETTERS)
    return pl.when(stripped != "").then(stripped)
