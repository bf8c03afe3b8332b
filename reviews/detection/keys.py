"""Grouping and sorting by one 64-bit key, which is far quicker than by several columns."""

import numpy as np
import polars as pl

_ODD = pl.lit(0x9E3779B97F4A7C15, pl.UInt64)
_DAYS = 2**16


def key_of(*columns: str | pl.Expr) -> pl.Expr:
    """Equal for rows that agree on all the columns, nulls included. Never stored or shown."""
    first, *rest = (pl.col(column) if isinstance(column, str) else column for column in columns)
    key = first.hash()
    for column in rest:
        key = key * _ODD + column.hash()
    return key


PARTY = key_of("vendor", "payee").alias("party")


def key_if_known(value: str | pl.Expr, *within: str) -> pl.Expr:
    """Like `key_of`, but null where the value is."""
    value = pl.col(value) if isinstance(value, str) else value
    return pl.when(value.is_not_null()).then(key_of(*within, value))


def with_day(key: pl.Expr, day: pl.Expr) -> pl.Expr:
    """A key that sorts by `key`, which has at most 48 bits, and then by a day between 1970 and 2149."""
    return key.cast(pl.UInt64) * _DAYS + day.clip(0, _DAYS - 1).cast(pl.UInt64)


def is_repeated(keys: pl.Series) -> pl.Series:
    """Whether each key occurs more than once. A null key never does. Sorting beats a hash table here."""
    ordered = np.sort(keys.drop_nulls().to_numpy())
    repeats = ordered[1:][ordered[1:] == ordered[:-1]]
    if not len(repeats):
        return pl.Series(np.zeros(len(keys), bool))
    return keys.is_in(pl.Series(repeats).implode()).fill_null(False)


def repeated(frame: pl.DataFrame, key: str) -> pl.DataFrame:
    """The rows whose key occurs more than once."""
    return frame[np.flatnonzero(is_repeated(frame[key]).to_numpy())]


def tally(keys: pl.Series) -> pl.Series:
    """How often each key occurs. A null key counts as once."""
    known = keys.is_not_null().to_numpy()
    groups = groups_of(keys.drop_nulls())
    counts = np.ones(len(keys), np.int32)
    counts[known] = np.bincount(groups)[groups]
    return pl.Series(counts)


def groups_of(keys: pl.Series) -> np.ndarray:
    """A number from 0 for each key, the same for equal keys. None is null."""
    values = keys.to_numpy().astype(np.uint64, copy=False)
    order, _ = _rough_order(values)
    ordered = values[order]
    if (ordered[1:] < ordered[:-1]).any():
        order = order[np.argsort(ordered, kind="stable")]
        ordered = values[order]
    groups = np.zeros(len(values), np.int64)
    groups[order[1:]] = np.cumsum(ordered[1:] != ordered[:-1])
    return groups


def distinct_within(groups: np.ndarray, keys: pl.Series) -> np.ndarray:
    """For each row, how many different keys its group has. The groups are from `groups_of`."""
    bits = np.uint64(len(groups).bit_length())
    packed = groups.astype(np.uint64) << (np.uint64(64) - bits) | keys.hash().to_numpy() >> bits
    packed.sort()
    firsts = packed[np.r_[True, packed[1:] != packed[:-1]][: len(packed)]]
    return np.bincount((firsts >> (np.uint64(64) - bits)).astype(np.int64)).astype(np.int32)[groups]


def _rough_order(keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Positions in order of the keys' first bits, and those bits in that order.

    Numbers sort far quicker than positions do, so each key's last bits make way for its position.
    """
    bits = len(keys).bit_length()
    spare = 64 - int(keys.max(initial=0)).bit_length()
    packed = keys >> np.uint64(max(bits - spare, 0))
    packed <<= np.uint64(bits)
    packed |= np.arange(len(keys), dtype=np.uint64)
    packed.sort()
    return (packed & np.uint64(2**bits - 1)).view(np.int64), packed >> np.uint64(bits)


def sorted_by(frame: pl.DataFrame, key: pl.Expr, *ties: str | pl.Expr) -> pl.DataFrame:
    """Like `frame.sort(key, *ties)`, but only the rows that tie pay for the other columns."""
    return frame[order_by(frame, key, *ties)]


def order_by(frame: pl.DataFrame, key: pl.Expr, *ties: str | pl.Expr) -> np.ndarray:
    """The positions of the rows in that order. The key is unsigned, and never null."""
    order, rough = _rough_order(frame.select(key.cast(pl.UInt64)).to_series().to_numpy())
    equal = rough[1:] == rough[:-1]
    tied = np.flatnonzero(np.r_[equal, False] | np.r_[False, equal])
    if len(tied):
        among_ties = frame[order[tied]].select(pl.arg_sort_by(key, *ties)).to_series()
        order[tied] = order[tied][among_ties.to_numpy()]
    return order


def joined(frame: pl.DataFrame, other: pl.DataFrame, *on: str) -> pl.DataFrame:
    """The same rows in the same order, with the other's columns where it has a match."""
    return frame.join(other, on=on, how="left", maintain_order="left")


def look_up(wanted: pl.Series, keys: pl.Series, values: pl.Series) -> pl.Series:
    """The value of each wanted key, or null. `keys` are distinct."""
    table = pl.DataFrame({"key": keys, "value": values})
    return joined(wanted.to_frame("key"), table, "key")["value"]


def among(column: str, values: pl.Series) -> pl.Expr:
    return pl.col(column).is_in(values.implode())


def in_only_one(one: pl.DataFrame, other: pl.DataFrame) -> pl.DataFrame:
    return pl.concat(
        [one.join(other, on=one.columns, how="anti"), other.join(one, on=one.columns, how="anti")]
    )


def unordered(a: str, b: str) -> pl.Expr:
    """Equal for two rows that hold the same two ids, in either order."""
    return pl.struct(low=pl.min_horizontal(a, b), high=pl.max_horizontal(a, b))


def neighbours(groups: pl.Series, reach: int) -> tuple[np.ndarray, np.ndarray]:
    """The positions of all pairs at most `reach` apart among equal values in a row."""
    values = groups.to_numpy()
    firsts = [np.flatnonzero(values[step:] == values[:-step]) for step in range(1, reach + 1)]
    seconds = [first + step for step, first in enumerate(firsts, 1)]
    return np.concatenate(firsts), np.concatenate(seconds)


def rows_where(frame: pl.DataFrame, condition: pl.Expr, *columns: str | pl.Expr) -> pl.DataFrame:
    """Some columns of the rows that meet a condition, and last their positions, `at`, for `spread`."""
    at = frame.select(condition.arg_true()).to_series()
    return frame.select(columns)[at].hstack([at.alias("at")])


def spread(frame: pl.DataFrame, rows: pl.Series, values: pl.DataFrame) -> pl.DataFrame:
    """Add columns that are known for some rows, and null for the rest."""
    if values.is_empty():
        return frame.hstack(values.clear(frame.height))
    if not any(kind.is_nested() or kind == pl.String for kind in values.dtypes):
        return frame.hstack([column.clear(frame.height).scatter(rows, column) for column in values])
    position = (
        rows.clear(frame.height).cast(pl.UInt32).scatter(rows, np.arange(values.height, dtype=np.uint32))
    )
    return frame.hstack([column.gather(position) for column in values])
