"""Who is paid: a vendor record, or one named payee of a record that many share."""

from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from statistics import median

import polars as pl
from rapidfuzz import fuzz

from ledger.frame import VENDOR_SCHEMA, conform, vendor_record
from ledger.names import payees
from ledger.names.payee_words import COMMON
from ledger.names.payees import Name

DETAILS = ("tax_id", "bank_account", "address")
_FOLD: dict[str, Callable[[str], str | None]] = {
    "tax_id": payees.fold_tax_id,
    "address": payees.fold_address,
    "bank_account": str,
}

# With this many codes behind withheld names, the payer evidently gives each person a code.
_PERSONAL_CODES = 5


@dataclass(slots=True)
class Identity:
    key: str
    record: str
    label: str | None = None  # the name under which it is most often paid
    rows: int = 0
    names: dict[Name, int] = field(default_factory=dict)  # with the rows of each
    details: set[tuple[str, str]] = field(default_factory=set)  # such as ("tax_id", "123")

    @property
    def coded(self) -> bool:
        return self.key == self.record and self.key.startswith("#")


@dataclass(frozen=True)
class Identities:
    by_key: dict[str, Identity]
    parties: pl.DataFrame  # those given, with their identity and whether their record is pooled
    withheld: set[str]  # the records that are paid only under withheld names, which are judged together


def find_identities(parties: pl.DataFrame, ledger: pl.DataFrame, vendors: pl.DataFrame | None) -> Identities:
    """`parties` holds all those of each record that is among them, the busiest first."""
    listed = parties.select("vendor", "payee", "rows", "record").rows()
    texts = {payee for _, payee, _, _ in listed if payee}
    withheld = set(filter(payees.is_withheld, texts))
    names = {text: payees.read_names(text) for text in texts - withheld}
    named = [names.get(p, []) if not (v and p and payees.repeats_code(p, v)) else [] for v, p, _, _ in listed]
    pooled, nameless = _pooled_records(listed, named, withheld)

    by_key: dict[str, Identity] = {}
    keys: list[str | None] = []
    for (_, payee, rows, record), own in zip(listed, named, strict=True):
        key = record
        if record in pooled:
            key = f"{record}@{own[0].key}" if own else None
        keys.append(key)
        if key is None:
            continue
        identity = by_key.get(key) or by_key.setdefault(key, Identity(key, record))
        identity.rows += rows
        if own and not identity.names:
            identity.label = payee
        for name in own:
            identity.names[name] = identity.names.get(name, 0) + rows
    parties = parties.with_columns(
        identity=pl.Series(keys, dtype=pl.String),
        pooled=pl.Series([record in pooled for *_, record in listed], dtype=pl.Boolean),
    )
    _add_details(by_key, ledger, parties)
    if vendors is not None:
        _add_master_file(by_key, vendors)
    return Identities(by_key, parties, nameless)


def _pooled_records(
    listed: list[tuple], named: list[list[Name]], withheld: set[str]
) -> tuple[set[str], set[str]]:
    """And those that are paid only under withheld names."""
    names: dict[str, list[tuple[Name, int]]] = defaultdict(list)
    hidden: Counter[str] = Counter()
    pooled = set()
    for (vendor, payee, rows, record), own in zip(listed, named, strict=True):
        if own:
            names[record].append((own[0], rows))
        elif payee in withheld:
            hidden[record] += rows
        if vendor and payees.is_pool_code(vendor):
            pooled.add(record)
    pooled.update(record for record, found in names.items() if len(found) > 1 and _is_pool(record, found))
    nameless = {record: rows for record, rows in hidden.items() if record not in names}
    personal = sum(record.startswith("#") for record in nameless) >= _PERSONAL_CODES
    most = sum(nameless.values()) / 2
    pooled.update(r for r, rows in nameless.items() if not (personal and r.startswith("#") and rows < most))
    return pooled, set(nameless)


def _is_pool(record: str, names: list[tuple[Name, int]]) -> bool:
    """Its names are mostly unrelated, and more of them than a change of name or two explains."""
    families = _families(names)
    if set(record[1:]) in ({"0"}, {"9"}) and len(families) > 1:
        return True
    if len(families) < 3 or max(map(len, families)) * 2 > len(names):
        return False
    return len(families) > 3 or median(map(sum, families)) <= 2


def _families(names: list[tuple[Name, int]]) -> list[list[int]]:
    """The rows of each name, grouped by the first word that is the name's own."""
    families: dict[str, list[int]] = {}
    for name, rows in names:
        head = next(
            (word for word in name.words if word not in COMMON and len(word) > 1 and word.isalpha()), name.key
        )
        known = [word for word in name.words if word in families]
        if not known and len(families) < 10:
            known = [other for other in families if fuzz.ratio(head, other) >= 80]
        families.setdefault(known[0] if known else head, []).append(rows)
    return list(families.values())


def details_in(ledger: pl.DataFrame) -> list[str]:
    return [name for name in DETAILS if name in ledger.columns and ledger[name].null_count() < ledger.height]


def _add_details(by_key: dict[str, Identity], ledger: pl.DataFrame, parties: pl.DataFrame) -> None:
    for column in details_in(ledger):
        given = ledger.select("vendor", "payee", column).drop_nulls(column).unique()
        given = given.join(parties, on=["vendor", "payee"], nulls_equal=True).drop_nulls("identity")
        for key, text in given.select("identity", column).iter_rows():
            if value := _FOLD[column](text):
                by_key[key].details.add((column, value))


def _add_master_file(by_key: dict[str, Identity], vendors: pl.DataFrame) -> None:
    master = conform(vendors, VENDOR_SCHEMA).select(vendor_record(), "payee", *DETAILS)
    master = master.filter(pl.col("record").is_in(list(by_key)))
    for record, payee, *details in master.sort("record", "payee").iter_rows():
        identity = by_key[record]
        if payee and not payees.is_withheld(payee):
            identity.label = identity.label or payee
            for name in payees.read_names(payee):
                identity.names.setdefault(name, 0)
        for column, text in zip(DETAILS, details, strict=True):
            if text and (value := _FOLD[column](text)):
                identity.details.add((column, value))
