"""The answer about suppliers, as tables."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, partial

import numpy as np
import polars as pl

from ledger.names.payees import Name, is_withheld, read_names
from reviews.detection.bundles import Serialisable
from reviews.detection.keys import PARTY, key_of, look_up
from reviews.detection.results import LOOK_ALIKE_SCHEMA, SUPPLIER_SCHEMA, Options
from reviews.detection.suppliers.billing import Bills, BillsOf, odd_bills
from reviews.detection.suppliers.blocking import Indices, candidate_pairs
from reviews.detection.suppliers.census import details_of, parties_of, take_census
from reviews.detection.suppliers.clusters import in_turns
from reviews.detection.suppliers.groups import SupplierGroups
from reviews.detection.suppliers.likeness import compare
from reviews.detection.suppliers.linking import Linker, LookAlike
from reviews.detection.suppliers.rarity import Rarity
from reviews.detection.suppliers.spellings import group_spellings

Names = Iterable[str | None]


NAME = key_of("text", "letters", "key").alias("name")


@dataclass(frozen=True)
class SupplierLinks(Serialisable):
    suppliers: pl.DataFrame  # SUPPLIER_SCHEMA
    look_alikes: pl.DataFrame  # LOOK_ALIKE_SCHEMA
    parties: pl.DataFrame  # party, vendor, payee, record, supplier (null without an identity), pooled, rows
    # The grounds, from which `relinking` tells whom a change can reach.
    borne: pl.DataFrame  # see `Census`
    ties: pl.DataFrame
    alike: pl.DataFrame  # the `NAME`s a and b that resemble each other
    doubted: pl.DataFrame  # see `Bills`


@dataclass(frozen=True)
class Surroundings:
    """What it takes to link some of a ledger's records as they would be linked among all."""

    rarity: Rarity
    alike: pl.DataFrame
    doubted: pl.DataFrame  # among the other records


def link_suppliers(ledger: pl.DataFrame, options: Options) -> SupplierLinks:
    ledger = ledger.with_columns(PARTY)
    return link_parties(parties_of(ledger), details_of(ledger), partial(odd_bills, ledger), options)


def link_parties(
    parties: pl.DataFrame,
    details: pl.DataFrame,
    bills_of: BillsOf,
    options: Options,
    around: Surroundings | None = None,
) -> SupplierLinks:
    census = take_census(parties, details, options)
    names = census.names.select(NAME).to_series()
    if around is None:
        rarity, compared, bills = (
            Rarity(census.names),
            candidate_pairs(census.names),
            Bills(bills_of, census.parties),
        )
    else:
        rarity, compared = around.rarity, _positions(around.alike, names)
        bills = Bills(bills_of, census.parties, around.doubted)
    merged: dict[str, str] = {}
    labels: dict[str, str] = {}
    look_alikes, alike = [], []
    for some, pairs in in_turns(census, compared, rarity):
        spellings = group_spellings(census.names, pairs, rarity)
        alike.append(spellings.pairs)
        identities = some.identities(spellings.keys)
        linker = Linker(identities, spellings, rarity, options)
        found = linker.link(bills.alike)
        look_alikes.append(_look_alikes(found, linker.groups))
        merged |= {key: first for key, first in linker.groups.suppliers().items() if key != first}
        labels |= {one.key: one.label for one in identities if one.label}
        del spellings, identities, linker, found  # before the next turn's are made
    parties = census.parties.with_columns(supplier=pl.col("identity").replace(merged))
    return SupplierLinks(
        _suppliers(parties, labels, merged),
        best_first(pl.concat(look_alikes)),
        parties.select("party", "vendor", "payee", "record", "supplier", "pooled", "rows"),
        census.borne.drop("rows"),
        census.ties,
        named_pairs(np.concatenate(alike), names),
        bills.doubted,
    )


def best_first(look_alikes: pl.DataFrame) -> pl.DataFrame:
    return look_alikes.sort("linked", "score", "record_a", "record_b", descending=[True, True, False, False])


def named_pairs(pairs: Indices, names: pl.Series) -> pl.DataFrame:
    return pl.DataFrame({"a": names.gather(pairs[:, 0]), "b": names.gather(pairs[:, 1])})


def _positions(pairs: pl.DataFrame, names: pl.Series) -> Indices:
    """Of the pairs that have both ends among these names, as `candidate_pairs` would list them."""
    places = pl.int_range(len(names), eager=True)
    ends = pl.DataFrame({side: look_up(pairs[side], names, places) for side in "ab"}).drop_nulls()
    return np.unique(np.sort(ends.to_numpy(), axis=1), axis=0)


def name_similarity(names_a: Names, names_b: Names) -> pl.Series:
    """From 0 to 1 for each pair: LINK or more is one supplier, and NEAR or more may be."""
    weights = Rarity()

    @cache
    def read(text: str | None) -> list[Name]:
        return read_names(text) if text and not is_withheld(text) else []

    @cache
    def score(a: str | None, b: str | None) -> float:
        return max((compare(x, y, weights).score for x in read(a) for y in read(b)), default=0.0)

    return pl.Series("similarity", [score(a, b) for a, b in zip(names_a, names_b, strict=True)], pl.Float64)


def _suppliers(parties: pl.DataFrame, labels: dict[str, str], merged: dict[str, str]) -> pl.DataFrame:
    """A record is named as it is most often paid; a pooled one is its own supplier."""
    record = pl.col("record")
    records = parties.filter(record.is_not_null(), record.is_first_distinct()).sort("record")
    return records.with_columns(
        name=record.replace_strict(labels, default=pl.col("payee"), return_dtype=pl.String),
        supplier=record.replace(merged),
    ).select(SUPPLIER_SCHEMA.names())


def _look_alikes(look_alikes: list[LookAlike], groups: SupplierGroups) -> pl.DataFrame:
    rows = [
        (min(f.a.record, f.b.record), max(f.a.record, f.b.record), f.score, groups.together(f.a, f.b), f.why)
        for f in look_alikes
        if f.a.record != f.b.record
    ]
    rows.sort(key=lambda row: (not row[3], -row[2], row))
    best = {row[:2]: row for row in reversed(rows)}
    return pl.DataFrame([row for row in rows if best[row[:2]] is row], schema=LOOK_ALIKE_SCHEMA, orient="row")
