"""Which missing column would help most.

A column that a ledger lacks cannot be tried on that ledger. So the hard corpus, which has them all,
is cut down to the ledger's columns, and each missing one is put back in turn.
"""

from dataclasses import dataclass

import polars as pl

from evals.corpus import hard_folder
from evals.scoring.keyed import KeyedLedger, read_hard_corpus
from evals.scoring.register import Result, result
from ledger.frame import LEDGER_SCHEMA, conform
from ledger.reading import FIELD_LABELS
from reviews.detection import detect

_OPTIONAL = [
    "reference",
    "invoice_date",
    "paid_on",
    "document",
    "payee",
    "vendor",
    "cost_centre",
    "status",
    "purchase_order",
    "description",
]


@dataclass(frozen=True)
class MissingColumn:
    column: str
    label: str
    sample_duplicates: int
    duplicates_gained: int  # by the likely tier
    false_alarms_gained: int  # by it too; below zero where the column removes some

    @property
    def worth(self) -> int:
        return self.duplicates_gained - self.false_alarms_gained


def missing_columns(ledger: pl.DataFrame) -> list[MissingColumn]:
    """The most helpful first."""
    missing = [name for name in _OPTIONAL if ledger[name].null_count() == ledger.height]
    if not missing:
        return []
    sample = read_hard_corpus(hard_folder())
    before = _without(sample, missing)
    columns = []
    for name in missing:
        after = _without(sample, [other for other in missing if other != name])
        gained = after.recall.likely.count - before.recall.likely.count
        alarms = after.other_pairs.likely.pairs - before.other_pairs.likely.pairs
        columns.append(MissingColumn(name, FIELD_LABELS[name], len(sample.known), gained, alarms))
    return sorted(columns, key=lambda column: -column.worth)


def _without(sample: KeyedLedger, columns: list[str]) -> Result:
    return result(sample, detect(conform(sample.ledger.drop(columns), LEDGER_SCHEMA)).pairs)
