from contextlib import contextmanager

import pytest
from django.core.files import locks
from django.db import connection

from ledger.db.locks import _turnstile, in_short_batches, in_turns


@pytest.mark.django_db(transaction=True)
def test_a_long_write_commits_as_soon_as_another_writer_waits(monkeypatch):
    monkeypatch.setattr("ledger.db.locks.SHARE_OF_ITS_WAIT", 0)
    if connection.vendor != "sqlite":
        pytest.skip("Only SQLite has one writer")
    log = []
    with _turnstile(connection) as reviewer:

        @contextmanager
        def transaction():
            yield
            log.append("commit")
            locks.unlock(reviewer)

        def write():
            log.append("write")
            if log == ["write", "write"]:
                locks.lock(reviewer, locks.LOCK_EX)

        in_turns([write] * 4, transaction)
    assert log == ["write", "write", "commit", "write", "write", "commit"]


def test_batches_grow_while_they_are_quick_and_shrink_after_a_slow_one(monkeypatch):
    batches, clock = [], [0.0]
    monkeypatch.setattr("ledger.db.locks.monotonic", lambda: clock[0])
    for batch in in_short_batches(range(25), 2):
        batches.append(batch)
        clock[0] += 1 if len(batches) >= 3 else 0.01
    assert [len(batch) for batch in batches] == [2, 4, 8, 4, 2, 2, 2, 1]
    assert [item for batch in batches for item in batch] == list(range(25))
