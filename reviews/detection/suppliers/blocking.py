"""The few pairs of names that are worth comparing, found without looking at every pair."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import chain
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from ledger.payee_words import OPTIONAL
from ledger.payees import Name

Indices = NDArray[np.int64]

# More names than this under one key say that the key is common, not that they are alike.
_LARGEST_BLOCK = 40
_MOST_COMPLETIONS = 60
_LETTERS_HASHED = 60
_POWERS = np.cumprod(np.full(_LETTERS_HASHED, 0x9E3779B1, dtype=np.uint32), dtype=np.uint32)
_CONTRACTION = re.compile(r"[A-Z][B-DF-HJ-NP-TV-Z]*")


def candidate_pairs(names: Sequence[Name]) -> list[tuple[int, int]]:
    """Positions in `names`, the lower first."""
    if len(names) < 2:
        return []
    found = np.concatenate(
        [
            _one_slip_apart(names),
            _sharing_a_rare_word(names),
            _sharing_an_outline(names),
            np.array(list(_completions(names)), dtype=np.int64).reshape(-1, 2),
        ]
    )
    codes = np.unique(found.min(axis=1) * len(names) + found.max(axis=1))
    return [(a, b) for a, b in (divmod(code, len(names)) for code in codes.tolist()) if a != b]


def _within_blocks(keys: NDArray, owners: Indices) -> Indices:
    """Every pair of owners that have a key in common, leaving out keys that too many have."""
    packed = keys.astype(np.int64)
    packed <<= 31
    packed |= owners
    packed.sort()
    keys = packed >> 31
    repeats = np.concatenate([[False], keys[1:] == keys[:-1], [False]])
    starts, ends = np.flatnonzero(repeats[1:] != repeats[:-1]).reshape(-1, 2).T
    sizes = ends - starts + 1
    pairs = [np.empty((0, 2), dtype=np.int64)]
    for size in set(sizes[sizes <= _LARGEST_BLOCK].tolist()):
        places = starts[sizes == size, None, None] + np.column_stack(np.triu_indices(size, 1))
        pairs.append(packed[places].reshape(-1, 2) & (2**31 - 1))
    return np.concatenate(pairs)


def _one_slip_apart(names: Sequence[Name]) -> Indices:
    """Two names within one edit are equal once a letter is taken from either or both."""
    spellings = [(at, name.letters[:_LETTERS_HASHED]) for at, name in enumerate(names)]
    spellings += [(at, "".join(name.words)[:_LETTERS_HASHED]) for at, name in enumerate(names) if name.filler]
    owners, texts = zip(*spellings, strict=True)
    lengths = np.fromiter(map(len, texts), np.int64)
    letters = np.frombuffer("".join(texts).encode("utf-32-le", "replace"), np.uint32)
    ends = np.cumsum(lengths)
    starts = ends - lengths
    places = np.arange(len(letters)) - np.repeat(starts, lengths)
    # Running sums of a polynomial hash, with each letter in its place and moved one to the left.
    zero = np.zeros(1, np.uint32)
    in_place = np.concatenate([zero, np.cumsum(letters * _POWERS[places], dtype=np.uint32)])
    moved = np.concatenate([zero, np.cumsum(letters * _POWERS[places - 1], dtype=np.uint32)])
    shortened = in_place[:-1] - moved[1:] + np.repeat(moved[ends] - in_place[starts], lengths)
    keys = np.concatenate([shortened, in_place[ends] - in_place[starts]])
    return _within_blocks(keys, np.concatenate([np.repeat(owners, lengths), owners]))


def _sharing_a_rare_word(names: Sequence[Name]) -> Indices:
    """Pairs where every word of one name could also be found in the other, going by how they begin."""
    words = list(chain.from_iterable(name.words for name in names))
    numbers = {word: number for number, word in enumerate(dict.fromkeys(words))}
    coded = np.fromiter(map(numbers.__getitem__, words), np.int64)
    counts = np.fromiter((len(name.words) for name in names), np.int64)
    starts = np.cumsum(counts) - counts

    def combined(bits: list[int]) -> NDArray[np.uint64]:
        return np.bitwise_or.reduceat(np.array(bits, np.uint64)[coded], starts)

    pairs = _within_blocks(coded, np.repeat(np.arange(len(names)), counts))
    a_in_b = b_in_a = np.ones(len(pairs), bool)
    a, b = pairs.T
    # A bit for each word's first letter, and then for its first three, which a contraction does not keep.
    for length in (1, 3):
        bits = [1 << crc32(word[:length].encode(errors="replace")) % 61 for word in numbers]
        free = (
            word in OPTIONAL or len(word) < length or (length > 1 and _CONTRACTION.fullmatch(word))
            for word in numbers
        )
        lacking, needed = (
            ~combined(bits),
            combined([0 if skip else bit for bit, skip in zip(bits, free, strict=True)]),
        )
        a_in_b = a_in_b & (needed[a] & lacking[b] == 0)
        b_in_a = b_in_a & (needed[b] & lacking[a] == 0)
    return pairs[a_in_b | b_in_a]


def _sharing_an_outline(names: Sequence[Name]) -> Indices:
    """For names with no rare word: how the words that matter begin, or the initials alone."""
    numbers: dict[str, int] = {}
    outlines = []
    for name in names:
        words = name.key.replace("UE", "U").replace("OE", "O").replace("AE", "A").split()
        beginnings = [word[:4] for word in words if len(word) > 1 and word not in OPTIONAL]
        outline = "".join(beginnings) if len(beginnings) > 1 else name.key
        outlines.append(numbers.setdefault(outline, len(numbers)))
    owners = list(range(len(names)))
    for at, name in enumerate(names):
        if len(name.words) > 3 and (initials := "".join([word[0] for word in name.words])) in numbers:
            owners.append(at)
            outlines.append(numbers[initials])
    return _within_blocks(np.array(outlines), np.array(owners))


def _completions(names: Sequence[Name]) -> Iterator[tuple[int, int]]:
    """Each name with those that begin with it."""
    order = sorted(range(len(names)), key=lambda at: names[at].letters)
    texts = [names[at].letters for at in order]
    for place, text in enumerate(texts[:-1]):
        if len(text) >= 7 and texts[place + 1].startswith(text):
            end = bisect_left(texts, text + "\U0010ffff", place)
            if end - place <= _MOST_COMPLETIONS:
                yield from ((order[place], other) for other in order[place + 1 : end])
