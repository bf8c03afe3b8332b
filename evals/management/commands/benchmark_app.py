from argparse import ArgumentParser
from collections.abc import Iterator
from typing import Any

from evals.app_benchmark import PARTS, TWO_WORKERS
from evals.app_benchmark.scratch import measured
from evals.commands import MeasuringCommand, positive
from ledger.errors import InputError


class Command(MeasuringCommand):
    help = "Time upload, a proposed run, the pages and many reviewers, on a scratch installation."

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("--payments", type=positive, default=1_000_000, metavar="N")
        parser.add_argument(
            "--only", nargs="+", choices=[*PARTS, TWO_WORKERS], default=[], help="default: all of these"
        )
        parser.add_argument(
            "--postgresql",
            metavar="URL",
            help="a server on which a scratch database is made; default: SQLite",
        )

    def handle(self, *args: Any, **flags: Any) -> None:
        if flags["payments"] < 2_000:
            raise InputError("--payments must be 2,000 or more.")
        figures = measured(flags["payments"], flags["only"], flags["postgresql"])
        if flags["format"] == "json":
            self.terminal.json(figures)
        else:
            self.terminal.table(["Measure", "Value"], _flattened(figures))
        self.fail_on(_faults(figures))


def _flattened(figures: dict[str, Any], heading: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in figures.items():
        label = f"{heading}{name.replace('_', ' ')}"
        if isinstance(value, dict):
            yield from _flattened(value, f"{label}: ")
        else:
            yield label, str(value) if isinstance(value, bool) else value


def _faults(figures: dict[str, Any]) -> list[str]:
    """Slowness is only reported. A wrong result fails."""
    faults = [
        f"{count} decisions: {what}."
        for part in PARTS
        for what in ("errors", "lost")
        if (count := figures.get(part, {}).get(what))
    ]
    if "proposed_run" in figures and not figures["proposed_run"]["same_pairs"]:
        faults.append("The proposed run's pairs differ from those of a full run.")
    return faults
