import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, nullcontext

import pytest
from django.core.files import locks
from django.db import connection, transaction

from ledger.models import Organisation
from tests.live import wait_for


@pytest.mark.django_db(transaction=True)
@pytest.mark.parametrize(
    ("platform", "within"),
    [("linux", transaction.atomic), ("win32", transaction.atomic), ("linux", nullcontext)],
)
def test_a_waiting_writer_goes_before_an_imports_next_batch(monkeypatch, platform, within):
    if connection.vendor != "sqlite":
        pytest.skip("PostgreSQL has its own queue")
    at_the_turnstile, lock = set(), locks.lock

    def noting(file, how):
        lock(file, how)
        at_the_turnstile.add(threading.current_thread())

    def review():
        with closing(connection), within():
            Organisation.objects.create(slug="waiting")

    monkeypatch.setattr(locks, "lock", noting)
    monkeypatch.setattr(sys, "platform", platform)
    with ThreadPoolExecutor(1) as pool:
        with transaction.atomic():
            verdict = pool.submit(review)
            wait_for(lambda: len(at_the_turnstile) == 2, "the reviewer to queue")
            assert not Organisation.objects.exists()
        with transaction.atomic():
            assert Organisation.objects.exists()
        verdict.result()
