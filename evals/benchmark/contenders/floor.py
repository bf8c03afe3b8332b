"""Merely loading the file with Polars, as text. Nothing built on Polars can be quicker."""

import polars as pl

from evals.benchmark.job import Job, Meter


def run(job: Job, meter: Meter) -> None:
    pl.read_csv(job.register, infer_schema=False)
    meter.done("read")
