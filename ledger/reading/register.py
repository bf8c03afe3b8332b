"""Reads one register."""

import re
from pathlib import Path

import polars as pl

from ledger.frame import PAYMENT_SCHEMA, VENDOR_SCHEMA, conform
from ledger.money import UNNAMED_CURRENCY
from ledger.reading.report import ReadError, Reading, ReadOptions

NAMES = {
    "document": "document id voucher vouchernumber",
    "paid_on": "paymentdate appaymentdate date issued",
    "invoice_date": "invoicedate documentdate",
    "payee": "payee vendorname supplier",
    "vendor": "vendor vendornumber vendornum",
    "reference": "invoice invoicenumber documentnumber invnum invoiceref reference",
    "method": "method",
    "status": "status",
    "cost_centre": "costcentre department agencycode",
    "amount": "amount amt",
    "currency": "currency",
}


def _printed(lines: list[str]) -> pl.DataFrame:
    top = next(n for n, line in enumerate(lines) if line.split()[:2] == ["ID", "ISSUED"])
    heads = list(re.finditer(r"INVOICE REF|COST CENTRE|\S+", lines[top]))[:-1]
    rows = []
    for n, line in enumerate(lines[top + 1 :], top + 2):
        if not line.strip():
            break
        rest, amount = line.rsplit(None, 1)
        ends = [head.start() for head in heads[1:]] + [len(rest)]
        cells = {head[0]: rest[head.start() : end] for head, end in zip(heads, ends, strict=True)}
        rows.append({"row": n, **cells, "AMOUNT": amount})
    return pl.DataFrame(rows)


def read_register(
    path: Path, options: ReadOptions = ReadOptions(), *, name: str | None = None, keep_cells: bool = False
) -> Reading:
    data = path.read_bytes()
    if b"ID   ISSUED" in data[:4000]:
        table = _printed(data.decode().splitlines())
    else:
        table = pl.read_csv(data, infer_schema=False).with_row_index("row", 2)
    headers = table.columns[1:]
    columns = {
        field: header
        for field, names in NAMES.items()
        for header in headers
        if re.sub(r"[^a-z]", "", header.lower()) in names.split()
    }
    if "amount" not in columns:
        raise ReadError(f"{name or path.name} has no amount column.", headers=headers)
    text = {field: pl.col(header).str.strip_chars().replace("", None) for field, header in columns.items()}
    text["amount"] = (text["amount"].str.replace_all(",", "").cast(pl.Decimal(30, 2)) * 100).cast(pl.Int64)
    text.setdefault("currency", pl.lit(options.currency or UNNAMED_CURRENCY))
    for field in {"paid_on", "invoice_date"} & set(text):
        text[field] = text[field].str.to_date("%Y-%m-%d", strict=False)
    payments = conform(table.select("row", **text), PAYMENT_SCHEMA)
    if keep_cells:
        payments = payments.with_columns(table.select(cells=pl.concat_list(pl.col(headers).fill_null(""))))
    return Reading(name or path.name, "csv", payments, headers, columns, "|".join(headers)[:64])


def unpack(path: Path, name: str, folder: Path) -> list[tuple[str, Path]]:
    return [(name, path)]


def read_vendors(path: Path, *, name: str | None = None) -> pl.DataFrame:
    return conform(pl.read_csv(path, infer_schema=False), VENDOR_SCHEMA)
