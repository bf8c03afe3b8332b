import sys
from argparse import ArgumentParser
from dataclasses import asdict
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from django.core.management.base import CommandError

from evals.app_benchmark import MEMORY
from evals.app_benchmark.scratch import measured
from evals.benchmark.contenders.steps import ON_ONE_WORKER
from evals.benchmark.job import Job
from evals.benchmark.preparing import write_exports
from evals.benchmark.race import Timing, time_contender
from evals.commands import MeasuringCommand, positive
from ledger.errors import InputError

MOST_MB = 2_000


class Command(MeasuringCommand):
    help = "Run `detect` on generated ledgers in files of a million payments, and report its peak memory."

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("--millions", type=positive, nargs="+", default=[1, 10, 30], metavar="N")
        parser.add_argument("--timeout", type=positive, default=3600, metavar="SECONDS", help="for each run")
        instead = parser.add_mutually_exclusive_group().add_argument
        instead("--steps", action="store_true", help="time each step of the search instead")
        instead("--site", action="store_true", help="upload the files to a real `serve` instead")

    def handle(self, *args: Any, **flags: Any) -> None:
        contender = "steps" if flags["steps"] else "detect"
        found = [
            self._on_site(millions)
            if flags["site"]
            else self._measured(contender, millions, flags["timeout"])
            for millions in flags["millions"]
        ]
        if flags["format"] == "json":
            self.terminal.json({"runs": found})
        else:
            rows = [
                [name, cost["seconds"], cost["cpu_seconds"], cost["peak_mb"]]
                for run in found
                for name, cost in {f"{run['millions']} million": run, **run.get("steps", {})}.items()
            ]
            self.terminal.table(["Payments", "Seconds", "CPU seconds", "Peak MB"], rows)
        self.fail_on(
            [
                f"{run['millions']} million took {run['peak_mb']} MB."
                for run in found
                if (run["peak_mb"] or 0) > MOST_MB
            ]
        )

    def _on_site(self, millions: int) -> dict[str, Any]:
        if sys.platform == "win32":
            raise InputError("Windows does not report another process's peak memory. Leave out --site.")
        self.note(f"Generating, importing and searching {millions:,} million payments")
        return {"millions": millions} | measured(millions * 1_000_000, [MEMORY])

    def _measured(self, contender: str, millions: int, timeout: int) -> dict[str, Any]:
        self.note(f"Generating and searching {millions:,} million payments")
        with TemporaryDirectory() as folder:
            exports = Path(folder, "exports")
            write_exports(1_000_000, millions, exports)
            Job(folder, str(exports), {}, millions * 1_000_000, []).save()
            try:
                timing = time_contender(contender, Job.load(Path(folder)), timeout)
            except ChildProcessError as error:
                raise CommandError(f"detect did not finish: {error}") from error
        return {
            "millions": millions,
            "seconds": timing.seconds,
            "cpu_seconds": timing.cpu_seconds,
            "peak_mb": timing.peak_mb,
        } | (_by_step(timing, millions) if contender == "steps" else {})


def _by_step(timing: Timing, millions: int) -> dict[str, Any]:
    """With what a hundred million payments would take, if each step grew as the rows do."""
    alone = sum(timing.stages[name].cpu_seconds for name in ON_ONE_WORKER)
    return {
        "steps": {name: asdict(stage) for name, stage in timing.stages.items() if name != "start"},
        "share_on_one_worker": round(alone / timing.cpu_seconds, 3),
        "hundred_million": {
            "cpu_minutes": round(timing.cpu_seconds * 100 / millions / 60, 1),
            "minutes_on_one_worker": round(alone * 100 / millions / 60, 1),
        },
    }
