"""The peak memory of the site's processes, while a large ledger is imported and searched."""

import sys
import time
from pathlib import Path
from typing import Any

import polars as pl
from django.conf import settings

from evals.app_benchmark.files import MONTH_ROWS
from evals.app_benchmark.site import Person, serving
from evals.benchmark.preparing import write_exports
from ledger.models import Role
from reviews.models import Pair
from reviews.services.accounts import people

_PER_FILE = 1_000_000


def peaks(payments: int) -> dict[str, Any]:
    """All but the last month is uploaded at once, in files of a million. Then that month follows."""
    figures: dict[str, Any] = {}
    with serving() as address:  # first, since a new process starts with its parent's peak
        paths, month = _write_files(payments)
        manager = Person(address, people.create_organisation("large"), "manager", Role.MANAGER)
        for name, files in (("seconds", paths), ("month_seconds", [month])):
            started = time.perf_counter()
            for path in files:
                manager.upload(path)
                path.unlink()
            searched = manager.wait_for_queue()
            figures[name] = round(time.perf_counter() - started, 1)
        figures |= {
            "payments": searched.result["payments"],
            "pairs": Pair.objects.of(manager.organisation).count(),
        }
    import resource  # which Windows lacks

    used = resource.getrusage(resource.RUSAGE_CHILDREN)  # of the largest, among `serve` and its workers
    peak_mb = used.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6
    return figures | {"cpu_seconds": round(used.ru_utime + used.ru_stime, 1), "peak_mb": round(peak_mb, 1)}


def _write_files(payments: int) -> tuple[list[Path], Path]:
    exports, month = settings.DATA_DIR / "exports", settings.DATA_DIR / "month.csv"
    write_exports(min(payments, _PER_FILE), max(payments // _PER_FILE, 1), exports)
    paths = sorted(exports.iterdir())
    rows = pl.read_csv(paths[-1], infer_schema=False)
    late = min(MONTH_ROWS, rows.height // 10)
    rows.head(-late).write_csv(paths[-1])
    rows.tail(late).write_csv(month)
    return paths, month
