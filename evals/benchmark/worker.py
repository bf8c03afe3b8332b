"""The timed process: `python -m evals.benchmark.worker CONTENDER FOLDER` prints its stages as JSON."""

import json
import sys
from contextlib import redirect_stdout
from dataclasses import asdict
from importlib import import_module
from pathlib import Path

from evals.benchmark.job import Job, Meter


def main(name: str, folder: str) -> None:
    meter, job = Meter(), Job.load(Path(folder))
    with job.file(f"{name}.out").open("w", encoding="utf-8") as out, redirect_stdout(out):
        contender = import_module(f"evals.benchmark.contenders.{name}")
        meter.done("start")
        contender.run(job, meter)
    print(json.dumps(meter.stages, default=asdict))


if __name__ == "__main__":
    main(*sys.argv[1:])
