"""Makes writers take turns."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from time import monotonic
from typing import IO, Any, TypeVar

from django.core.files import locks
from django.db import connection
from django.db.backends.signals import connection_created

Item = TypeVar("Item")
Transaction = Callable[[], AbstractContextManager[object]]

# A long write that had to queue keeps its turn for a while, or a steady stream of verdicts would starve it.
SHARE_OF_ITS_WAIT = 0.25
_LONGEST_TURN = 0.25  # seconds
_SHORT_BATCH = 0.06  # seconds, which is about what a verdict takes
_WRITES = ("BEGIN", "INSERT", "UPDATE", "DELETE")


def install() -> None:
    connection_created.connect(_queue_its_writes)


def _queue_its_writes(connection: Any, **_: Any) -> None:
    if connection.vendor == "sqlite" and _queued not in connection.execute_wrappers:
        connection.execute_wrappers.insert(0, _queued)


def _queued(execute: Callable[..., Any], sql: str, values: Any, many: bool, context: dict[str, Any]) -> Any:
    """Begins a transaction, or makes a lone write, after those who were already waiting.

    A SQLite writer waits by sleeping and trying again, so an import that begins its next batch at once
    would keep a reviewer out until it ended. Queueing for a file lock first lets each in between batches.
    """
    database = context["connection"]
    if database.connection.in_transaction or not sql.startswith(_WRITES) or database.is_in_memory_db():
        return execute(sql, values, many, context)
    with _turnstile(database) as turnstile:
        locks.lock(turnstile, locks.LOCK_EX)
        try:
            return execute(sql, values, many, context)
        finally:
            locks.unlock(turnstile)  # Windows takes its time over a lock that is only closed


def in_turns(steps: Iterable[Callable[[], object]], within: Transaction) -> None:
    """Take the steps in one transaction, but commit and queue again whenever another writer waits."""
    left, may_commit = deque(steps), connection.vendor == "sqlite" and not connection.in_atomic_block
    while left:
        asked = monotonic()
        with within():
            until = monotonic() + min((monotonic() - asked) * SHARE_OF_ITS_WAIT, _LONGEST_TURN)
            left.popleft()()
            while left and not (may_commit and monotonic() >= until and _somebody_waits()):
                left.popleft()()


def in_short_batches(items: Sequence[Item], fewest: int) -> Iterator[Sequence[Item]]:
    """For work that costs less in bulk, a transaction to a batch. Batches grow while each stays short.

    A wait for the lock counts, so they shrink again when others are writing.
    """
    size, start = fewest, 0
    while start < len(items):
        began = monotonic()
        yield items[start : start + size]
        start += size
        size = 2 * size if monotonic() - began < _SHORT_BATCH else max(fewest, size // 2)


def _somebody_waits() -> bool:
    with _turnstile(connection) as turnstile:
        if free := locks.lock(turnstile, locks.LOCK_EX | locks.LOCK_NB):
            locks.unlock(turnstile)
        return not free


def _turnstile(database: Any) -> IO[str]:
    return Path(f"{database.settings_dict['NAME']}-turns").open("a")
