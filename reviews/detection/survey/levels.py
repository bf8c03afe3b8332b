"""Which registers list invoice lines, each with its own id, rather than whole invoices."""

from collections.abc import Mapping

import polars as pl
from polars import col

from reviews.detection.keys import key_of, repeated

# A register lists lines when at least so many of its invoices, and such a share of them, have several.
_LINE_LEVEL = ((2, 0.5), (4, 0.1), (20, 0.05))


def invoices_of_lines(reused: pl.DataFrame) -> pl.DataFrame:
    """By register and `place`, the `extra` rows of invoices, and how many have lines with `own_ids`."""
    invoice = pl.when(col("doc").is_not_null()).then(key_of("register", "record", "ref_hash", "day"))
    rows = repeated(
        reused.select("register", "place", "doc", "amount", "cost_centre", invoice=invoice), "invoice"
    )
    own_ids = (col("doc").n_unique() > 1) & (key_of(col("amount").abs(), "cost_centre").n_unique() > 1)
    several = rows.group_by("register", "invoice").agg(
        col("place").first(), extra=pl.len() - 1, own_ids=own_ids
    )
    return several.group_by("register", "place").agg(col("extra", "own_ids").sum())


def registers_of_lines(invoices: pl.DataFrame, referenced: pl.DataFrame) -> list[int]:
    """Both may have several rows for a register. `referenced` counts its `rows` that have a reference."""
    sums = invoices.group_by("register").agg(col("extra", "own_ids").sum())
    sums = sums.join(referenced.group_by("register").sum(), on="register")
    return sorted(
        register
        for register, extra, count, rows in sums.iter_rows()
        if any(count >= least and count >= share * (rows - extra) for least, share in _LINE_LEVEL)
    )


def lists_lines(levels: Mapping[int, bool]) -> pl.Expr:
    """Null for a register that does not plainly list lines, and that nobody has spoken for."""
    if not levels:
        return pl.lit(None, pl.Boolean)
    return col("register").replace_strict(levels, default=None, return_dtype=pl.Boolean)


def level_notes(registers: int) -> list[str]:
    if not registers:
        return []
    which = "One file lists" if registers == 1 else f"{registers} files list"
    return [
        f"{which} invoice lines, each with its own id, so rows with one supplier, reference and day were "
        "taken as one invoice."
    ]
