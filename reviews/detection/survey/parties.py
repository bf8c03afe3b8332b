"""Links the pieces' payees into suppliers, and numbers them."""

from collections.abc import Sequence
from dataclasses import fields

import polars as pl
from polars import col

from reviews.detection.bundles import Bundle, Columns, Contents, Held, gathered, rows_in
from reviews.detection.keys import key_if_known, look_up
from reviews.detection.results import Options
from reviews.detection.suppliers.billing import ODD, BillsOf
from reviews.detection.suppliers.census import merged_parties
from reviews.detection.suppliers.links import SupplierLinks, link_parties
from reviews.detection.suppliers.relinking import digests_of, relink
from reviews.detection.survey.pieces import RECORD_SLOT
from reviews.detection.survey.sharing import likeness_of
from reviews.detection.survey.standings import relinked_since, standings_of


def link(
    pieces: Sequence[Bundle], options: Options, bills_of: BillsOf | None = None, kept: Bundle | None = None
) -> Contents:
    """`codes` has a row for each party. `filed` is the slot of its rows, and `home` its supplier's.

    With the `links_to_keep` of an earlier answer, only what has changed is linked again, and `relinked` has
    the parties that now stand otherwise.
    """

    def bills_in_pieces(which: pl.Expr) -> pl.DataFrame:
        # As numbers, since a text would keep its whole column in memory.
        columns: Columns = [
            "party",
            "amount",
            col("currency").hash(),
            key_if_known("reference").alias("reference"),
            col("dated").alias("invoice_date"),
        ]
        return rows_in(pieces, "lines", which & ODD, columns=columns)

    parties, details = merged_parties(piece["parties"] for piece in pieces), gathered(pieces, "details")
    given = (parties, details, bills_of or bills_in_pieces, options)
    digests = digests_of(parties, details, options)
    links = relink(SupplierLinks.from_bundle(kept), (kept["digests"], digests), *given) if kept else None
    links = links or link_parties(*given)
    record = col("record").fill_null("")
    # Payees with no identity are kept together by their record.
    key = pl.coalesce("supplier", pl.lit("?") + record)
    codes = links.parties.select(
        "party",
        "pooled",
        "rows",
        name=record,
        anonymous=col("supplier").is_null(),
        record=record.rank("dense"),
        supplier=key.rank("dense"),
        identity=key.hash(),
        filed=RECORD_SLOT,
    )
    linked = vars(links) | {
        "digests": digests,
        "codes": codes.drop("name").with_columns(home=col("filed").first().over("supplier")),
        "likeness": likeness_of(links, codes, options),
        "currencies": sorted({code for piece in pieces for code in piece["currencies"]}),
        "without": sorted(options.without),
    }
    return linked if kept is None else linked | {"relinked": relinked_since(kept, Held(linked))}


def links_to_keep(linked: Bundle) -> Contents:
    names = ("digests", *(field.name for field in fields(SupplierLinks)))
    return {**{name: linked[name] for name in names}, **standings_of(linked)}


def with_suppliers(rows: pl.DataFrame, linked: Bundle, codes: pl.DataFrame, *more: str) -> pl.DataFrame:
    """A supplier has one `account` in each currency, and amounts are compared only within an account."""
    at = look_up(rows["party"], codes["party"], pl.int_range(codes.height, dtype=pl.UInt32, eager=True))
    rows = rows.drop("slot", strict=False).hstack(codes.select("record", "supplier", *more)[at])
    account, currencies = col("supplier"), linked["currencies"]
    if len(currencies) > 1:
        place = col("currency").replace_strict(currencies, range(len(currencies)), return_dtype=pl.UInt32)
        account = account * len(currencies) + place
    if "void" in rows.columns and "voided" in linked["without"]:
        rows = rows.with_columns(void=False)
    return rows.with_columns(account=account)


def indexed(pieces: Sequence[Bundle], where: pl.Expr) -> pl.DataFrame:
    """The few columns that the index has of some rows."""
    return rows_in(pieces, "by_reference", where)
