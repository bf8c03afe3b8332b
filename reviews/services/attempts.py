"""One worker's attempt at a run: its progress, its heartbeat, and its right to write."""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.conf import settings
from django.db import Error as DatabaseError
from django.db import connection
from django.db.models import QuerySet
from django.utils import timezone

from reviews.models import Run
from reviews.services import audit
from reviews.services.actors import Actor

logger = logging.getLogger(__name__)


class SupersededError(Exception):
    """The run was cancelled, or given to another worker. This attempt must write nothing more."""


class Attempt:
    def __init__(self, run: Run) -> None:
        self.run = run
        self.organisation = run.organisation
        self.actor = Actor.system(run.organisation)

    @property
    def held(self) -> QuerySet[Run]:
        """The run's row, for as long as this attempt holds it."""
        return Run.objects.filter(pk=self.run.pk, state=Run.State.RUNNING, lease=self.run.lease)

    def progress(self, stage: str, percent: int) -> None:
        self._update(stage=stage, percent=percent)

    @contextmanager
    def writing(self) -> Iterator[None]:
        """A short transaction that fails if the run is no longer this attempt's."""
        with audit.writing(self.organisation):
            self._update()
            yield

    def finish(self, **result: Any) -> None:
        """Mark the run done. Call it inside the `writing` that publishes its work."""
        self._update(state=Run.State.DONE, stage="", percent=100, finished_at=timezone.now(), result=result)

    @contextmanager
    def beating(self) -> Iterator[None]:
        """Show that the worker lives, even in the middle of a long step."""
        if connection.in_atomic_block:  # nobody else can see the run yet, and a beat would only wait
            yield
            return
        over = threading.Event()
        heart = threading.Thread(target=self._beat, args=[over], daemon=True)
        heart.start()
        try:
            yield
        finally:
            over.set()
            heart.join()

    def _beat(self, over: threading.Event) -> None:
        while not over.wait(settings.RUN_SILENCE_SECONDS / 6):
            try:
                self.held.update(heartbeat_at=timezone.now())
            except DatabaseError as error:
                logger.warning("Run %s missed a heartbeat (%s).", self.run.pk, type(error).__name__)
                connection.close()
        connection.close()

    def _update(self, **fields: Any) -> None:
        if not self.held.update(heartbeat_at=timezone.now(), **fields):
            raise SupersededError
