"""A real worker that meets the fault named in FAULT at an exact point of its work."""

import os
import signal
import sys
from pathlib import Path

import django
from django.core.files.storage import FileSystemStorage
from django.core.management import execute_from_command_line
from django.db import connection


def after(module, name, fault):
    """Meet the fault once, just after the first call of a function."""
    real = getattr(module, name)

    def faulty(*arguments):
        setattr(module, name, real)
        result = real(*arguments)
        fault()
        return result

    setattr(module, name, faulty)


def die():
    print(os.environ["FAULT"], flush=True)
    os.kill(os.getpid(), signal.SIGKILL)


def drop_connection():
    if connection.vendor == "postgresql":
        with connection.copy().cursor() as other:
            other.execute("SELECT pg_terminate_backend(%s, 5000)", [connection.connection.info.backend_pid])
    else:
        connection.connection.close()


def main():
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "duppay_site.settings")
    django.setup()
    from reviews.detection import stages
    from reviews.services.registers import staging
    from reviews.services.search import lots, publishing

    staging.BATCH_ROWS = 2
    match os.environ["FAULT"]:
        case "killed importing":
            after(staging, "_insert_payments", die)
        case "killed detecting":
            after(lots, "stage", die)
        case "killed publishing":
            after(publishing, "publish", die)
        case "killed on a shard":
            after(stages, "detect_part", die)
        case "connection dropped":
            after(staging.Batch, "insert", drop_connection)
        case "disk full":
            FileSystemStorage._save = lambda *_: Path("/dev/full").write_bytes(b"a snapshot")
    execute_from_command_line(sys.argv)


if __name__ == "__main__":
    main()
