from datetime import date

import polars as pl

from ledger.frame import LEDGER_SCHEMA, conform

USUAL = {
    "register": 0,
    "proposed": False,
    "paid_on": date(2025, 3, 4),
    "payee": "Finch Glass",
    "vendor": "V40",
    "reference": "INV-48213",
    "currency": "USD",
    "amount": 184_317,
}


def ledger(*rows):
    """Payments with the ids 1, 2, 3..., each the usual one but for the fields given."""
    full = [USUAL | {"id": number, "row": number} | row for number, row in enumerate(rows, 1)]
    return conform(pl.DataFrame(full, infer_schema_length=None), LEDGER_SCHEMA)
