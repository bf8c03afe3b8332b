"""What a programmer would write in ten minutes: an exact match on vendor, folded reference and amount."""

import csv
import re
import unicodedata
from decimal import Decimal
from pathlib import Path

from evals.benchmark.job import Job, Meter

_NOT_ALPHANUMERIC = re.compile(r"[\W_]+")


def run(job: Job, meter: Meter) -> None:
    first_seen: dict[tuple[str, str, Decimal], int] = {}
    pairs = []
    with Path(job.register).open(encoding="utf-8-sig", newline="") as file:
        rows = csv.reader(file)
        header = next(rows)
        vendor, amount = header.index(job.vendor_column), header.index(job.columns["amount"])
        reference = header.index(job.columns["reference"]) if "reference" in job.columns else None
        for position, row in enumerate(rows):
            text = "" if reference is None else row[reference]
            folded = _NOT_ALPHANUMERIC.sub("", unicodedata.normalize("NFKC", text).upper())
            first = first_seen.setdefault((row[vendor], folded, Decimal(row[amount])), position)
            if first != position:
                pairs.append((first, position))
    with job.file("script.csv").open("w", newline="") as file:
        csv.writer(file).writerows([("a", "b"), *pairs])
    meter.done("read, match and write")
