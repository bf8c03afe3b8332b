"""The whole history of one bucket's suppliers, put together from the pieces."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import polars as pl
from polars import col

from reviews.detection.bundles import Bucket, Bundle, Contents, in_bucket, rows_in
from reviews.detection.keys import among, joined, look_up
from reviews.detection.survey.levels import lists_lines
from reviews.detection.survey.parties import with_suppliers
from reviews.detection.survey.summary import Known


@dataclass(frozen=True)
class Part(Known):
    """The whole history of some suppliers, with what they need of the survey."""

    lines: pl.DataFrame
    likeness: pl.DataFrame
    incidents: pl.DataFrame
    without: list[str]


Filings = Mapping[str, Sequence[Bundle]]  # the bundles that hold `lines`, and those that hold `references`


def hand_over(filings: Filings, summary: Bundle, bucket: Bucket) -> Contents:
    """The rows that are filed in this bucket, but whose record is linked to a supplier in another."""
    strays = summary["wanted"].filter(bucket.holds("filed"), ~bucket.holds("home"))
    return {
        name: rows.with_columns(slot=look_up(rows["party"], strays["party"], strays["home"]))
        for name, rows in _filed(filings, strays).items()
    }


def rows_of(filings: Filings, codes: pl.DataFrame, bucket: Bucket, strays: Sequence[Bundle]) -> Contents:
    """`codes` are those of the wanted parties whose home is in the bucket."""
    found = _filed(filings, codes.filter(bucket.holds("filed")))
    handed_over = {name: [in_bucket(strays, name, bucket)] if strays else [] for name in found}
    return {name: pl.concat([rows, *handed_over[name]], rechunk=True) for name, rows in found.items()}


def part_of(rows: Contents, codes: pl.DataFrame, bucket: Bucket, linked: Bundle, summary: Bundle) -> Part:
    lines = with_suppliers(rows["lines"], linked, codes, "anonymous")
    references, shared = rows["references"].drop("party", "place"), in_bucket([summary], "shared", bucket)
    marked = references.drop("slot").join(shared.drop("slot"), on="id", how="full", coalesce=True)
    lines = lines.hstack(joined(lines.select("id"), marked, "id").drop("id"))
    centres, share = summary["centres"], pl.lit(1)
    if centres is not None:
        share = pl.lit(look_up(lines["cost_centre"].hash(), centres["centre"], centres["share"]))
    lines = lines.with_columns(
        col("ref_users", "charge_rows").fill_null(1),
        col("ref_is_code", "shared").fill_null(False),
        centre_share=share.cast(pl.Float32),
        lists_lines=lists_lines(dict(summary["levels"])),
        scanned=col("register").is_in(summary["scanned"]),
    )
    if (new := summary["new"]) is not None:
        lines = lines.with_columns(touched=among("id", in_bucket([summary], "touched", bucket)["id"]))
    payments, pairs = (
        None if facts is None else facts.filter(among(id, lines["id"]))
        for facts, id in ((summary["payment_facts"], "id"), (summary["pair_facts"], "a"))
    )
    known = {"payment_facts": payments, "pair_facts": pairs, "new": new}
    return Part(lines, summary["likeness"], summary["incidents"], summary["without"], **known)


def _filed(filings: Filings, codes: pl.DataFrame) -> Contents:
    slots, theirs = codes["filed"].unique().to_numpy(), among("party", codes["party"])
    return {name: rows_in(bundles, name, theirs, slots) for name, bundles in filings.items()}
