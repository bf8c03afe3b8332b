"""What has to be known about the whole ledger before its suppliers can be judged apart."""

from dataclasses import dataclass

import polars as pl

from ledger import references
from ledger.frame import VOID
from reviews.detection.incidents import released_twice
from reviews.detection.keys import among, is_repeated, key_of, look_up
from reviews.detection.listings import DOCUMENT
from reviews.detection.parcels import Parcel
from reviews.detection.results import Options
from reviews.detection.suppliers import NEAR, SupplierLinks, link_suppliers

# A register lists lines when at least so many of its invoices, and such a share of them, have several.
_LINE_LEVEL = ((2, 0.5), (4, 0.1), (20, 0.05))
_FEW_SUPPLIERS = 4

_KEPT = [
    "id", "register", "proposed", "amount", "currency", "paid_on", "invoice_date", "payee", "vendor",
    "reference", "line_number", "cost_centre", "purchase_order", "description",
]  # fmt: skip


@dataclass(frozen=True)
class Survey(Parcel):
    suppliers: pl.DataFrame
    look_alikes: pl.DataFrame
    likeness: pl.DataFrame
    incidents: pl.DataFrame
    without: list[str]
    notes: list[str]


def survey_ledger(ledger: pl.DataFrame, options: Options) -> tuple[Survey, pl.DataFrame]:
    """The survey, and the ledger's rows coded for comparison ("lines")."""
    links = link_suppliers(ledger, options)
    parties = _coded_parties(links)
    lines = _coded_lines(ledger, parties)
    if "voided" in options.without:
        lines = lines.with_columns(void=False)
    reused = lines.filter(is_repeated(lines["ref_hash"]))
    found = [r for r in _registers_of_lines(lines, reused) if r not in options.lists_lines]
    said = {**dict.fromkeys(found, True), **options.lists_lines}
    likeness = _likeness(links, parties, options)
    lines = _mark_shared(lines, reused, near_links(likeness)).with_columns(
        # Needed only to stand in for an invoice date.
        centre_share=_centre_shares(lines["cost_centre"])
        if lines["dated"].has_nulls()
        else pl.lit(1, pl.Float32),
        lists_lines=pl.col("register").replace_strict(said, default=None, return_dtype=pl.Boolean),
    )
    survey = Survey(
        suppliers=links.suppliers,
        look_alikes=links.look_alikes,
        likeness=likeness,
        incidents=released_twice(lines, reused),
        without=sorted(options.without),
        notes=_notes(len(found)),
    )
    return survey, lines


def _coded_parties(links: SupplierLinks) -> pl.DataFrame:
    """Numbers for records and suppliers. Payees with no identity are kept together by their record."""
    record = pl.col("record").fill_null("")
    return links.parties.select(
        "pooled",
        name=record,
        party=key_of("vendor", "payee"),
        anonymous=pl.col("supplier").is_null(),
        record=record.rank("dense"),
        supplier=pl.coalesce("supplier", pl.lit("?") + record).rank("dense"),
    )


def _coded_lines(ledger: pl.DataFrame, parties: pl.DataFrame) -> pl.DataFrame:
    # An unpaid row has no day until it is given one: its invoice date says little about when it will be paid.
    day = pl.coalesce("paid_on", pl.when(~pl.col("proposed")).then("invoice_date"))
    lines = ledger.select(
        *_KEPT,
        party=key_of("vendor", "payee"),
        ref=references.usable(ledger["reference"]),
        doc=DOCUMENT,
        day=day.cast(pl.Int32),
        dated=pl.col("invoice_date").cast(pl.Int32),
        void=pl.col("status").eq_missing(VOID),
    )
    coded = lines.select("party").join(parties.drop("name"), on="party", how="left", maintain_order="left")
    return (
        lines.drop("party")
        .hstack(coded.drop("party"))
        .with_columns(
            # A supplier has one account in each currency, and amounts are compared only within it.
            account=key_of("supplier", "currency"),
            ref_hash=pl.when(pl.col("ref").is_not_null()).then(key_of("ref")),
        )
    )


def _registers_of_lines(lines: pl.DataFrame, reused: pl.DataFrame) -> list[int]:
    """The registers in which many invoices have several different lines, each with its own id."""
    rows = reused.select(
        "register", "doc", invoice=key_of("register", "record", "ref_hash", "day"),
        line=key_of("amount", "cost_centre"),
    ).drop_nulls("doc")  # fmt: skip
    several = (
        rows.filter(is_repeated(rows["invoice"]))
        .group_by("register", "invoice")
        .agg(extra=pl.len() - 1, own_ids=(pl.col("doc").n_unique() > 1) & (pl.col("line").n_unique() > 1))
        .group_by("register")
        .agg(pl.col("extra", "own_ids").sum())
    )
    sizes = dict(lines.group_by("register").agg(pl.col("ref_hash").count()).iter_rows())
    return sorted(
        register
        for register, extra, count in several.iter_rows()
        if any(count >= least and count >= share * (sizes[register] - extra) for least, share in _LINE_LEVEL)
    )


def _mark_shared(lines: pl.DataFrame, reused: pl.DataFrame, near: pl.DataFrame) -> pl.DataFrame:
    """Count the suppliers that use each reference, and mark the lines that may match another supplier's."""
    users = reused.group_by("ref_hash").agg(users=pl.col("account").n_unique().cast(pl.Int32), rows=pl.len())
    users = users.filter(pl.col("users") > 1)
    charges = reused.filter(among("ref_hash", users["ref_hash"])).select(
        "ref_hash", charge=key_of("ref_hash", "amount")
    )
    # Where a supplier has several rows on the reference, it may be their total that matches.
    summed = users.filter(pl.col("rows") > pl.col("users"), pl.col("users") <= _FEW_SUPPLIERS)
    shared = (
        key_of("ref_hash", "amount").is_in(charges["charge"].filter(is_repeated(charges["charge"])).implode())
        | among("ref_hash", summed["ref_hash"])
        | among("id", _near_link_ids(lines, near))
    )
    return lines.with_columns(
        ref_users=look_up(lines["ref_hash"], users["ref_hash"], users["users"]).fill_null(1),
        shared=shared.fill_null(False),
    )


def _centre_shares(centres: pl.Series) -> pl.Series:
    """The share of all rows that each row's cost centre has."""
    counts = centres.hash().value_counts()
    return look_up(centres.hash(), counts[:, 0], (counts["count"] / len(centres)).cast(pl.Float32))


def _near_link_ids(lines: pl.DataFrame, near: pl.DataFrame) -> pl.Series:
    rows = lines.select("id", "supplier", "amount").join(near, on="supplier")
    rows = rows.with_columns(charge=key_of("link", "amount"))
    rows = rows.filter(is_repeated(rows["charge"]))
    return rows.filter(pl.col("supplier").n_unique().over("charge") > 1)["id"]


def _likeness(links: SupplierLinks, parties: pl.DataFrame, options: Options) -> pl.DataFrame:
    """How alike each two suppliers are that were compared and not linked; nil where a person has parted them."""
    schema = {"record_a": pl.String, "record_b": pl.String}
    parted = pl.DataFrame(sorted(options.separate_suppliers), schema=schema, orient="row")
    compared = links.look_alikes.filter(~pl.col("linked")).select(*schema, "score")
    codes = parties.filter(~pl.col("pooled"), ~pl.col("anonymous")).select("name", "supplier").unique()
    return (
        pl.concat([compared, parted.with_columns(score=0.0)])
        .join(codes, left_on="record_a", right_on="name")
        .join(codes, left_on="record_b", right_on="name")
        .group_by(low=pl.min_horizontal("^supplier.*$"), high=pl.max_horizontal("^supplier.*$"))
        .agg(likeness=pl.col("score").min())
        .sort("low", "high")
    )


def near_links(likeness: pl.DataFrame) -> pl.DataFrame:
    """Columns link and supplier: two rows for each two suppliers that may be one."""
    near = likeness.filter(pl.col("likeness") >= NEAR).with_row_index("link")
    return pl.concat([near.select("link", supplier=side) for side in ("low", "high")])


def _notes(registers_of_lines: int) -> list[str]:
    if not registers_of_lines:
        return []
    which = "One register lists" if registers_of_lines == 1 else f"{registers_of_lines} registers list"
    return [
        f"{which} invoice lines, each with its own id, so rows with one supplier, reference and day were "
        "taken as one invoice."
    ]
