import gc
import os
import signal
import sys
import threading
import warnings
from argparse import SUPPRESS, ArgumentParser
from pathlib import Path
from typing import Any

from celery.exceptions import SecurityWarning
from celery.signals import worker_ready
from django.conf import settings

from duppay_site.celery import app
from ledger.commands import DupPayCommand


class Command(DupPayCommand):
    help = "Run one Celery worker. Start as many as you like, on any machine with the same settings."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--until-input-closes", action="store_true", help=SUPPRESS)

    def handle(self, *args: Any, **options: Any) -> None:
        if options["until_input_closes"]:
            threading.Thread(target=_exit_with_parent, args=[_take_input()], daemon=True).start()
            worker_ready.connect(_stop_silently)
        warnings.simplefilter("ignore", SecurityWarning)  # about root with pickle, which is never accepted
        if settings.CELERY_BROKER_URL.startswith("sqla"):
            from kombu.transport.sqlalchemy import Transport

            Transport.polling_interval = 0.2  # this transport refuses it as an option
        if hasattr(os, "nice"):  # so that pages come first
            os.nice(10)
        gc.set_threshold(200_000)  # a run builds many objects at once, and frees none until it ends
        # Solo, because Polars hangs in a forked child, and already uses every core.
        app.Worker(
            pool_cls="solo",
            concurrency=1,  # or a busy worker would hold a message for each core, kept from idle ones
            hostname=f"duppay-{os.getpid()}@%h",
            loglevel=settings.LOG_LEVEL,
            quiet=True,
            without_gossip=True,
            without_mingle=True,
            without_heartbeat=True,
        ).start()


def _stop_silently(**_: Any) -> None:
    """Ctrl-C reaches this process as well as `serve`, and Celery would answer with advice of its own."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)


def _take_input() -> int:
    """On Windows loading a library such as NumPy hangs while any thread is reading standard input."""
    pipe = os.dup(sys.stdin.fileno())
    with Path(os.devnull).open("rb") as nothing:
        os.dup2(nothing.fileno(), sys.stdin.fileno())
    return pipe


def _exit_with_parent(pipe: int) -> None:
    """`serve` holds the other end, which closes even if `serve` is killed."""
    while os.read(pipe, 1024):
        pass
    os._exit(0)
