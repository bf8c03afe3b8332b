"""What a ledger's own names say about which words matter."""

import math
from collections import Counter

import polars as pl

from ledger.names.payee_words import COMMON, MARKERS, OPTIONAL
from ledger.names.payees import Name

# A few names cannot show that a word is common, so they are taken as part of a ledger of this size.
_ASSUMED_NAMES = 1000
_COMMON_WEIGHT = 0.45
_OPTIONAL_WEIGHT = 0.2
_WIDELY_USED = 10
DISTINCTIVE = 0.7


class Rarity:
    def __init__(self, names: pl.DataFrame | None = None) -> None:
        """`names` is a ledger's distinct names, as a table."""
        self.uses: Counter[str] = Counter()  # of the words that several names have
        self._scale, self._width = math.log(_ASSUMED_NAMES), 0
        if names is not None:
            distinct = names.select("words")[names["key"].hash().arg_unique()]
            uses = distinct["words"].explode().value_counts().filter(pl.col("count") > 1)
            self.uses.update(dict(uses.iter_rows()))
            self._scale = math.log(distinct.height + _ASSUMED_NAMES)
            lengths = names["text"].str.len_chars().value_counts().sort("text")
            self._width = _field_width(Counter(dict(lengths.iter_rows())))
        self._weights: dict[str, float] = {}

    def weight(self, word: str) -> float:
        """From 1, for a word that one supplier uses, down towards 0."""
        if word not in self._weights:
            weight = max(1 - math.log(self.uses.get(word, 1)) / self._scale, 0.1)
            if word in OPTIONAL or (len(word) == 1 and word.isascii() and word.isalpha()):
                weight = min(weight, _OPTIONAL_WEIGHT)
            elif word in COMMON:
                weight = min(weight, _COMMON_WEIGHT)
            self._weights[word] = weight
        return self._weights[word]

    def is_word(self, word: str) -> bool:
        """Other names use it too, so it is unlikely to be a slip or a fragment."""
        return word in COMMON or word in MARKERS or self.uses.get(word, 0) > 2

    def is_cut(self, name: Name) -> bool:
        # One less than the width is a cut that fell on a space.
        return name.ends_mid_phrase or (
            0 <= self._width - len(name.text) <= 1 and not name.ends_in_legal_form
        )

    def is_vague(self, name: Name) -> bool:
        """It was cut before it said whose it is, as ROYAL SOCIETY FOR THE would be."""
        return self.is_cut(name) and all(
            word in COMMON or self.uses[word] > _WIDELY_USED for word in name.words
        )


def _field_width(lengths: Counter[int]) -> int:
    """The length at which names pile up because the payment system cuts them, or 0."""
    for width, count in lengths.most_common():
        longer = sum(many for length, many in lengths.items() if length > width)
        if width >= 12 and count >= max(10, 3 * longer, 1.2 * lengths[width - 2]):
            return width
    return 0
