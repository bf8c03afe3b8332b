"""Keeps each vendor record's names in step with its payments, since a record may be renamed."""

from collections.abc import Sequence

import polars as pl

from ledger.db.bulk import update_instances
from ledger.db.frames import as_frame
from ledger.frame import vendor_record
from ledger.models import Vendor
from ledger.names.payees import is_withheld, repeats_code
from reviews.detection.bundles import Bundle, gathered
from reviews.detection.suppliers.census import merged_parties
from reviews.services.jobs.attempts import Attempt

BATCH_ROWS = 2_500
MOST_NAMES = 500  # a pooled record has one for each person, and is searched through its payments


_STORED = pl.Schema(
    {"pk": pl.Int64, **dict.fromkeys(["key", "code", "name", "other_names"], pl.String), "register": pl.Int64}
)


def follow_renames(attempt: Attempt, pieces: Sequence[Bundle], new: Sequence[Bundle] | None = None) -> None:
    """A record takes the last real name that it was paid under, unless a vendor master file names it.

    With `new`, only the records that are paid in those pieces.
    """
    stored = Vendor.objects.filter(organisation=attempt.organisation).exclude(code="")
    theirs = pl.lit(True)
    if new is not None:
        if not new:
            return
        paid = gathered(new, "parties").select(vendor_record())
        theirs = vendor_record().is_in(paid["record"].implode())
        stored = stored.filter(key__in=paid["record"].drop_nulls().to_list())
    parties = merged_parties(piece["parties"].filter(theirs) for piece in pieces)
    vendors = as_frame(stored.values_list(*_STORED), _STORED).join(
        _names_by_record(parties), on="key", how="left"
    )
    as_ever = (pl.col("names") == pl.concat_list("name")) & (pl.col("other_names") == "")
    changed = []
    for pk, _, code, name, others, register, names in vendors.filter(~as_ever.fill_null(False)).iter_rows():
        names = names or []
        from_master = name and not register
        known = [name, *names] if from_master else [*names, name]
        current = known[0]
        if len(names) > 1 or from_master:
            current = next((one for one in known if is_a_name(one, code)), current)
        rest = "\n".join(other for other in names if other.upper() != current.upper())
        if (current, rest) != (name, others):
            changed.append(Vendor(pk=pk, name=current, other_names=rest))
    for start in range(0, len(changed), BATCH_ROWS):
        with attempt.writing():
            update_instances(changed[start : start + BATCH_ROWS], ["name", "other_names"])


def is_a_name(text: str, code: str) -> bool:
    """Not a stand-in such as REDACTED, nor the record's number again."""
    return bool(text) and not repeats_code(text, code) and not is_withheld(text)


def _names_by_record(parties: pl.DataFrame) -> pl.DataFrame:
    """The latest first."""
    return (
        parties.drop_nulls(["vendor", "payee"])
        .sort("day", "id", descending=True, nulls_last=True)
        .select(vendor_record(), "payee", upper=pl.col("payee").str.to_uppercase())
        .unique(["record", "upper"], keep="first", maintain_order=True)
        .group_by(key="record")
        .agg(names=pl.col("payee").head(MOST_NAMES))
    )
