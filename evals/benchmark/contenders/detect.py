"""The real `duppay detect`, from start-up to its last line of output."""

import runpy
import sys

from evals.benchmark.job import Job, Meter


def run(job: Job, meter: Meter) -> None:
    sys.argv = ["duppay", "detect", job.register, "--format", "csv"]
    runpy.run_module("duppay_site", run_name="__main__")
    meter.done("read, detect and write")
