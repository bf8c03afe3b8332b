"""How much of the ledger a search judges."""

from collections.abc import Sequence
from datetime import timedelta

import polars as pl
from django.utils import timezone

from ledger.models import Organisation, Register
from reviews.detection import changes
from reviews.detection.engine import all_habits
from reviews.detection.patterns.finding import NO_CASES
from reviews.detection.results import Options
from reviews.detection.stages import Search
from reviews.detection.survey.focus import Focus
from reviews.detection.survey.parties import indexed
from reviews.detection.survey.pieces import holding
from reviews.models import Run, SearchFile
from reviews.services import audit
from reviews.services.actors import Actor
from reviews.services.jobs import runs
from reviews.services.jobs.attempts import Attempt
from reviews.services.payments import pieces, stored_ledger
from reviews.services.payments.kept import FOLDER, Growth, kept_file, last_kept
from reviews.services.payments.pieces import Source

WHOLE, CHANGES, PROPOSED_RUN = "whole", "changes", "proposed_run"
WHOLE_SEARCH_AFTER = timedelta(hours=12)  # the first search of changes only
_MOST_NEW = 0.25  # of the ledger. With more, hardly any supplier is left untouched.


def scope_of(attempt: Attempt, sources: Sequence[Source], growth: Growth | None) -> str:
    if attempt.run.register_id:
        return PROPOSED_RUN
    if attempt.run.arguments != runs.CHANGES_ONLY or growth is None:
        return WHOLE
    new = sum(source.rows for source in sources if source.register in growth.new)
    return CHANGES if new <= _MOST_NEW * sum(source.rows for source in sources) else WHOLE


def focus_on_run(register: Register, sources: Sequence[Source], search: Search) -> Focus:
    if pieces.is_small(sources):
        habits = all_habits(search)
    else:
        habits = kept["habits"] if (kept := last_kept(register.organisation)) else NO_CASES
    return Focus(stored_ledger.snapshots([register], ["id"]), habits=habits)


def focus_on_changes(growth: Growth, search: Search, options: Options) -> Focus:
    is_new = pl.col("register").is_in(growth.new)
    new = [indexed([piece], is_new).select("id") for piece in holding(search.pieces, growth.new)]
    ids = pl.concat([pl.DataFrame(schema={"id": pl.Int64}), *new])
    return changes.focus_since(growth.earlier.kept, search.linked, options, ids)


def whole_search_due(organisation: Organisation, scope: str) -> dict[str, str]:
    """To keep with a search."""
    if scope != CHANGES:
        return {}
    due, earlier = (timezone.now() + WHOLE_SEARCH_AFTER).isoformat(), kept_file(organisation)
    return {"whole_search_due": earlier.about.get("whole_search_due", due) if earlier else due}


def search_whole_when_due() -> None:
    """Old scores shift a little as a ledger grows, and only a whole search follows that."""
    due = SearchFile.objects.filter(folder=FOLDER, about__whole_search_due__lt=timezone.now().isoformat())
    for file in due.select_related("organisation"):
        with audit.writing(file.organisation):
            del file.about["whole_search_due"]
            if due.filter(pk=file.pk).update(about=file.about) and file == kept_file(file.organisation):
                runs.queue(Actor.system(file.organisation), Run.Kind.DETECT)
