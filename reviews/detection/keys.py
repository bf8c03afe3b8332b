"""Grouping rows by one 64-bit key, which is far quicker than grouping by several columns of text."""

import numpy as np
import polars as pl

_ODD = pl.lit(0x9E3779B97F4A7C15, pl.UInt64)


def key_of(*columns: str | pl.Expr) -> pl.Expr:
    """Equal for rows that agree on all the columns, nulls included. Never stored or shown."""
    first, *rest = (pl.col(column) if isinstance(column, str) else column for column in columns)
    key = first.hash()
    for column in rest:
        key = key * _ODD + column.hash()
    return key


def _repeats(keys: pl.Series) -> np.ndarray:
    """Sorted; a key that occurs n times is listed n - 1 times. Sorting beats a hash table here."""
    ordered = np.sort(keys.drop_nulls().to_numpy())
    return ordered[1:][ordered[1:] == ordered[:-1]]


def is_repeated(keys: pl.Series) -> pl.Series:
    """Whether each key occurs more than once. A null key never does."""
    return keys.is_in(pl.Series(_repeats(keys)).implode()).fill_null(False)


def tally(keys: pl.Series) -> pl.Series:
    """How often each key occurs. A null key counts as once."""
    repeated, extra = np.unique(_repeats(keys), return_counts=True)
    return look_up(keys, pl.Series(repeated), pl.Series(extra + 1, dtype=pl.Int32)).fill_null(1)


def look_up(wanted: pl.Series, keys: pl.Series, values: pl.Series) -> pl.Series:
    """The value of each wanted key, or null. `keys` are distinct."""
    table = pl.DataFrame({"key": keys, "value": values})
    return wanted.to_frame("key").join(table, on="key", how="left", maintain_order="left")["value"]


def among(column: str, values: pl.Series) -> pl.Expr:
    return pl.col(column).is_in(values.implode())


def neighbours(groups: pl.Series, reach: int) -> tuple[np.ndarray, np.ndarray]:
    """The positions of all pairs at most `reach` apart within a run of equal values."""
    values = groups.to_numpy()
    firsts = [np.flatnonzero(values[step:] == values[:-step]) for step in range(1, reach + 1)]
    seconds = [first + step for step, first in enumerate(firsts, 1)]
    return np.concatenate(firsts), np.concatenate(seconds)


def spread(frame: pl.DataFrame, rows: pl.Series, values: pl.DataFrame) -> pl.DataFrame:
    """Add columns that are known for some rows, and null for the rest."""
    position = pl.repeat(None, frame.height, dtype=pl.UInt32, eager=True)
    position = position.scatter(rows, pl.int_range(values.height, dtype=pl.UInt32, eager=True))
    return frame.hstack(values.select(pl.all().gather(position)))


def rows_where(frame: pl.DataFrame, condition: pl.Expr, *columns: str | pl.Expr) -> pl.DataFrame:
    """Some columns of the rows that meet a condition, and last their positions, `at`, for `spread`."""
    at = frame.select(condition.arg_true()).to_series()
    return frame.select(columns)[at].with_columns(at=at)
