import os
import platform
import shutil
from argparse import ArgumentParser
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from evals.benchmark.job import Job
from evals.benchmark.preparing import generated_job, given_job
from evals.benchmark.race import OWN, RIVALS, Race, race
from evals.benchmark.tables import show_race
from evals.commands import MeasuringCommand, positive
from ledger.errors import InputError
from ledger.reading.arguments import add_reading_arguments

_DEFAULT_SIZE = 250_000
_FEWEST, _MOST = 1_000, 10_000_000


class Command(MeasuringCommand):
    help = "Time detection by stage, beside a plain script, Splink, and merely loading the file."

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        add = parser.add_argument
        add(
            "file", type=Path, nargs="?", metavar="FILE", help="a register; without one, it generates its own"
        )
        add("--key", type=Path, metavar="FILE", help="the register's known pairs, to measure recall")
        add(
            "--payments",
            type=positive,
            nargs="+",
            metavar="N",
            help=f"sizes to generate; default: {_DEFAULT_SIZE}",
        )
        add("--seed", type=int, default=1)
        add("--save", type=Path, metavar="FILE", help="keep the last generated register here")
        add("--against", nargs="*", choices=list(RIVALS), default=list(RIVALS), help="default: all three")
        add("--repeat", type=positive, default=1, metavar="N", help="keep the quickest of N runs")
        add("--timeout", type=positive, default=3600, metavar="SECONDS", help="for each run")
        add_reading_arguments(parser)

    def handle(self, *args: Any, **flags: Any) -> None:
        _check(flags)
        races = [self._race(size, flags) for size in flags["payments"] or [_DEFAULT_SIZE]]
        times = [each.timings["detect"].seconds for each in races if "detect" in each.timings]
        growth = round(times[-1] / times[0], 2) if len(times) == len(races) > 1 else None
        if flags["format"] == "json":
            machine = {
                "cores": os.cpu_count(),
                "system": platform.platform(),
                "python": platform.python_version(),
            }
            self.terminal.json({"machine": machine, "runs": races, "growth": growth})
        elif growth:
            rows = races[-1].payments / races[0].payments
            self.stdout.write(f"{rows:g} times the payments took {growth} times as long.")
        self.fail_on(
            [f"{name}: {why}" for each in races for name, why in each.not_timed.items() if name in OWN]
        )

    def _race(self, size: int, flags: dict[str, Any]) -> Race:
        with TemporaryDirectory() as folder:
            job = self._job(size, flags, Path(folder))
            result = race(job, flags["against"], flags["repeat"], flags["timeout"], self.note)
        if flags["format"] == "table":
            show_race(self.terminal, result)
        return result

    def _job(self, size: int, flags: dict[str, Any], folder: Path) -> Job:
        if flags["file"]:
            job = given_job(self.read([flags["file"]], flags), flags["file"], flags["key"], folder)
            if Path(job.register).parent == folder:
                self.note("The file is not a plain CSV, so every contender is given a plain copy of it.")
            return job
        self.note(f"Generating {size:,} payments")
        job = generated_job(size, abs(flags["seed"]), folder)
        if flags["save"]:
            try:
                shutil.copyfile(job.register, flags["save"])
            except OSError as error:
                raise InputError(
                    f"Cannot write {flags['save']}: {error.strerror}. Choose another --save."
                ) from error
        return job


def _check(flags: dict[str, Any]) -> None:
    if flags["file"] and (flags["payments"] or flags["save"]):
        raise InputError(
            "--payments and --save are for a generated register. Leave them out, or leave out FILE."
        )
    if flags["key"] and not flags["file"]:
        raise InputError("--key needs the register that it belongs to. Give FILE as well.")
    if not all(_FEWEST <= size <= _MOST for size in flags["payments"] or ()):
        raise InputError(f"--payments must be from {_FEWEST:,} to {_MOST:,}.")
