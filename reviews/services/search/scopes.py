"""How much of the ledger a search judges, and what it keeps so that the next can judge less."""

from collections.abc import Sequence
from datetime import timedelta
from typing import Any

import polars as pl
from django.utils import timezone

from ledger.models import Organisation
from reviews.detection import changes
from reviews.detection.engine import all_habits
from reviews.detection.patterns.finding import NO_CASES
from reviews.detection.results import Options
from reviews.detection.stages import Search
from reviews.detection.survey.focus import Focus
from reviews.detection.survey.parties import indexed
from reviews.models import Run, SearchFile
from reviews.services import audit
from reviews.services.actors import Actor
from reviews.services.jobs import runs
from reviews.services.jobs.attempts import Attempt
from reviews.services.payments import pieces, stored_ledger
from reviews.services.payments.kept import FOLDER, VERSION, kept_file, last_kept
from reviews.services.payments.pieces import Source
from reviews.services.payments.search_files import StoredWorkspace, forget, opened

WHOLE, CHANGES, PROPOSED_RUN = "whole", "changes", "proposed_run"
WHOLE_SEARCH_AFTER = timedelta(hours=12)  # the first search of changes only
_MOST_NEW = 0.25  # of the ledger. With more, hardly any supplier is left untouched.


def scope_of(attempt: Attempt, sources: Sequence[Source]) -> str:
    if attempt.run.register_id:
        return PROPOSED_RUN
    kept = kept_file(attempt.organisation)
    if attempt.run.arguments != runs.CHANGES_ONLY or kept is None or pieces.is_small(sources):
        return WHOLE
    earlier = [Source(*source) for source in kept.about["sources"]]
    still_holds = set(sources).issuperset(source for source in earlier if not source.proposed)
    new = sum(source.rows for source in _new(sources, kept))
    return CHANGES if still_holds and new <= _MOST_NEW * sum(source.rows for source in sources) else WHOLE


def focus_of(
    attempt: Attempt, scope: str, sources: Sequence[Source], search: Search, options: Options
) -> Focus | None:
    if scope == WHOLE:
        return None
    organisation = attempt.organisation
    if register := attempt.run.register:
        if pieces.is_small(sources):
            habits = all_habits(search)
        else:
            habits = kept["habits"] if (kept := last_kept(organisation)) else NO_CASES
        return Focus(stored_ledger.snapshots([register], ["id"]), habits=habits)
    new = new_rows(organisation, sources, search)
    return changes.focus_since(opened(_needed(organisation).path), search.linked, options, new)


def new_rows(organisation: Organisation, sources: Sequence[Source], search: Search) -> pl.DataFrame:
    """The `id` of each that has come since the last search."""
    is_new = pl.col("register").is_in([source.register for source in _new(sources, _needed(organisation))])
    with_new = [piece for piece in search.pieces if piece.rows("referenced", is_new).height]
    return indexed(with_new, is_new).select("id") if with_new else pl.DataFrame(schema={"id": pl.Int64})


def _needed(organisation: Organisation) -> SearchFile:
    if kept := kept_file(organisation):
        return kept
    raise FileNotFoundError("What the last search kept is gone.")


def keep(attempt: Attempt, search: Search, scope: str, sources: Sequence[Source]) -> None:
    """It counts only once the run is done."""
    workspace, earlier = StoredWorkspace(attempt, FOLDER), kept_file(attempt.organisation)
    forget(workspace.files.exclude(pk=earlier.pk if earlier else 0))
    if pieces.is_small(sources):
        return
    about: dict[str, Any] = {"version": VERSION, "sources": sources}
    if scope == CHANGES:
        due = (timezone.now() + WHOLE_SEARCH_AFTER).isoformat()
        about["whole_search_due"] = earlier.about.get("whole_search_due", due) if earlier else due
    workspace.put(str(attempt.run.pk), changes.to_keep(search), **about)


def search_whole_when_due() -> None:
    """Old scores shift a little as a ledger grows, and only a whole search follows that."""
    due = SearchFile.objects.filter(folder=FOLDER, about__whole_search_due__lt=timezone.now().isoformat())
    for file in due.select_related("organisation"):
        with audit.writing(file.organisation):
            del file.about["whole_search_due"]
            if due.filter(pk=file.pk).update(about=file.about) and file == kept_file(file.organisation):
                runs.queue(Actor.system(file.organisation), Run.Kind.DETECT)


def _new(sources: Sequence[Source], kept: SearchFile) -> list[Source]:
    known = {Source(*source).register for source in kept.about["sources"]}
    return [source for source in sources if source.register not in known]
