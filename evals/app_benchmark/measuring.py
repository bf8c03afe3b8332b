"""The measurements, in the order that they are taken."""

import subprocess
import time
from collections.abc import Callable, Collection
from pathlib import Path
from typing import Any

from django.conf import settings
from django.db import connection
from django.db.models import Q

from evals.app_benchmark import PARTS, TWO_WORKERS, exploring, growing, reviewing
from evals.app_benchmark.files import write_files
from evals.app_benchmark.site import Person, serving
from evals.processes import DUPPAY
from ledger.models import Organisation, Role
from ledger.money import decimal_string
from reviews.models import Pair, Run
from reviews.services.accounts import people

REVIEWERS = 20
LOADS = 40  # of each page

Figures = dict[str, Any]


def measure(payments: int, parts: Collection[str] = ()) -> Figures:
    """All of `PARTS`, or these. The upload comes first in any case."""
    files = write_files(payments, settings.DATA_DIR)
    detect_seconds = min(_time_detect(files.history) for _ in range(1 if parts else 2))
    with serving("--demo") as address:
        manager = Person(address, people.create_organisation("large"), "manager", Role.MANAGER)
        in_demo = Person(address, Organisation.objects.get(is_demo=True), "manager", Role.MANAGER)
        reviewers = [Person(address, manager.organisation, f"r{n}", Role.REVIEWER) for n in range(REVIEWERS)]
        figures = {"database": connection.vendor, "payments": payments}
        figures["upload"] = _upload(manager, files.history, detect_seconds)
        figures["pairs"] = Pair.objects.of(manager.organisation).count()
        takes: dict[str, Callable[[], Figures]] = {
            "pages": lambda: _pages(in_demo, manager),
            "proposed_run": lambda: _proposed_run(manager, files.proposed),
            "month": lambda: growing.months(address, manager, files.months),
            "bulk": lambda: reviewing.in_bulk(reviewers[0]),
            "deciding": lambda: reviewing.during_an_import(manager, reviewers, files.later, pace=5),
            "deciding_quickly": lambda: reviewing.during_an_import(manager, reviewers, files.last, pace=1),
            "explore": lambda: (
                {"categorise_seconds": exploring.categorise(manager)} | exploring.explore(manager)
            ),
            "withdrawing": lambda: reviewing.withdrawing(manager),
        }
        figures |= {part: takes[part]() for part in PARTS if part in (parts or PARTS)}
    return figures | (
        {TWO_WORKERS: growing.two_workers(manager.organisation)} if TWO_WORKERS in parts else {}
    )


def _time_detect(path: Path) -> float:
    started = time.perf_counter()
    command = [*DUPPAY, "detect", str(path), "--format", "json"]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    return time.perf_counter() - started


def _seconds(run: Run) -> float:
    assert run.started_at and run.finished_at
    return round((run.finished_at - run.started_at).total_seconds(), 2)


def _upload(manager: Person, path: Path, detect_seconds: float) -> Figures:
    started = time.perf_counter()
    manager.upload(path)
    search = manager.wait_for_queue()
    seconds = time.perf_counter() - started
    return {
        "seconds": round(seconds, 2),
        "import_seconds": _seconds(manager.organisation.runs.get(kind=Run.Kind.IMPORT)),
        "search_seconds": _seconds(search),
        "detect_seconds": round(detect_seconds, 2),
        "times_detect": round(seconds / detect_seconds, 2),
    }


def _proposed_run(manager: Person, path: Path) -> Figures:
    manager.upload(path, "proposed")
    partial = manager.wait_for_queue()
    assert partial.register is not None
    rows = partial.register.id_range
    touching = (
        Pair.objects.of(manager.organisation).undecided().filter(Q(a__pk__range=rows) | Q(b__pk__range=rows))
    )
    found = set(touching.values_list("a", "b", "reason", "tier", "score"))
    manager.api.post("runs/").raise_for_status()
    full = manager.wait_for_queue()
    return {
        "rows": partial.register.payment_count,
        "seconds": _seconds(partial),
        "full_seconds": _seconds(full),
        "share_of_full": round(_seconds(partial) / _seconds(full), 2),
        "pairs": len(found),
        "same_pairs": found == set(touching.values_list("a", "b", "reason", "tier", "score")),
    }


def _addresses(organisation: Organisation) -> dict[str, list[str]]:
    pairs = Pair.objects.of(organisation).undecided().select_related("b").best_first()
    spread = list(pairs)[:: max(pairs.count() // LOADS, 1)]
    lines = [spread[n % len(spread)] for n in range(LOADS)]
    searches = [
        (f"reference={pair.b.folded_reference}", f"amount={decimal_string(pair.b.amount, pair.currency)}")[
            n % 2
        ]
        for n, pair in enumerate(lines)
    ]
    return {
        "home": [""] * LOADS,
        "queue": ["queue/"] * LOADS,
        "pair": [f"queue/{pair.pk}/" for pair in lines],
        "search": [f"payments/?{search}" for search in searches],
        "dashboard": ["dashboard/"] * LOADS,
        # Its sums are kept until something changes. A filter that is new each time has them worked out.
        "fresh_dashboard": [f"dashboard/?date_from={1900 + n}-01-01" for n in range(LOADS)],
    }


def _pages(in_demo: Person, in_large: Person) -> Figures:
    demo, large = _addresses(in_demo.organisation), _addresses(in_large.organisation)
    figures = {}
    for page in demo:
        small, big = _p95(in_demo, demo[page]), _p95(in_large, large[page])
        figures[page] = {"demo_ms": round(small), "large_ms": round(big), "times_demo": round(big / small, 2)}
    return figures


def _p95(person: Person, addresses: list[str]) -> float:
    replies = [person.pages.get(address).raise_for_status() for address in [addresses[-1], *addresses]]
    return reviewing.slowest_twentieth([reply.elapsed.total_seconds() for reply in replies[1:]])
