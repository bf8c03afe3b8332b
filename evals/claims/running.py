"""Runs a measurement's command, without a shell, and picks figures out of the JSON that it prints."""

import json
import os
import shlex
from dataclasses import dataclass
from glob import glob
from pathlib import Path
from typing import Any

from evals.claims.listing import Measurement
from evals.processes import DUPPAY, PYTHON, run_process

_PROGRAMS = {"duppay": DUPPAY, "python": PYTHON}


@dataclass(frozen=True)
class Output:
    data: Any  # a failed gate still prints its figures
    failure: str

    def value(self, path: str) -> float:
        """Raises LookupError where the path leads to no number."""
        try:
            found = self.data
            for step in path.split("."):
                found = found[int(step)] if isinstance(found, list) else found[step]
            return float(found)
        except (LookupError, TypeError, ValueError) as error:
            raise LookupError(f"the command printed no number at {path}") from error


def measure(measurement: Measurement, folder: Path) -> Output:
    program, *words = shlex.split(measurement.run)
    arguments = [argument for word in words for argument in _expanded(word)]
    finished = run_process([*_PROGRAMS.get(program, [program]), *arguments], measurement.timeout, folder)
    try:
        return Output(json.loads(finished.output), finished.failure)
    except ValueError:
        return Output(None, finished.failure or "the command did not print JSON")


def _expanded(word: str) -> list[str]:
    """Variables, and wildcards in a path that starts with one."""
    if not word.startswith("$"):
        return [word]
    path = os.path.expandvars(word)
    return sorted(glob(path)) or [path]  # noqa: PTH207 (the pattern is absolute)
