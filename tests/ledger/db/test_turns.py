from contextlib import contextmanager

import pytest
from django.core.files import locks
from django.db import connection

from ledger.db.locks import _turnstile, in_turns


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
