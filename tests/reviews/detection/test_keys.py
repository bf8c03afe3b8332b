from collections import Counter

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from reviews.detection import part_count
from reviews.detection.keys import distinct_within, groups_of, sorted_by, tally

# Keys that differ only in their last bits are the ones that the quick sort cannot tell apart.
KEYS = st.lists(st.sampled_from([0, 1, 2, 2**40, 2**63, 2**63 + 1, 2**64 - 2, 2**64 - 1]), max_size=40)


@given(KEYS)
def test_keys_are_counted_as_a_counter_counts_them(keys):
    counts = Counter(keys)
    assert tally(pl.Series([*keys, None, None], dtype=pl.UInt64)).to_list() == [*map(counts.get, keys), 1, 1]


@given(KEYS)
def test_distinct_values_are_counted_within_each_group(keys):
    values = [place % 3 for place in range(len(keys))]
    counts = Counter(key for key, _ in set(zip(keys, values, strict=True)))
    groups = groups_of(pl.Series(keys, dtype=pl.UInt64))
    assert distinct_within(groups, pl.Series(values, dtype=pl.Int64)).tolist() == [
        counts[key] for key in keys
    ]


@given(KEYS)
def test_rows_are_sorted_as_polars_sorts_them(keys):
    frame = pl.DataFrame({"key": keys}, schema={"key": pl.UInt64}).with_columns(tie=-pl.int_range(pl.len()))
    assert sorted_by(frame, pl.col("key"), "tie").equals(frame.sort("key", "tie"))


@pytest.mark.parametrize(("rows", "parts"), [(0, 1), (50_000, 1), (250_000, 2), (1_700_000, 4), (10**7, 24)])
def test_a_large_ledger_is_shared_evenly_between_two_threads(rows, parts):
    assert part_count(rows) == parts
