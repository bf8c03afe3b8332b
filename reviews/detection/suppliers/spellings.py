"""Which spellings are one name."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import polars as pl

from ledger.names.payee_table import names_in
from ledger.names.payees import Name
from reviews.detection.keys import among
from reviews.detection.suppliers.blocking import Indices
from reviews.detection.suppliers.likeness import LINK, NEAR, Kind, Likeness, compare
from reviews.detection.suppliers.rarity import Rarity

# A rival reading must score this much less before it can be ignored.
_CLEAR_LEAD = 0.03


@dataclass(frozen=True, slots=True)
class Resemblance:
    lesser: Name  # the one that would be the faulty copy
    fuller: Name
    likeness: Likeness


@dataclass(frozen=True)
class Spellings:
    standard: dict[str, str]  # the key of a name, to the key of the name that it is a copy of
    resemblances: list[Resemblance]
    pairs: Indices  # those that were compared and are alike

    @property
    def keys(self) -> set[str]:
        return {name.key for found in self.resemblances for name in (found.lesser, found.fuller)}


def resembling(table: pl.DataFrame, pairs: Indices, rarity: Rarity) -> Indices:
    """Those of the pairs of positions that `group_spellings` would not pass over."""
    return pairs[list(_alike(table, pairs, rarity))]


def _alike(table: pl.DataFrame, pairs: Indices, rarity: Rarity) -> dict[int, tuple[Name, Name, Likeness]]:
    """By their place among the pairs."""
    places = np.unique(pairs)
    names = dict(zip(places.tolist(), names_in(table[places]), strict=True))
    return {
        at: (a, b, likeness)
        for at, (a, b) in enumerate((names[a], names[b]) for a, b in pairs.tolist())
        if a.key != b.key and (likeness := compare(a, b, rarity)).score >= NEAR
    }


def group_spellings(table: pl.DataFrame, pairs: Indices, rarity: Rarity) -> Spellings:
    """Each copy is tied directly to one standard name, so that a row of small steps leads nowhere."""
    compared = among("key", table["key"].gather(np.unique(pairs)))
    rows = Counter(dict(table.filter(compared).group_by("key").agg(pl.col("rows").sum()).iter_rows()))
    alike = _alike(table, pairs, rarity)
    resemblances = _resemblances(alike.values(), rows)
    strong = [found for found in resemblances if found.likeness.score >= LINK]
    links: dict[str, dict[str, float]] = defaultdict(dict)
    for found in _unambiguous(strong, rows):
        a, b = found.lesser.key, found.fuller.key
        links[a][b] = links[b][a] = found.likeness.score
    standard: dict[str, str] = {}
    for key in sorted(links, key=lambda key: (-len(links[key]), -rows[key], key)):
        centres = [other for other in links[key] if standard.get(other) == other]
        standard[key] = max(centres, key=lambda other: (links[key][other], rows[other], other), default=key)
    return Spellings(standard, resemblances, pairs[list(alike)])


def _resemblances(alike: Iterable[tuple[Name, Name, Likeness]], rows: Counter[str]) -> list[Resemblance]:
    best: dict[frozenset[str], Resemblance] = {}
    for a, b, likeness in alike:
        if likeness.kind in (Kind.SLIP, Kind.SAME):
            swap = rows[a.key] > rows[b.key]
        else:
            swap = (len(a.words), len(a.key)) > (len(b.words), len(b.key))
        keys = frozenset((a.key, b.key))
        if keys not in best or best[keys].likeness.score < likeness.score:
            best[keys] = Resemblance(b, a, likeness) if swap else Resemblance(a, b, likeness)
    return list(best.values())


def _unambiguous(strong: list[Resemblance], rows: Counter[str]) -> list[Resemblance]:
    """Leave out a name that is as good a copy of two different names."""
    alike = {frozenset((found.lesser.key, found.fuller.key)) for found in strong}
    readings = defaultdict(list)
    for found in strong:
        readings[found.lesser.key].append(found)
    kept = []
    for options in readings.values():
        best = max(options, key=lambda found: (found.likeness.score, rows[found.fuller.key]))
        agreeing = [f for f in options if f is best or frozenset((f.fuller.key, best.fuller.key)) in alike]
        rivals = [found.likeness.score for found in options if found not in agreeing]
        if max(rivals, default=0) < best.likeness.score - _CLEAR_LEAD:
            kept += agreeing
    return kept
