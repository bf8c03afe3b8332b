"""The few pairs of names that are worth comparing, found without looking at every pair."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from zlib import crc32

import numpy as np
import polars as pl
from numpy.typing import NDArray
from rapidfuzz.distance import OSA, LCSseq
from rapidfuzz.process import cpdist

from ledger.names.payee_words import OPTIONAL
from reviews.detection.keys import among, key_of, look_up

Indices = NDArray[np.int64]
Search = Callable[[pl.DataFrame], Indices]

# More names than this under one key say that the key is common, not that they are alike.
_LARGEST_BLOCK = 40
# Two names that are each like more than this many belong to a series, such as numbered branches.
_MOST_NEIGHBOURS = 30
_MOST_COMPLETIONS = 60
_LETTERS_HASHED = 60
_SHORTEST_CUT = 7
_AT_ONCE = 200_000  # names or pairs, to bound the memory
_POWERS = np.cumprod(np.full(_LETTERS_HASHED, 0x9E3779B1, dtype=np.uint32), dtype=np.uint32)
_CONTRACTION = "^[A-Z][B-DF-HJ-NP-TV-Z]*$"
_WORD = pl.col("word")


def candidate_pairs(names: pl.DataFrame) -> Indices:
    """Pairs of positions in a table of names, the lower first."""
    return _found_by(lambda search: search(names), names.height)


def pairs_with_new(names: pl.DataFrame, is_new: pl.Series) -> Indices:
    """Those of them that have a new name. Each search sees only the names that it could pair with one."""
    flagged = names.with_row_index("at").with_columns(new=is_new)

    def near_new(search: Search) -> Indices:
        near = pl.concat([is_new.arg_true(), _WITHIN_REACH[search](flagged)["at"]]).unique().sort()
        pairs = near.to_numpy().astype(np.int64)[search(names[near])]
        return pairs[is_new.to_numpy()[pairs].any(axis=1)]

    return _found_by(near_new, names.height if is_new.any() else 0)


def _found_by(take: Callable[[Search], Indices], count: int) -> Indices:
    if count < 2:
        return np.empty((0, 2), dtype=np.int64)
    with ThreadPoolExecutor(2 if count <= _AT_ONCE else 1) as threads:
        found = np.concatenate(list(threads.map(take, _WITHIN_REACH)))
    codes = np.unique(found.min(axis=1) * count + found.max(axis=1))
    pairs = np.column_stack(np.divmod(codes, count))
    pairs = pairs[pairs[:, 0] != pairs[:, 1]]
    crowded = np.bincount(pairs.ravel()) > _MOST_NEIGHBOURS
    return pairs[~crowded[pairs].all(axis=1)]


def _numbered(texts: pl.Series) -> Indices:
    """Equal for equal texts, counting from 0 in order of first appearance."""
    distinct = texts.unique(maintain_order=True)
    return look_up(texts, distinct, pl.int_range(len(distinct), eager=True)).to_numpy()


def _packed(keys: NDArray, owners: Indices) -> Indices:
    return keys.astype(np.int64) << 31 | owners


def _within_blocks(packed: Indices) -> Iterator[Indices]:
    """Every pair of owners that have a key in common, some at a time, less the keys that too many have."""
    packed.sort()
    repeats = np.concatenate([[False], (packed[1:] ^ packed[:-1]) < 2**31, [False]])
    starts, ends = np.flatnonzero(repeats[1:] != repeats[:-1]).reshape(-1, 2).T
    sizes = ends - starts + 1
    starts, sizes = starts[sizes <= _LARGEST_BLOCK], sizes[sizes <= _LARGEST_BLOCK]
    turns = np.cumsum(sizes * (sizes - 1) // 2) // _AT_ONCE
    for turn in np.unique(np.append(turns, 0)):
        own_starts, own_sizes = starts[turns == turn], sizes[turns == turn]
        pairs = [np.empty((0, 2), dtype=np.int64)]
        for size in set(own_sizes.tolist()):
            places = own_starts[own_sizes == size, None, None] + np.column_stack(np.triu_indices(size, 1))
            pairs.append(packed[places].reshape(-1, 2) & (2**31 - 1))
        yield np.concatenate(pairs)


def _spellings(names: pl.DataFrame) -> tuple[Indices, pl.Series]:
    """Each name's letters, and again without its filler, with whose they are."""
    with_filler = (names["filler"].list.len() > 0).arg_true()
    owners = np.concatenate([np.arange(names.height), with_filler.to_numpy()])
    texts = pl.concat([names["letters"], names["words"].gather(with_filler).list.join("")])
    return owners, texts.str.head(_LETTERS_HASHED)


def _one_slip_apart(names: pl.DataFrame) -> Indices:
    """Two names within one edit are equal once a letter is taken from either or both."""
    owners, texts = _spellings(names)
    sizes = texts.str.len_chars().to_numpy()
    found, shortened = [np.empty((0, 2), dtype=np.int64)], np.empty(0, np.int64)
    # Only texts of one length can be equal, so few keys are held at once.
    for size in range(sizes.max(initial=0), -1, -1):
        some = np.flatnonzero(sizes == size)
        whole, less = _less_a_letter(texts.gather(some), size)
        if len(packed := np.concatenate([shortened, _packed(whole, owners[some])])):
            found += _within_blocks(packed)
        shortened = _packed(less, owners[some, None]).ravel()
    return np.concatenate(found)


def _less_a_letter(texts: pl.Series, size: int) -> tuple[NDArray[np.uint32], NDArray[np.uint32]]:
    """A key for each text of that size, and a row of keys for what is left without each of its letters."""
    letters = np.frombuffer("".join(texts.to_list()).encode("utf-32-le"), np.uint32).reshape(len(texts), size)
    # A polynomial hash, with each letter in its place and moved one to the left.
    in_place, moved = letters * _POWERS[:size], letters * np.roll(_POWERS, 1)[:size]
    before, through = (terms.cumsum(axis=1, dtype=np.uint32) for terms in (in_place, moved))
    return in_place.sum(axis=1, dtype=np.uint32), before - in_place + through[:, -1:] - through


def _sharing_a_rare_word(names: pl.DataFrame) -> Indices:
    """Pairs where every word of one name could also be found in the other, going by how they begin."""
    words = names.select(word="words").explode("word")
    counts = names["words"].list.len().to_numpy().astype(np.int64)
    starts = np.cumsum(counts) - counts
    # A bit for each word's first letter, and then for its first three, which a contraction does not keep.
    masks = []
    for length in (1, 3):
        bits = _bits(words["word"].str.head(length))
        free = _WORD.is_in(OPTIONAL)
        if length > 1:
            free |= (_WORD.str.len_chars() < length) | _WORD.str.contains(_CONTRACTION)
        lacking = ~np.bitwise_or.reduceat(bits, starts)
        masks.append(
            (np.bitwise_or.reduceat(bits * words.select(~free).to_series().to_numpy(), starts), lacking)
        )

    def is_in(a: Indices, b: Indices) -> NDArray[np.bool_]:
        return np.logical_and.reduce([needed[a] & lacking[b] == 0 for needed, lacking in masks])

    found = _within_blocks(_packed(_numbered(words["word"]), np.repeat(np.arange(names.height), counts)))
    return np.concatenate([pairs[is_in(*pairs.T) | is_in(*pairs.T[::-1])] for pairs in found])


def _bits(texts: pl.Series) -> NDArray[np.uint64]:
    distinct = texts.unique()
    bits = pl.Series([1 << crc32(text.encode()) % 61 for text in distinct], dtype=pl.UInt64)
    return look_up(texts, distinct, bits).to_numpy()


def _outlines(names: pl.DataFrame) -> tuple[Indices, pl.Series]:
    """How the words that matter begin, or the initials alone, with whose they are."""
    words = names["key"].str.replace_all("([UOA])E", "${1}").str.split(" ")
    matter = (pl.element().str.len_chars() > 1) & ~pl.element().is_in(OPTIONAL)
    beginnings = words.list.filter(matter).list.eval(pl.element().str.head(4))
    outlines = beginnings.list.join("").zip_with(beginnings.list.len() > 1, names["key"])
    long = (names["words"].list.len() > 3).arg_true()
    initials = names["words"].gather(long).list.eval(pl.element().str.head(1)).list.join("")
    spelt = initials.is_in(outlines.implode())
    owners = np.concatenate([np.arange(names.height), long.filter(spelt).to_numpy()])
    return owners, pl.concat([outlines, initials.filter(spelt)])


def _sharing_an_outline(names: pl.DataFrame) -> Indices:
    """For names with no rare word."""
    owners, outlines = _outlines(names)
    found = _within_blocks(_packed(_numbered(outlines), owners))
    return np.concatenate([pairs[~_differ_in_a_word(names["words"], pairs)] for pairs in found])


def _differ_in_a_word(words: pl.Series, pairs: Indices) -> NDArray[np.bool_]:
    """Each has one word that the other lacks, and no slip or short form could join those two."""
    a, b = (words.gather(side) for side in pairs.T)
    own = pl.DataFrame({"a": a.list.set_difference(b), "b": b.list.set_difference(a)}).with_row_index()
    own = own.filter(pl.all_horizontal(pl.col("a", "b").list.len() == 1)).explode("a", "b")
    own = own.filter(~pl.any_horizontal(pl.col("a", "b").is_in(OPTIONAL)))
    shorter = own.select(pl.min_horizontal(pl.col("a", "b").str.len_chars())).to_series().to_numpy()
    one, other = own["a"].to_list(), own["b"].to_list()
    differ = np.zeros(len(pairs), bool)
    differ[own["index"].to_numpy()] = (cpdist(one, other, scorer=OSA.distance) > 2) & (
        cpdist(one, other, scorer=LCSseq.similarity) < shorter
    )
    return differ


def _completions(names: pl.DataFrame) -> Indices:
    """Each name with those that begin with it."""
    order = names["letters"].to_frame().with_row_index().sort("letters", "index")
    texts, at = order["letters"], order["index"].to_numpy()
    text = pl.col("letters")
    places = order.select(
        ((text.str.len_chars() >= _SHORTEST_CUT) & text.shift(-1).str.starts_with(text)).arg_true()
    ).to_series()
    ends = texts.search_sorted(texts.gather(places) + "\U0010ffff")
    pairs = [
        (at[place], other)
        for place, end in zip(places, ends, strict=True)
        if end - place <= _MOST_COMPLETIONS
        for other in at[place + 1 : end]
    ]
    return np.array(pairs, dtype=np.int64).reshape(-1, 2)


def _as_a_new_one(keyed: pl.DataFrame) -> pl.DataFrame:
    return keyed.filter(among("by", keyed["by"].filter(keyed["new"])))


def _near_in_spelling(names: pl.DataFrame) -> pl.DataFrame:
    """A slip leaves two thirds of a name alone, and its length within one."""

    def thirds(size: pl.Expr) -> list[pl.Expr]:
        text, short, long = pl.col("text").str, size // 3, (size - size // 3 - 2).clip(0)
        ends = ([text.head(long)], [text.tail(long)], [text.head(short), text.tail(short)])
        return [key_of(size, *end) for end in ends]

    owners, texts = _spellings(names)
    spelt, size = names.select("at", "new")[owners].with_columns(text=texts), pl.col("text").str.len_chars()
    new = spelt.filter("new")
    sought = pl.concat(
        new.select(by=key) for step in (-1, 0, 1) for key in thirds(size.cast(pl.Int64) + step)
    )
    return spelt.filter(
        pl.any_horizontal(key.is_in(sought["by"].implode()) for key in thirds(size.cast(pl.Int64)))
    )


def _near_in_words(names: pl.DataFrame) -> pl.DataFrame:
    """One name more than a block may hold is enough to show that it is too large."""
    words = _as_a_new_one(names.select("at", "new", by="words").explode("by"))
    return words.filter(pl.int_range(pl.len()).over("by") <= _LARGEST_BLOCK)


def _near_in_outline(names: pl.DataFrame) -> pl.DataFrame:
    owners, outlines = _outlines(names)
    return _as_a_new_one(names.select("at", "new")[owners].with_columns(by=outlines))


def _near_in_beginning(names: pl.DataFrame) -> pl.DataFrame:
    return _as_a_new_one(names.select("at", "new", by=pl.col("letters").str.head(_SHORTEST_CUT)))


# Each search, and what picks the names that it needs in order to find the pairs of those that are `new`.
_WITHIN_REACH: dict[Search, Callable[[pl.DataFrame], pl.DataFrame]] = {
    _one_slip_apart: _near_in_spelling,
    _sharing_a_rare_word: _near_in_words,
    _sharing_an_outline: _near_in_outline,
    _completions: _near_in_beginning,
}
