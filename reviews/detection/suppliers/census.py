"""Every payee of a ledger. Most are one record with one name like no other, and stay rows of a table."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from itertools import chain

import polars as pl

from ledger.frame import VENDOR_SCHEMA, conform, vendor_record
from ledger.names import payees
from ledger.names.payee_table import NAME_SCHEMA, name_table, names_in, plain_names
from reviews.detection.keys import among
from reviews.detection.results import Options
from reviews.detection.suppliers.identities import DETAILS, Identities, Identity, details_in, find_identities

_MERGED_AT_ONCE = 1_000_000
WITHHELD = pl.Series([""]).hash().item()  # the tie between the records that are paid under withheld names


@dataclass(frozen=True)
class Census:
    parties: pl.DataFrame  # party, vendor, payee, rows, record, identity, pooled; the busiest first
    names: pl.DataFrame  # NAME_SCHEMA with `rows` and `bearers`, in order of text
    borne: pl.DataFrame  # NAME_SCHEMA with `record` and `rows`: each name of each identity
    _plain: pl.DataFrame
    _others: Identities

    @property
    def ties(self) -> pl.DataFrame:
        """What besides a name makes records bear on each other: a `tie` that several of them have."""
        identities = self._others.by_key.values()
        ties = [(one.record, " ".join(detail)) for one in identities for detail in one.details]
        ties += [(record, "") for record in self._others.withheld]
        table = pl.DataFrame(ties, schema=dict.fromkeys(["record", "tie"], pl.String), orient="row")
        return table.with_columns(pl.col("record").fill_null(""), pl.col("tie").hash())

    @property
    def other_keys(self) -> pl.Series:
        """Of the names of the records that are not plain."""
        keys = [name.key for identity in self._others.by_key.values() for name in identity.names]
        return pl.Series(keys, dtype=pl.String)

    def only(self, keys: pl.Series, *, with_others: bool) -> "Census":
        names, plain = (table.filter(among("key", keys)) for table in (self.names, self._plain))
        others = self._others if with_others else replace(self._others, by_key={})
        return replace(self, names=names, _plain=plain, _others=others)

    def identities(self, keys: Collection[str]) -> list[Identity]:
        """All that anything could link, given the keys of the names that resemble another."""
        names = self.names.select("key", "bearers")
        shared = names.filter(pl.col("key").is_duplicated() | (pl.col("bearers") > 1))["key"]
        plain = self._plain.filter(among("key", pl.concat([shared, pl.Series(list(keys), dtype=pl.String)])))
        return [
            *self._others.by_key.values(),
            *(
                Identity(record, record, name.text, rows, {name: rows})
                for name, record, rows in zip(names_in(plain), plain["record"], plain["rows"], strict=True)
            ),
        ]


def take_census(parties: pl.DataFrame, details: pl.DataFrame, options: Options) -> Census:
    parties = parties.select("party", "rows", "vendor", "payee", vendor_record()).sort(
        "rows", "payee", "vendor", descending=[True, False, False]
    )
    plain = _plain(
        parties if options.vendors is None and not details_in(details) else parties.clear(), options
    )
    others = find_identities(parties.filter(~among("party", plain["party"])), details, options.vendors)
    known = [plain.select("party", identity="record", pooled=False), others.parties]
    parties = parties.join(
        pl.concat(some.select("party", "identity", "pooled") for some in known),
        on="party",
        maintain_order="left",
    )
    borne = _borne(plain, others)
    return Census(parties, _distinct(borne), borne, plain, others)


def parties_of(ledger: pl.DataFrame) -> pl.DataFrame:
    """The ledger's column `party` is a key for vendor and payee together. `day` and `id` are its latest."""
    rows = ledger.select("party", "id", day=pl.coalesce("paid_on", "invoice_date")).with_row_index()
    found = rows.group_by("party").agg(pl.all().max(), rows=pl.len())
    return found.drop("index").hstack(ledger.select("vendor", "payee")[found["index"]])


def merged_parties(lists: Iterable[pl.DataFrame]) -> pl.DataFrame:
    def merged(frames: list[pl.DataFrame]) -> pl.DataFrame:
        columns = pl.col("id", "day").max(), pl.col("rows").sum(), pl.col("vendor", "payee").first()
        if len(frames) == 1:
            return frames[0]
        # Each name is written afresh, or it would keep all those of its list in memory.
        return pl.concat(frames).group_by("party").agg(*columns).with_columns(pl.col("vendor", "payee") + "")

    held: list[pl.DataFrame] = []
    for parties in lists:
        held.append(parties)
        if sum(map(len, held[1:])) > _MERGED_AT_ONCE:  # most parties are in most lists
            held = [merged(held)]
    return merged(held)


def details_of(ledger: pl.DataFrame) -> pl.DataFrame:
    details = conform(ledger, VENDOR_SCHEMA)
    return details.filter(pl.any_horizontal(pl.col(DETAILS).is_not_null())).unique()


def _plain(parties: pl.DataFrame, options: Options) -> pl.DataFrame:
    """The parties that are a whole record with one ordinary name, and that nobody has spoken of."""
    vendor = pl.col("vendor")
    spoken_of = pl.Series(list(chain.from_iterable(options.same_supplier)), dtype=pl.String)
    worded = parties["vendor"].filter(parties["vendor"].str.contains("[^0-9]"))
    pools = pl.Series(list(filter(payees.is_pool_code, worded)), dtype=pl.String)
    restates_code = pl.col("payee").str.to_uppercase().str.ends_with(vendor.str.to_uppercase())
    alone = parties.filter(
        pl.col("record").is_unique(),
        ~among("record", spoken_of),
        vendor.is_null() | ~(among("vendor", pools) | restates_code),
    )
    names = plain_names(alone["payee"])
    return names.hstack(alone.select("party", "record", "rows")[names["at"]])


def _borne(plain: pl.DataFrame, others: Identities) -> pl.DataFrame:
    borne = [(one.record, *found) for one in others.by_key.values() for found in one.names.items()]
    rest = name_table(name for _, name, _ in borne).with_columns(
        record=pl.Series([record for record, _, _ in borne], dtype=pl.String),
        rows=pl.Series([rows for _, _, rows in borne], dtype=pl.UInt32),
    )
    return pl.concat([plain.select(rest.columns), rest])


def _distinct(borne: pl.DataFrame) -> pl.DataFrame:
    names = borne.with_row_index()
    distinct = (
        names.group_by("text", "letters", "key")
        .agg(pl.col("index").min(), pl.col("rows").sum(), bearers=pl.len())
        .sort("text", "letters", "key")
    )
    return names.select(*NAME_SCHEMA)[distinct["index"]].hstack(distinct.select("rows", "bearers"))
