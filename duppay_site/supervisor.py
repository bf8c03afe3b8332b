"""Keeps one worker process alive for as long as `serve` runs."""

import logging
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

logger = logging.getLogger(__name__)

_COMMAND = [sys.executable, "-m", "duppay_site", "worker", "--until-input-closes"]


@contextmanager
def supervised_worker() -> Iterator[None]:
    stopping = threading.Event()
    keeper = threading.Thread(target=_keep_alive, args=[stopping], name="supervisor", daemon=True)
    keeper.start()
    try:
        yield
    finally:
        stopping.set()
        keeper.join()


def _keep_alive(stopping: threading.Event) -> None:
    while not stopping.is_set():
        with subprocess.Popen(_COMMAND, stdin=subprocess.PIPE) as worker:
            while worker.poll() is None and not stopping.wait(0.2):
                pass
            worker.kill()  # safe at any moment: an interrupted run is resumed
        if not stopping.wait(1):
            logger.warning("The worker stopped with status %s. Starting another.", worker.returncode)
