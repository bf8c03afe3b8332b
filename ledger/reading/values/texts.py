"""Names and references. They stay text, less only what a program wrapped around them."""

import re
from collections.abc import Sequence

import polars as pl

CODE_FIELDS = {"document", "reference", "vendor", "cost_centre", "line_number", "purchase_order"}
_GROUPED = r"^[1-9]\d{0,2}([.,\s]\d{3})+$"
_NOTHING = ["", "-", "NULL", "null", "N/A", "n/a", "#N/A", "#REF!", "#VALUE!", "NaN", "nan"]


def clean_text(field: str, column: str, sample: Sequence[str]) -> pl.Expr:
    text = pl.col(column).str.strip_chars()
    if any(value.startswith('="') for value in sample):  # keeps a spreadsheet from dropping zeros
        text = text.str.replace(r'^="(.*)"$', "$1")
    if field in CODE_FIELDS and sample:
        if all(value.startswith("'") for value in sample):
            text = text.str.strip_prefix("'")
        numbers = [value for value in sample if re.fullmatch(r"[\d.]+", value)]
        if numbers and all(re.fullmatch(r"\d+\.0", value) for value in numbers):
            text = text.str.replace(r"^(\d+)\.0$", "$1")
        numbers = [value for value in sample if re.fullmatch(r"[\d.,\s]{4,}", value)]
        if (
            field in ("vendor", "document")
            and numbers
            and all(re.fullmatch(_GROUPED, value) for value in numbers)
        ):
            text = pl.when(text.str.contains(_GROUPED)).then(text.str.replace_all(r"\D", "")).otherwise(text)
    return text


def or_null(field: str) -> pl.Expr:
    """A cleaned column, with null for each way of writing nothing."""
    text = pl.col(field)
    return pl.when(text != "" if field == "payee" else ~text.is_in(_NOTHING)).then(text).alias(field)


def tidy_names(names: pl.Series) -> pl.Series:
    """One spelling for a name, however its accents and spaces were stored."""
    if not names.str.contains(r"[^ -~]").any():
        return names
    plain = names.str.replace_all(r"\x1b\[[0-9;]*m", "").str.replace_all(r"[\p{Cc}\u00a0\u202f]+", " ")
    return plain.str.normalize("NFC").str.strip_chars().replace("", None)
