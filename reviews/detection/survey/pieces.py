"""Some rows of a ledger, coded for comparison and filed three ways. A piece depends on no other row.

`lines` is filed by vendor record. Two thin indexes, `by_reference` and `by_amount`, bring together the rows
that different suppliers have in common. The rest are small summaries.
"""

from collections.abc import Sequence

import polars as pl
from polars import col

from ledger import references
from ledger.frame import VOID, vendor_record
from reviews.detection.bundles import Bundle, Contents, slot_of
from reviews.detection.keys import PARTY, key_if_known, look_up
from reviews.detection.prepare.listings import DOCUMENT
from reviews.detection.suppliers.census import details_of, parties_of

# Raise it when a piece's contents change, so that stored ones are made again.
PIECE_VERSION = f"3-{pl.__version__}"
ROWS_PER_PIECE = 500_000

_AS_THEY_ARE = [
    "id", "register", "proposed", "amount", "currency", "paid_on", "payee", "vendor", "reference",
    "line_number", "cost_centre", "purchase_order", "description", "party",
]  # fmt: skip
_INDEXED = ["id", "register", "party", "currency", "amount", "day", "ref_hash", "doc"]
RECORD_SLOT = slot_of(vendor_record().fill_null(""))
INDEX_SLOTS = {
    "by_reference": slot_of(pl.coalesce("digits", "ref_hash")),
    "by_amount": slot_of(col("amount").abs()),
}


def holding(pieces: Sequence[Bundle], registers: Sequence[int]) -> list[Bundle]:
    """The pieces that have a row of these registers."""
    return [piece for piece in pieces if piece["referenced"]["register"].is_in(registers).any()]


def piece_of(ledger: pl.DataFrame) -> Contents:
    ledger = ledger.with_columns(PARTY)
    summaries = summaries_of(ledger)
    return {**summaries, **coded(ledger, summaries["parties"])}


def summaries_of(ledger: pl.DataFrame) -> Contents:
    """The ledger has `party`, a key for vendor and payee together."""
    return {
        "rows": ledger.height,
        "undated": ledger["invoice_date"].has_nulls(),
        "currencies": ledger["currency"].unique().to_list(),
        "parties": parties_of(ledger),
        "details": details_of(ledger),
        "centres": ledger.group_by(centre=col("cost_centre").hash()).len("rows"),
    }


def coded(ledger: pl.DataFrame, parties: pl.DataFrame) -> Contents:
    # An unpaid row has no day until it is given one: its invoice date says little about when it will be paid.
    day = pl.coalesce("paid_on", pl.when(~col("proposed")).then("invoice_date"))
    lines = ledger.select(
        *_AS_THEY_ARE,
        ref=references.usable(ledger["reference"]),
        doc=DOCUMENT,
        day=day.cast(pl.Int32),
        dated=col("invoice_date").cast(pl.Int32),
        void=col("status").eq_missing(VOID),
        slot=look_up(ledger["party"], parties["party"], parties.select(RECORD_SLOT).to_series()),
    ).with_columns(ref_hash=key_if_known("ref"), digits=references.core(col("ref")))
    lines = lines.with_columns(digits=key_if_known("digits"), shape=references.shape(col("ref")))
    thin = lines.with_columns(doc=key_if_known("doc"))
    by_reference = thin.select(
        *_INDEXED, "digits", col("cost_centre").hash(), slot=INDEX_SLOTS["by_reference"]
    )
    by_amount = thin.select(*_INDEXED, "dated", "void", "ref", slot=INDEX_SLOTS["by_amount"])
    return {
        "lines": lines,
        "by_reference": by_reference,
        "by_amount": by_amount,
        "days": lines.group_by("day").len("rows").drop_nulls(),
        "referenced": lines.group_by("register").agg(rows=col("ref_hash").count()),
    }
