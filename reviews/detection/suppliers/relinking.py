"""Links again only the vendor records that a change can reach, and takes the rest from an earlier answer."""

import polars as pl
from polars import col

from ledger.frame import VENDOR_SCHEMA, conform, vendor_record
from reviews.detection.keys import among, joined, key_of, repeated
from reviews.detection.results import Options
from reviews.detection.suppliers.billing import BillsOf
from reviews.detection.suppliers.blocking import pairs_with_new
from reviews.detection.suppliers.census import WITHHELD, take_census
from reviews.detection.suppliers.links import (
    NAME,
    SupplierLinks,
    Surroundings,
    best_first,
    link_parties,
    named_pairs,
)
from reviews.detection.suppliers.rarity import Rarity
from reviews.detection.suppliers.spellings import resembling

# Past either, linking every record is quicker, or holds less in memory.
_LONGEST_CHAIN = 300  # of records that each bear on the next
_MOST_REACHED = 30_000
_RECORD = vendor_record().fill_null("")
_OWN = col("record").fill_null("")


def digests_of(parties: pl.DataFrame, details: pl.DataFrame, options: Options) -> pl.DataFrame:
    """For each `record`, its `rows`, and a `digest` of all else that linking is told about it."""
    parties = parties.select("party", "rows", _RECORD)
    # Which of several names is a record's main one, and whether it is pooled, go by their rows.
    counts = pl.when(col("record").is_duplicated()).then("rows")
    told = [parties.select("record", "rows", digest=key_of("party", counts))]
    for number, table in enumerate((details, options.vendors)):
        if table is not None:
            digest = key_of(*VENDOR_SCHEMA, pl.lit(number))
            told.append(conform(table, VENDOR_SCHEMA).unique().select(_RECORD, digest=digest))
    told += [
        _said(pairs).select("record", digest=key_of("tie", pl.lit(same)))
        for same, pairs in ((True, options.same_supplier), (False, options.separate_suppliers))
    ]
    return (
        pl.concat(told, how="diagonal").group_by("record").agg(col("rows").sum(), col("digest").bitwise_xor())
    )


def relink(
    earlier: SupplierLinks,
    digests: tuple[pl.DataFrame, pl.DataFrame],
    parties: pl.DataFrame,
    details: pl.DataFrame,
    bills_of: BillsOf,
    options: Options,
) -> SupplierLinks | None:
    """None if the change reaches too far.

    `digests` are those of then and now. Names that nothing reaches keep their earlier likeness.
    """
    both = digests[0].join(digests[1], on="record", how="full", coalesce=True)
    changed, grown = (
        both["record"].filter(both[name].ne_missing(both[f"{name}_right"])) for name in ("digest", "rows")
    )
    parties = parties.with_columns(_RECORD)
    census = take_census(parties.filter(among("record", changed)), details, options)
    before, fresh = earlier.borne.with_columns(NAME), census.borne.drop("rows").with_columns(NAME)
    names = pl.concat([before.filter(~among("record", changed)), fresh]).filter(
        col("name").is_first_distinct()
    )
    is_new = names.select(among("name", fresh.filter(~among("name", before["name"]))["name"])).to_series()
    rarity = Rarity(names)
    # Names that are compared and unlike would chain much of a large ledger together, to no effect.
    new_pairs = resembling(names, pairs_with_new(names, is_new), rarity)
    alike = pl.concat([earlier.alike, named_pairs(new_pairs, names["name"])])
    # What tied a record until now counts too: those that it leaves are linked again without it.
    by_name = _by_name(pl.concat([before, fresh]), alike)
    ties = pl.concat([earlier.ties, census.ties, _said(options.same_supplier), by_name])
    reached = _reached(repeated(ties, "tie"), pl.concat([changed, _not_alone(grown, earlier)]))
    if reached is None:
        return None
    left = ~_OWN.is_in(reached.implode())
    rest = joined(earlier.parties.filter(left).drop("rows"), parties.select("party", "rows"), "party")
    around = Surroundings(rarity, alike, earlier.doubted.filter(among("party", rest["party"])))
    found = link_parties(parties.filter(~left), details, bills_of, options, around)
    look_alikes = earlier.look_alikes.filter(~among("record_a", reached))
    return SupplierLinks(
        suppliers=pl.concat([earlier.suppliers.filter(left), found.suppliers]),
        look_alikes=best_first(pl.concat([look_alikes, found.look_alikes])),
        parties=pl.concat([rest, found.parties]),
        borne=pl.concat([earlier.borne.filter(left), found.borne]),
        ties=pl.concat([earlier.ties.filter(left), found.ties]),
        alike=alike.filter(among("a", names["name"]), among("b", names["name"])),
        doubted=found.doubted,
    )


def _said(pairs: frozenset[tuple[str, str]]) -> pl.DataFrame:
    """A `tie` between the two records of each of these pairs."""
    ends = pl.DataFrame(list(pairs), schema=dict.fromkeys("ab", pl.String), orient="row")
    return pl.concat(ends.select(record=side, tie=key_of("a", "b")) for side in "ab")


def _by_name(borne: pl.DataFrame, alike: pl.DataFrame) -> pl.DataFrame:
    """Records are tied by one name, and by two names that are alike."""
    ends = pl.concat(alike.select(name=side, tie=key_of("a", "b")) for side in "ab")
    by_likeness = borne.select("record", "name").join(ends, on="name").drop("name")
    return pl.concat([borne.select("record", tie=col("key").hash()), by_likeness])


def _not_alone(grown: pl.Series, earlier: SupplierLinks) -> pl.Series:
    """More payments change nothing for a record that has a name like no other."""
    withheld = earlier.ties.filter(tie=WITHHELD)["record"]
    alike = pl.concat([earlier.look_alikes["record_a"], earlier.look_alikes["record_b"], withheld])
    return grown.filter(grown.is_in(alike.implode()))


def _reached(ties: pl.DataFrame, reached: pl.Series) -> pl.Series | None:
    for _ in range(_LONGEST_CHAIN):
        theirs = ties.select(among("tie", ties.filter(among("record", reached))["tie"])).to_series()
        if len(reached) > _MOST_REACHED:
            break
        if not theirs.any():
            return reached
        reached, ties = pl.concat([reached, ties["record"].filter(theirs)]).unique(), ties.filter(~theirs)
    return None
