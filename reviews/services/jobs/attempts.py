"""One worker's attempt at a run: its progress, and its right to write."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from reviews.models import Run
from reviews.services import audit
from reviews.services.actors import Actor


class SupersededError(Exception):
    """The run was cancelled, or given to another worker. This attempt must write nothing more."""


class TooLongError(Exception):
    """The run would keep other organisations waiting for the worker. See `Attempt.stand_aside`."""


class Attempt:
    def __init__(self, run: Run, *, holds_worker: bool = False) -> None:
        self.holds_worker = holds_worker
        self.run = run
        self.organisation = run.organisation
        self.actor = Actor.system(run.organisation)

    @property
    def held(self) -> QuerySet[Run]:
        """The run's row, for as long as this attempt holds it."""
        return Run.objects.filter(pk=self.run.pk, state=Run.State.RUNNING, lease=self.run.lease)

    def stand_aside(self) -> None:
        """Say that this may take many minutes. Call it early, and outside any transaction.

        A worker then starts the handler again on a thread of its own, and goes on to other organisations.
        """
        if self.holds_worker:
            raise TooLongError

    def let_go(self) -> None:
        """The run goes on in tasks, so its silence may only mean that they are waiting for a worker."""
        self._update(handed_out=True)

    @property
    def is_in_the_way(self) -> bool:
        """The organisation's own files or search wait for this run, so a long one should pause."""
        urgent = (Run.Kind.READ, Run.Kind.IMPORT, Run.Kind.DETECT)
        return Run.due().filter(organisation=self.organisation, kind__in=urgent).exists()

    def progress(self, stage: str, percent: int) -> None:
        self._update(stage=stage, percent=percent)

    @contextmanager
    def writing(self) -> Iterator[None]:
        """A short transaction that fails if the run is no longer this attempt's."""
        with audit.writing(self.organisation):
            self._update()
            yield

    @contextmanager
    def staging(self) -> Iterator[None]:
        """Like `writing`, for rows that nobody can see yet, so reviewers need not wait for it."""
        with transaction.atomic():
            yield
            self._update()

    def record_done(self, **facts: Any) -> None:
        audit.record(self.actor, "run.done", self.run, kind=self.run.kind, **facts)

    def finish(self, **result: Any) -> None:
        """Mark the run done. Call it inside the `writing` that publishes its work."""
        self._update(state=Run.State.DONE, stage="", percent=100, finished_at=timezone.now(), result=result)

    def _update(self, **fields: Any) -> None:
        if not self.held.update(heartbeat_at=timezone.now(), **fields):
            raise SupersededError
