"""What the search whose findings stand has kept, so that later work need not start afresh."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from django.core.files.storage import default_storage
from django.db.models import QuerySet

from ledger.models import Organisation
from reviews.detection import ENGINE_VERSION, changes
from reviews.detection.bundles import Bundle
from reviews.detection.stages import Search
from reviews.detection.survey.pieces import PIECE_VERSION
from reviews.detection.survey.staleness import Earlier
from reviews.models import SearchFile
from reviews.models.findings import current_run
from reviews.services.jobs.attempts import Attempt
from reviews.services.payments.pieces import Source, is_small
from reviews.services.payments.search_files import StoredWorkspace, forget, opened

FOLDER = "kept"
_VERSION = f"2 {ENGINE_VERSION} {PIECE_VERSION}"  # raise the first when what is kept changes


class Growth(NamedTuple):
    """How a ledger has grown since the last search, with the paths of what that kept."""

    kept: str
    marks: list[str]
    new: list[int]  # registers
    proposed: list[int]

    @property
    def earlier(self) -> Earlier:
        return Earlier(opened(self.kept), [*map(opened, self.marks)], [*self.new, *self.proposed])


def kept_file(organisation: Organisation) -> SearchFile | None:
    run = current_run(organisation)
    kept = _files(organisation).filter(name=str(run.pk), about__version=_VERSION).first() if run else None
    return kept if kept and default_storage.exists(kept.path) else None


def last_kept(organisation: Organisation) -> Bundle | None:
    kept = kept_file(organisation)
    return opened(kept.path) if kept else None


def growth_of(organisation: Organisation, sources: Sequence[Source]) -> Growth | None:
    """None if a paid row has left the ledger since, or what was kept is lost."""
    kept = kept_file(organisation)
    if kept is None or is_small(sources):
        return None
    earlier, names = [Source(*source) for source in kept.about["sources"]], kept.about["marks"]
    paths = _files(organisation).filter(name__in=names).values_list("path", flat=True)
    marks = list(filter(default_storage.exists, paths))
    if len(marks) < len(names) or not set(sources).issuperset(one for one in earlier if not one.proposed):
        return None
    new = {source.register for source in sources} - {source.register for source in earlier}
    return Growth(kept.path, marks, sorted(new), _proposed(sources))


def keep(attempt: Attempt, search: Search, sources: Sequence[Source], **about: Any) -> None:
    """It counts only once the run is done."""
    workspace, standing = StoredWorkspace(attempt, FOLDER), kept_file(attempt.organisation)
    marks = standing.about["marks"] if standing else []
    forget(workspace.files.exclude(name__in=[standing.name, *marks] if standing else []))
    if is_small(sources):
        return
    if search.earlier is None:
        marks = [f"{attempt.run.pk} marks {at}" for at in range(search.buckets)]
        for name, contents in zip(marks, changes.marks_to_keep(search), strict=True):
            workspace.put(name, contents)
    contents = changes.to_keep(search, _proposed(sources))
    workspace.put(str(attempt.run.pk), contents, version=_VERSION, sources=sources, marks=marks, **about)


def _files(organisation: Organisation) -> QuerySet[SearchFile]:
    return SearchFile.objects.filter(organisation=organisation, folder=FOLDER, whole=True)


def _proposed(sources: Sequence[Source]) -> list[int]:
    return sorted({source.register for source in sources if source.proposed})
