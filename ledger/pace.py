"""Ways to spend less time waiting in long jobs."""

import gc
import sys
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import TypeVar

Given = TypeVar("Given")
Made = TypeVar("Made")


def one_ahead(make: Callable[[Given], Made], items: Iterable[Given]) -> Iterator[Made]:
    """Like `map`, but another thread makes the next result while the caller uses this one."""
    with ThreadPoolExecutor(1) as aside:
        ready = None
        for item in items:
            ready, due = aside.submit(make, item), ready
            if due:
                yield due.result()
        if ready:
            yield ready.result()


@contextmanager
def collector_paused() -> Iterator[None]:
    """For work that makes many small objects and no cycles, where searching for cycles only costs time."""
    running = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if running:
            gc.enable()


@contextmanager
def quick_turns() -> Iterator[None]:
    """A thread that is back from Polars or NumPy otherwise waits 5 ms each time for one that is in Python."""
    usual = sys.getswitchinterval()
    sys.setswitchinterval(0.0002)
    try:
        yield
    finally:
        sys.setswitchinterval(usual)
