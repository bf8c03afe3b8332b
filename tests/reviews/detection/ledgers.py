"""Small invented ledgers. A payment's id is its position, from 1."""

from datetime import date, timedelta

import polars as pl

from ledger.frame import LEDGER_SCHEMA, conform
from ledger.money import minor_units
from reviews.detection import detect, recheck
from reviews.detection.results import Options

START = date(2025, 3, 4)
OTHER = {"payee": "Tolliver Signs", "vendor": "V88"}
OWN = object()


def paid(day, reference="48213", amount="660.18", *, dated=None, document=OWN, **fields):
    """`day` and `dated` count from START. Each payment has a document of its own unless told otherwise."""
    row = {
        "payee": "Finch Glass",
        "vendor": "V40",
        "currency": "USD",
        "register": 0,
        "proposed": False,
        **fields,
    }
    return {
        **row,
        "paid_on": None if day is None else START + timedelta(day),
        "invoice_date": None if dated is None else START + timedelta(dated),
        "reference": reference,
        "amount": minor_units(amount, row["currency"]),
        "document": document,
    }


def ledger_of(*payments):
    rows = [
        {
            **row,
            "id": at,
            "row": at,
            "document": str(7000 + at) if row["document"] is OWN else row["document"],
        }
        for at, row in enumerate(payments, 1)
    ]
    return conform(pl.DataFrame(rows, schema=LEDGER_SCHEMA), LEDGER_SCHEMA)


def detected(*payments, **options):
    return detect(ledger_of(*payments), Options(**options))


def rechecked(pairs, *payments):
    return recheck(ledger_of(*payments), pl.DataFrame(pairs, schema=["a", "b"], orient="row"))


def listed(found, tier=None):
    pairs = found.pairs if tier is None else found.pairs.filter(tier=tier)
    return sorted(pairs.select("a", "b", "reason").rows())


def tiers(found):
    return sorted(found.pairs.select("reason", "tier").rows())


def other_invoices(count, prefix="", **fields):
    """A supplier's ordinary history: distinct amounts, on a sparse series of five-digit numbers."""
    return [
        paid(100 + 3 * n, f"{prefix}{50_000 + 137 * n}", f"{1000 + 61 * n * n}.{n % 89 + 10}", **fields)
        for n in range(count)
    ]
