"""The run that looks for duplicates: in the whole ledger, in what has changed, or around a proposed run.

Its steps are taken here in turn or, for a large ledger, as Celery tasks on every worker.
"""

import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property, partial
from typing import NamedTuple

from django.conf import settings

from reviews.detection.baselines import count_baselines_in
from reviews.detection.bundles import Bucket, Bundle, Workspace, scratch
from reviews.detection.stages import Search
from reviews.detection.survey.focus import Focus
from reviews.detection.survey.pieces import holding
from reviews.models import SearchFile
from reviews.services.bank.matching import rematch
from reviews.services.invoices.facts import outside_evidence
from reviews.services.invoices.links import relink
from reviews.services.jobs import liveness
from reviews.services.jobs.attempts import Attempt
from reviews.services.jobs.handing_out import hand_out
from reviews.services.payments import pieces
from reviews.services.payments.kept import Growth, growth_of, last_kept
from reviews.services.payments.pieces import Source
from reviews.services.payments.search_files import StoredWorkspace, forget, in_threads
from reviews.services.search import scopes
from reviews.services.search.finishing import Finish
from reviews.services.suppliers.vendor_names import follow_renames

_FOLDER = "steps"


class Phase(NamedTuple):
    each: str  # the step that is taken for each bucket
    then: str  # and the one that follows them all
    words: str
    percent: int


_PHASES = [
    Phase("make_piece", "match_evidence", "Loading payments", 5),
    Phase("prepare", "", "Linking suppliers", 12),
    Phase("mark", "summarise", "Surveying references and amounts", 20),
    Phase("hand_over", "", "Gathering each supplier's payments", 35),
    Phase("compare", "combine", "Comparing payments", 40),
    Phase("stage", "publish", "Updating the queue", 75),
]


def detect_run(attempt: Attempt) -> None:
    forget(SearchFile.objects.filter(organisation=attempt.organisation, folder__startswith=_FOLDER))
    sources = pieces.sources_of(attempt.organisation)
    growth = growth_of(attempt.organisation, sources)
    rows, scope = sum(source.rows for source in sources), scopes.scope_of(attempt, sources, growth)
    plan = {
        "sources": sources,
        "scope": scope,
        "growth": None if scope == scopes.WHOLE else growth,
        "recipes": pieces.to_make(attempt, sources, tidy=scope == scopes.WHOLE),
        "buckets": pieces.bucket_count(sources),
    }
    # One worker is quicker alone. It hands out a whole search only so that other work can come between.
    is_shared = scope == scopes.WHOLE or liveness.workers_alive() > 1
    if attempt.holds_worker and rows > settings.SHARD_ROWS and is_shared:
        steps = Steps(attempt, _shared_workspace(attempt))
        steps.workspace.put("plan", plan)
        steps.hand_out(_PHASES[0])
        return
    with scratch(rows) as workspace, _mending(attempt):
        workspace.put("plan", plan)
        steps = Steps(attempt, workspace)
        for phase in _PHASES:
            attempt.progress(phase.words, phase.percent)
            in_threads(getattr(steps, phase.each), steps.count(phase))
            steps.close(phase)


def take_step(attempt: Attempt, step: str, at: int) -> None:
    """A bucket of the phase `step`, or for "after PHASE" its end and the start of the next."""
    steps = Steps(attempt, _shared_workspace(attempt))
    phase, *later = _PHASES[[each.each for each in _PHASES].index(step.removeprefix("after ")) :]
    with _mending(attempt):
        if step == phase.each:
            steps.report(phase, at, later[0].percent if later else 95)
            getattr(steps, step)(at)
            steps.workspace.put(f"worker-{liveness.own_name()}", {})
            return
        steps.close(phase)
    if later:
        steps.hand_out(later[0])
    else:
        forget(_shared_workspace(attempt).files)


def _shared_workspace(attempt: Attempt) -> StoredWorkspace:
    return StoredWorkspace(attempt, f"{_FOLDER} {attempt.run.lease}")


@contextmanager
def _mending(attempt: Attempt) -> Iterator[None]:
    """If a stored file is damaged, the next attempt makes them all again."""
    try:
        yield
    except (zipfile.BadZipFile, FileNotFoundError):
        with attempt.writing():
            SearchFile.objects.filter(organisation=attempt.organisation).update(whole=False)
        raise


class Steps:
    def __init__(self, attempt: Attempt, workspace: Workspace) -> None:
        self.attempt, self.workspace = attempt, workspace

    @cached_property
    def plan(self) -> Bundle:
        return self.workspace.get("plan")

    @cached_property
    def sources(self) -> list[Source]:
        return [Source(*source) for source in self.plan["sources"]]

    @cached_property
    def growth(self) -> Growth | None:
        return Growth(*self.plan["growth"]) if self.plan["growth"] else None

    @cached_property
    def search(self) -> Search:
        earlier = self.growth.earlier if self.growth else None
        return Search(
            pieces.pieces_of(self.attempt, self.sources), self.workspace, self.plan["buckets"], earlier
        )

    @cached_property
    def finish(self) -> Finish:
        return Finish(self.attempt, self.search, self.plan["scope"], self.sources)

    def count(self, phase: Phase) -> int:
        match phase.each:
            case "make_piece":
                return len(self.plan["recipes"])
            case "prepare":
                return len(self._preparations)
            case "stage":
                return self.finish.count
        return self.plan["buckets"]

    def hand_out(self, phase: Phase) -> None:
        hand_out(self.attempt, phase.each, self.count(phase), f"after {phase.each}")

    def report(self, phase: Phase, at: int, until: int) -> None:
        count = self.count(phase)
        percent = phase.percent + (until - phase.percent) * at // count
        self.attempt.progress(f"{phase.words}: part {at + 1:,} of {count:,}", percent)

    def close(self, phase: Phase) -> None:
        if phase.then:
            step: Callable[[], None] = getattr(self, phase.then)
            step()

    def make_piece(self, at: int) -> None:
        pieces.make(self.attempt, [Source(*source) for source in self.plan["recipes"][at]])

    def match_evidence(self) -> None:
        if self.plan["scope"] != scopes.PROPOSED_RUN:
            rematch(self.attempt)
        relink(self.attempt)

    @property
    def _preparations(self) -> list[Callable[[], None]]:
        """One worker links the suppliers, so the others are given what needs no links."""
        scope = self.plan["scope"]
        counts = [partial(self._count_baselines, at) for at in range(self.plan["buckets"])]
        renames = [] if scope == scopes.PROPOSED_RUN else [self._follow_renames]
        return [self._link, *renames, *(counts if scope == scopes.WHOLE else [])]

    def prepare(self, at: int) -> None:
        self._preparations[at]()

    def _link(self) -> None:
        attempt, search, scope = self.attempt, self.search, self.plan["scope"]
        options, bank_pairs = outside_evidence(attempt.organisation)
        search.link(options, kept=None if scope == scopes.WHOLE else last_kept(attempt.organisation))
        if register := attempt.run.register:
            focus: Focus | None = scopes.focus_on_run(register, self.sources, search)
        else:
            focus = scopes.focus_on_changes(self.growth, search, options) if self.growth else None
        search.aim(options, focus, bank_pairs)

    def _follow_renames(self) -> None:
        every = self.search.pieces
        follow_renames(self.attempt, every, holding(every, self.growth.new) if self.growth else None)

    def _count_baselines(self, at: int) -> None:
        self.workspace.put(
            f"baselines-{at}", count_baselines_in(self.search.pieces, Bucket(at, self.search.buckets))
        )

    def mark(self, at: int) -> None:
        self.search.mark(at)

    def summarise(self) -> None:
        self.search.summarise()

    def hand_over(self, at: int) -> None:
        self.search.hand_over(at)

    def compare(self, at: int) -> None:
        self.search.compare(at)

    def combine(self) -> None:
        self.finish.combine()

    def stage(self, at: int) -> None:
        self.finish.stage(at)

    def publish(self) -> None:
        took_part = SearchFile.objects.filter(folder=_shared_workspace(self.attempt).folder)
        workers = took_part.filter(organisation=self.attempt.organisation, name__startswith="worker-").count()
        self.finish.publish(max(workers, 1))
