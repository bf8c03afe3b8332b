"""The registers that the benchmark uploads."""

from dataclasses import dataclass
from pathlib import Path

import polars as pl

from evals.benchmark.preparing import generated_job

PROPOSED_ROWS = 2_000


@dataclass(frozen=True)
class Files:
    history: Path
    proposed: Path  # the payments that come next, with some repeats of earlier ones
    later: Path  # another export, to import while people decide


def write_files(payments: int, folder: Path) -> Files:
    """One payment in fifty is a planted duplicate, so a million give about 20,000 pairs."""
    files = Files(folder / "history.csv", folder / "proposed.csv", folder / "later.csv")
    run, later = min(PROPOSED_ROWS, payments // 10), payments // 5
    job = generated_job(payments + run + later, 1, folder, plants=payments // 40)
    rows = pl.read_csv(job.register, infer_schema=False)
    rows.head(payments).write_csv(files.history)
    rows.slice(payments, run).write_csv(files.proposed)
    rows.tail(later).write_csv(files.later)
    Path(job.register).unlink()
    return files
