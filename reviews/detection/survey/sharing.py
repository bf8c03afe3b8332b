"""What different suppliers have in common: references, and names that may be one."""

import numpy as np
import polars as pl
from rapidfuzz.distance import OSA
from rapidfuzz.process import cpdist

from ledger.references import core
from reviews.detection.keys import (
    among,
    distinct_within,
    groups_of,
    key_if_known,
    key_of,
    neighbours,
    repeated,
    sorted_by,
    tally,
)
from reviews.detection.results import Options
from reviews.detection.suppliers import NEAR, SupplierLinks

_FEW_SUPPLIERS = 4
_SHORTEST_NUMBER = 4
_CODE_DAYS = 1.4  # on average, for each supplier on a reference that is the payer's own code
_LIKENESS = pl.Schema({"low": pl.UInt32, "high": pl.UInt32, "likeness": pl.Float64})


def reference_marks(reused: pl.DataFrame) -> pl.DataFrame:
    """For rows whose reference recurs: how many suppliers use it, and whether the row may match another's."""
    on_reference = groups_of(reused["ref_hash"])
    keys = reused.select(visit=key_of("account", "day"), charge=key_of("ref_hash", "amount"))
    users = pl.Series(distinct_within(on_reference, reused["account"]))
    visits = pl.Series(distinct_within(on_reference, keys["visit"]))
    # Where a supplier has several rows on the reference, it may be their total that matches.
    summed = (pl.Series(np.bincount(on_reference)[on_reference]) > users) & (users <= _FEW_SUPPLIERS)
    charge_rows = tally(keys["charge"])
    return pl.DataFrame(
        {
            "ref_users": users,
            "ref_is_code": (users > _FEW_SUPPLIERS) & (visits >= _CODE_DAYS * users),
            "charge_rows": charge_rows,
            "shared": (users > 1) & ((charge_rows > 1) | summed),
        }
    )


def paid_to_near_suppliers(rows: pl.DataFrame, near: pl.DataFrame) -> pl.DataFrame:
    """The rows whose amount was also paid to a supplier that may be the same one."""
    rows = rows.filter(among("supplier", near["supplier"]))
    links = rows.select("id", "supplier", "amount").join(near, on="supplier")
    links = links.with_columns(charge=key_of("link", "amount"))
    both_paid = repeated(links.unique(["charge", "supplier"]), "charge")["charge"]
    return rows.filter(among("id", links.filter(among("charge", both_paid))["id"]))


def slips_between_suppliers(rows: pl.DataFrame) -> pl.DataFrame:
    """The rows of an amount and invoice date that a few suppliers share, on nearly one reference."""
    bill = pl.when(pl.col("amount") > 0, pl.col("ref").is_not_null()).then(key_if_known("dated", "amount"))
    bills = repeated(rows.select(slip_group=bill).with_row_index("at"), "slip_group")
    bills = sorted_by(bills.filter(tally(bills["slip_group"]) <= _FEW_SUPPLIERS), pl.col("slip_group"))
    compared = rows.select("supplier", "day", "ref")[bills["at"]].hstack(bills)
    one, other = (compared[at] for at in neighbours(bills["slip_group"], _FEW_SUPPLIERS - 1))
    apart = (one["supplier"] != other["supplier"]) & one["day"].ne_missing(other["day"])
    one, other = one.filter(apart), other.filter(apart)
    slipped = one.filter(_nearly_one(one["ref"], other["ref"])) if one.height else one
    bills = bills.filter(among("slip_group", slipped["slip_group"]))
    return rows[bills["at"]].hstack(bills.drop("at"))


def _nearly_one(a: pl.Series, b: pl.Series) -> pl.Series:
    edits = pl.Series(cpdist(a.to_list(), b.to_list(), scorer=OSA.distance, dtype=np.int32))
    lengths = pl.DataFrame({"a": a.str.len_chars(), "b": b.str.len_chars()}).cast(pl.Int32)
    only_added = edits == (lengths["a"] - lengths["b"]).abs()
    one_number = pl.DataFrame({"a": a, "b": b}).select(core(pl.col("a")) == core(pl.col("b"))).to_series()
    alike = (edits == 1) | only_added | one_number.fill_null(False)
    return alike & (edits > 0) & (lengths.min_horizontal() >= _SHORTEST_NUMBER)


def payments_by_amount(rows: pl.DataFrame) -> pl.DataFrame:
    """Each amount that several payments have, with how many."""
    payments = rows.select("amount", payment=key_of("amount", "doc", "day", "ref_hash"))
    # Hardly any payment has two rows of one amount, so only those are looked for.
    again = repeated(payments, "payment").filter(~pl.col("payment").is_first_distinct())
    amounts, counts = np.unique(rows["amount"].to_numpy(), return_counts=True)
    np.subtract.at(counts, np.searchsorted(amounts, again["amount"].to_numpy()), 1)
    return pl.DataFrame(
        {"amount": amounts[counts > 1], "amount_payments": counts[counts > 1].astype(np.int32)}
    )


def likeness_of(links: SupplierLinks, parties: pl.DataFrame, options: Options) -> pl.DataFrame:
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
