"""Takes a measurement in a process of its own, on a scratch installation."""

import json
import os
import secrets
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from tempfile import TemporaryDirectory
from typing import Any
from urllib.parse import urlsplit

from django.core.management.base import CommandError

from ledger.errors import InputError


def measured(payments: int, parts: list[str], postgresql: str | None = None) -> dict[str, Any]:
    # None of the operator's own settings may lead the benchmark to real data.
    own = {name: value for name, value in os.environ.items() if not name.startswith(("DUPPAY_", "CELERY_"))}
    with TemporaryDirectory() as folder, _scratch_database(postgresql) as database:
        scratch = {"DUPPAY_DATA_DIR": folder, "DATABASE_URL": database}
        done = subprocess.run(
            [sys.executable, "-m", "evals.app_benchmark", str(payments), *parts],
            env=own | scratch | {"DJANGO_SETTINGS_MODULE": "duppay_site.settings"},
            stdout=subprocess.PIPE,
        )
    if done.returncode:
        raise CommandError("The benchmark did not finish. The cause is above.")
    return json.loads(done.stdout)


@contextmanager
def _scratch_database(server: str | None) -> Iterator[str]:
    if not server:
        yield ""
        return
    import psycopg

    name = f"duppay_benchmark_{secrets.token_hex(4)}"
    try:
        connection = psycopg.connect(server, autocommit=True)
        connection.execute(f"CREATE DATABASE {name}")
    except psycopg.Error as error:
        raise InputError(f"No scratch database could be made: {error}. Check --postgresql.") from error
    with connection:
        try:
            yield urlsplit(server)._replace(path=f"/{name}").geturl()
        finally:
            connection.execute(f"DROP DATABASE {name} WITH (FORCE)")
