"""What has to be known about the whole ledger before its suppliers can be judged apart."""

from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import polars as pl

from ledger import references
from ledger.frame import VOID
from reviews.detection.incidents import released_twice
from reviews.detection.keys import among, is_repeated, key_if_known, key_of, look_up, repeated, tally
from reviews.detection.listings import DOCUMENT
from reviews.detection.parcels import Parcel
from reviews.detection.results import Options
from reviews.detection.suppliers import NEAR, SupplierLinks, link_suppliers

# A register lists lines when at least so many of its invoices, and such a share of them, have several.
_LINE_LEVEL = ((2, 0.5), (4, 0.1), (20, 0.05))
_FEW_SUPPLIERS = 4

_AS_THEY_ARE = [
    "id", "register", "proposed", "amount", "currency", "paid_on", "payee", "vendor", "reference",
    "line_number", "cost_centre", "purchase_order", "description",
]  # fmt: skip
_SURVEYED = [
    "id", "register", "record", "account", "ref_hash", "amount", "day", "dated", "doc", "cost_centre", "void",
]  # fmt: skip
_LIKENESS = pl.Schema({"low": pl.UInt32, "high": pl.UInt32, "likeness": pl.Float64})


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
    with ThreadPoolExecutor(1) as aside:
        coding = aside.submit(_coded_lines, ledger, options)
        links = link_suppliers(ledger, options)
    parties = _coded_parties(links)
    lines = _with_parties(coding.result(), parties)
    reused = lines.select(_SURVEYED).filter(lines["reused"])
    found = [one for one in _registers_of_lines(lines, reused) if one not in options.lists_lines]
    levels = {**dict.fromkeys(found, True), **options.lists_lines}
    likeness = _likeness(links, parties, options)
    unreferenced = lines.select(_SURVEYED).filter(pl.col("ref_hash").is_null())
    repeats = pl.concat([reused, unreferenced]).with_columns(lists_lines=_lists_lines(levels))
    survey = Survey(
        suppliers=links.suppliers,
        look_alikes=links.look_alikes,
        likeness=likeness,
        incidents=released_twice(repeats, lines["day"]),
        without=sorted(options.without),
        notes=_notes(len(found)),
    )
    lines = _mark_shared(lines, reused, near_links(likeness))
    return survey, lines.with_columns(lists_lines=_lists_lines(levels)).drop("reused")


def _coded_lines(ledger: pl.DataFrame, options: Options) -> pl.DataFrame:
    # An unpaid row has no day until it is given one: its invoice date says little about when it will be paid.
    day = pl.coalesce("paid_on", pl.when(~pl.col("proposed")).then("invoice_date"))
    lines = ledger.select(
        *_AS_THEY_ARE,
        party=key_of("vendor", "payee"),
        ref=references.usable(ledger["reference"]),
        doc=DOCUMENT,
        day=day.cast(pl.Int32),
        dated=pl.col("invoice_date").cast(pl.Int32),
        void=pl.col("status").eq_missing(VOID) & ("voided" not in options.without),
    ).with_columns(ref_hash=key_if_known("ref"))
    # The share of all rows that a row's cost centre has is needed only to stand in for an invoice date.
    undated = lines["dated"].has_nulls()
    share = tally(lines["cost_centre"].hash()) / lines.height if undated else pl.lit(1)
    return lines.with_columns(reused=is_repeated(lines["ref_hash"]), centre_share=share.cast(pl.Float32))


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


def _with_parties(lines: pl.DataFrame, parties: pl.DataFrame) -> pl.DataFrame:
    """A supplier has one `account` in each currency, and amounts are compared only within an account."""
    at = look_up(lines["party"], parties["party"], pl.int_range(parties.height, dtype=pl.UInt32, eager=True))
    lines = lines.drop("party").hstack(parties.select("anonymous", "record", "supplier")[at])
    several = (lines["currency"] != lines["currency"].first()).any() if lines.height else False
    account = pl.struct("supplier", "currency").rank("dense") if several else pl.col("supplier")
    return lines.with_columns(account=account)


def _lists_lines(levels: Mapping[int, bool]) -> pl.Expr:
    """Null for a register that does not plainly list lines, and that nobody has spoken for."""
    if not levels:
        return pl.lit(None, pl.Boolean)
    return pl.col("register").replace_strict(levels, default=None, return_dtype=pl.Boolean)


def _registers_of_lines(lines: pl.DataFrame, reused: pl.DataFrame) -> list[int]:
    """The registers in which many invoices have several different lines, each with its own id."""
    invoice = pl.when(pl.col("doc").is_not_null()).then(key_of("register", "record", "ref_hash", "day"))
    rows = repeated(reused.select("register", "doc", "amount", "cost_centre", invoice=invoice), "invoice")
    if rows.is_empty():
        return []
    own_ids = (pl.col("doc").n_unique() > 1) & (key_of("amount", "cost_centre").n_unique() > 1)
    several = rows.group_by("register", "invoice").agg(extra=pl.len() - 1, own_ids=own_ids)
    several = several.group_by("register").agg(pl.col("extra", "own_ids").sum())
    sizes = dict(lines.group_by("register").agg(pl.col("ref_hash").count()).iter_rows())
    return sorted(
        register
        for register, extra, count in several.iter_rows()
        if any(count >= least and count >= share * (sizes[register] - extra) for least, share in _LINE_LEVEL)
    )


def _mark_shared(lines: pl.DataFrame, reused: pl.DataFrame, near: pl.DataFrame) -> pl.DataFrame:
    """Count the suppliers that use each reference, and mark the lines that may match another supplier's."""
    first_use = key_of("ref_hash", "account").is_first_distinct()
    uses = reused.select(
        "ref_hash", user=pl.when(first_use).then("ref_hash"), charge=key_of("ref_hash", "amount")
    )
    counted = uses.with_columns(users=tally(uses["user"])).filter(pl.col("users") > 1).unique("ref_hash")
    users = look_up(uses["ref_hash"], counted["ref_hash"], counted["users"]).fill_null(1)
    # Where a supplier has several rows on the reference, it may be their total that matches.
    summed = (tally(uses["ref_hash"]) > users) & (users <= _FEW_SUPPLIERS)
    shared = (users > 1) & (is_repeated(uses["charge"]) | summed)
    at = lines["reused"].arg_true()
    lines = lines.with_columns(
        ref_users=users.clear(lines.height).scatter(at, users).fill_null(1),
        shared=shared.clear(lines.height).scatter(at, shared).fill_null(False),
    )
    if near.is_empty():
        return lines
    rows = lines.select("id", "supplier", "amount").filter(among("supplier", near["supplier"]))
    rows = rows.join(near, on="supplier").with_columns(charge=key_of("link", "amount"))
    both_paid = repeated(rows.unique(["charge", "supplier"]), "charge")["charge"]
    return lines.with_columns(pl.col("shared") | among("id", rows.filter(among("charge", both_paid))["id"]))


def _likeness(links: SupplierLinks, parties: pl.DataFrame, options: Options) -> pl.DataFrame:
    """How alike each two suppliers are that were compared and not linked; nil where a person parted them."""
    if links.look_alikes["linked"].all() and not options.separate_suppliers:
        return _LIKENESS.to_frame()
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
