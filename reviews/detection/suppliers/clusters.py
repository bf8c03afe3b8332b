"""Cuts a census of very many names into turns, between which no link can run."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from reviews.detection.keys import among
from reviews.detection.suppliers.blocking import Indices
from reviews.detection.suppliers.census import Census
from reviews.detection.suppliers.rarity import Rarity
from reviews.detection.suppliers.spellings import resembling

AT_ONCE = 60_000  # names, or pairs of them. Each is a Python object while it is linked.


def in_turns(census: Census, pairs: Indices, rarity: Rarity) -> Iterator[tuple[Census, Indices]]:
    """Some of the census, with its pairs of names to compare. Those are positions in the whole."""
    if len(pairs) <= AT_ONCE:
        yield census, pairs
        return
    chunks = np.array_split(pairs, len(pairs) // AT_ONCE + 1)
    pairs = np.concatenate([resembling(census.names, some, rarity) for some in chunks])
    turns = _turn_of_each_name(census, pairs)
    for turn in np.unique(np.append(turns, 0)):
        keys = census.names["key"].filter(turns == turn)
        yield census.only(keys, with_others=turn == 0), pairs[turns[pairs[:, 0]] == turn]


def _turn_of_each_name(census: Census, pairs: Indices) -> Indices:
    """The first turn has the records that more than a name could link, and all that resemble them."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    keys = census.names["key"].rank("dense").to_numpy().astype(np.int64)  # 0 stands for those records
    others = keys[census.names.select(among("key", census.other_keys)).to_series().to_numpy()]
    ends = np.concatenate([keys[pairs], np.column_stack([others, np.zeros_like(others)])])
    graph = coo_array((np.ones(len(ends), bool), tuple(ends.T)), shape=(keys.max() + 1,) * 2)
    clusters = connected_components(graph, directed=False)[1]
    bearers = census.names.select(pl.col("bearers").cast(pl.Float64)).to_series().to_numpy()
    sizes = np.bincount(clusters[keys], bearers, minlength=1).astype(np.int64)
    sizes[sizes == 1] = 0  # a name like no other stays a row of a table
    return ((sizes.cumsum() - sizes) // AT_ONCE)[clusters[keys]]
