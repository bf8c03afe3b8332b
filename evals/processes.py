"""Runs a command in a process of its own, and makes sure that it ends."""

import os
import signal
import subprocess
import sys
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from ledger.reading.arguments import printable

# A child imports this copy of DupPay, even one that is not installed, and nothing from its working folder.
_PACKAGES = str(Path(__file__).parent.parent)
PYTHON = [sys.executable, "-P"]
DUPPAY = [*PYTHON, "-c", "import sys; from duppay_site.entry import main; sys.argv[0] = 'duppay'; main()"]


@dataclass(frozen=True)
class Finished:
    output: str
    seconds: float
    failure: str  # empty if it succeeded


def run_process(command: list[str], timeout: float, folder: Path | None = None) -> Finished:
    search_path = os.pathsep.join(filter(None, [_PACKAGES, os.environ.get("PYTHONPATH")]))
    started = time.perf_counter()
    try:
        process = subprocess.Popen(
            command,
            cwd=folder,
            env=os.environ | {"PYTHONPATH": search_path},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            encoding="utf-8",
            errors="replace",
            start_new_session=True,
        )
    except OSError as error:
        return Finished("", 0, f"the command could not start: {error}")
    with process:
        try:
            output, errors = process.communicate(timeout=timeout)
        except subprocess.TimeoutExpired:
            return Finished("", timeout, f"the command was stopped after {timeout:g} seconds")
        finally:
            _stop(process)
    last_words = printable(errors.strip().rpartition("\n")[2])
    failure = f"the command exited with {process.returncode}. {last_words}" if process.returncode else ""
    return Finished(output, time.perf_counter() - started, failure.strip())


def _stop(process: "subprocess.Popen[str]") -> None:
    """The process leads a group of its own, so whatever it started goes with it."""
    if sys.platform == "win32":
        process.kill()
        return
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(process.pid, signal.SIGKILL)
