"""Checks the reference corpus's key against its printed files.

It works every label out afresh from the text. It imports nothing of this project, so a mistake
in the generator, the reader or the engine cannot hide here as well.
"""

import csv
import re
import unicodedata
from collections import Counter
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from itertools import combinations, pairwise
from pathlib import Path

PAIRS_BY_LABEL = {
    "same_key": 12,
    "reference_variant": 14,
    "payee_variant": 12,
    "payee_and_reference_variant": 6,
    "amount_split": 12,
    "recurring_charge": 96,
    "instalment_schedule": 42,
    "cost_centre_split": 20,
    "shared_reference": 18,
    "round_amount_coincidence": 20,
}
SIZE = {"files": 60, "files with no duplicate": 20, "payments": 840}

_ROW = re.compile(r"^  (P\d+) +(\d{4}-\d\d-\d\d) +(.+?) +(V-\d+) +(\S+) +\w+ +(CC-\d+) +([\d,.]+)$", re.M)
_FILLER = {"THE", "AND", "INC", "LLC", "LTD"}
_NOTHING = Decimal("0.00")

Label = tuple[str, Decimal]  # a reason or pattern, and the excess


@dataclass(frozen=True)
class Row:
    id: str
    day: date
    payee: str
    vendor: str
    reference: str
    centre: str
    amount: Decimal


def check_labels(folder: Path) -> list[str]:
    """Every way in which the key and the files disagree. An empty list is a pass."""
    problems: list[str] = []
    derived: dict[tuple[str, str, str], Label] = {}
    files, payments = sorted(folder.glob("*.txt")), 0
    for path in files:
        text = path.read_text(encoding="utf-8")
        rows = _rows(text)
        payments += len(rows)
        problems += [f"{path.name}: {problem}" for problem in _controls(text, rows)]
        derived |= {
            (path.name, a.id, b.id): label for a, b in combinations(rows, 2) if (label := _label(a, b, rows))
        }
    keyed = _key(folder / "key.csv", problems)
    problems += [
        f"{' '.join(pair)}: the key says {_told(keyed.get(pair))}, the file shows {_told(derived.get(pair))}"
        for pair in sorted(keyed.keys() | derived.keys())
        if keyed.get(pair) != derived.get(pair)
    ]
    overpaid = {file for (file, _, _), (_, excess) in derived.items() if excess}
    counts = Counter(label for label, _ in derived.values())
    counts.update(dict(zip(SIZE, [len(files), len(files) - len(overpaid), payments], strict=True)))
    wanted = PAIRS_BY_LABEL | SIZE
    return problems + [f"{what}: {counts[what]}, not {n}" for what, n in wanted.items() if counts[what] != n]


def _key(path: Path, problems: list[str]) -> dict[tuple[str, str, str], Label]:
    keyed = {}
    for line in csv.DictReader(path.read_text(encoding="utf-8").splitlines()):
        pair = (line["file"], line["a"], line["b"])
        if pair in keyed:
            problems.append(f"{' '.join(pair)}: listed twice in the key")
        keyed[pair] = (line["label"], Decimal(line["excess"]))
    return keyed


def _told(label: Label | None) -> str:
    return f"{label[0]} with excess {label[1]}" if label else "nothing"


def _rows(text: str) -> list[Row]:
    return [
        Row(id_, date.fromisoformat(day), payee, vendor, _fold(ref), centre, Decimal(amount.replace(",", "")))
        for id_, day, payee, vendor, ref, centre, amount in _ROW.findall(text)
    ]


def _controls(text: str, rows: list[Row]) -> list[str]:
    read = {"Payments listed": str(len(rows)), "Register total": f"{sum(row.amount for row in rows):,}"}
    return [
        f"“{title}” is not {value}"
        for title, value in read.items()
        if not re.search(rf"^  {title} +{re.escape(value)}$", text, re.M)
    ]


def _fold(reference: str) -> str:
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", reference).upper()))


def _label(a: Row, b: Row, rows: list[Row]) -> Label | None:
    if a.amount == b.amount:
        return _equal_amounts(a, b, rows)
    if a.reference != b.reference:
        return None
    if not _one_supplier(a, b):
        return "shared_reference", _NOTHING
    invoice = [row.amount for row in rows if (row.vendor, row.reference) == (a.vendor, a.reference)]
    if max(invoice) * 2 != sum(invoice):
        return ("cost_centre_split" if a.centre != b.centre else "unexplained parts"), _NOTHING
    return ("amount_split", min(a.amount, b.amount)) if max(invoice) in (a.amount, b.amount) else None


def _equal_amounts(a: Row, b: Row, rows: list[Row]) -> Label:
    if not _one_supplier(a, b):
        return "an unexplained equal amount", _NOTHING
    one_record = a.vendor == b.vendor
    if a.reference == b.reference:
        return ("same_key" if one_record else "payee_variant"), a.amount
    if _rekeyed(a.reference, b.reference) or _rekeyed(b.reference, a.reference):
        return ("reference_variant" if one_record else "payee_and_reference_variant"), a.amount
    series = [row for row in rows if (row.vendor, row.amount) == (a.vendor, a.amount)]
    if len(series) >= 3 and all(26 <= (y.day - x.day).days <= 35 for x, y in pairwise(series)):
        numbered = [f"{series[0].reference[:-2]}{n:02}" for n in range(1, len(series) + 1)]
        instalments = [row.reference for row in series] == numbered
        return ("instalment_schedule" if instalments else "recurring_charge"), _NOTHING
    is_round = one_record and a.amount % 100 == 0
    return ("round_amount_coincidence" if is_round else "an unexplained equal amount"), _NOTHING


def _rekeyed(original: str, copy: str) -> bool:
    transposed = {
        original[:at] + original[at + 1] + original[at] + original[at + 2 :]
        for at in range(len(original) - 1)
        if original[at : at + 2].isdigit()
    }
    return copy in {*transposed, re.sub(r"^([A-Z]*)0", r"\1", original), re.sub(r"^[A-Z]+", "", original)}


def _one_supplier(a: Row, b: Row) -> bool:
    """The same first word, and each other word the same or abbreviated."""
    first, second = ([w for w in re.findall(r"\w+", r.payee.upper()) if w not in _FILLER] for r in (a, b))
    if len(first) != len(second) or first[0] != second[0]:
        return False
    words = (sorted(pair, key=len) for pair in zip(first, second, strict=True))
    return all(re.match(".*".join(short), full) for short, full in words)
