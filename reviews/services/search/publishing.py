"""Makes the staged changes to the pairs visible. A decided pair is never touched."""

from ledger.db.bulk import update_instances
from reviews.models import Pair, Run
from reviews.services.bank import news
from reviews.services.invoices import news as invoice_news
from reviews.services.jobs import runs
from reviews.services.jobs.attempts import Attempt
from reviews.services.pairs.pair_changes import save_shifts, shift
from reviews.services.pairs.patterns import follow_answers
from reviews.services.pairs.rules import apply_rules
from reviews.services.search.lots import REFRESHED, Changes, sides_of, untouched_among

State = Pair.State


def publish(attempt: Attempt, changes: Changes, retire: dict[int, str]) -> dict[str, int]:
    """Make it all visible at once. Call it inside `attempt.writing`."""
    untouched = untouched_among([*(pair.pk for pair in changes.refreshed), *retire], changes)
    refreshed = [pair for pair in changes.refreshed if pair.pk in untouched]
    revived = list(Pair.objects.filter(pk__in=untouched.intersection(changes.revived)).order_by("pk"))
    update_instances(refreshed, REFRESHED)
    retired = [pair for pair in changes.unfound if pair.pk in retire and pair.pk in untouched]
    if len(retired) < len(retire):  # somebody acted on one meanwhile, which may answer the pairs in its place
        runs.queue(attempt.actor, Run.Kind.DETECT)
    entries = [shift(pair, State.OPEN, "pair.revived") for pair in revived]
    entries += [shift(pair, State.RETIRED, "pair.retired", retire[pair.pk]) for pair in retired]
    save_shifts(attempt.actor, entries)
    new = Pair.with_unpublished.filter(organisation=attempt.organisation, published=False).update(
        published=True
    )
    news.follow(attempt.organisation)
    invoice_news.follow(attempt.organisation)
    apply_rules(attempt.actor)
    follow_answers(attempt.organisation)  # a manager may have answered while the run was working
    changes.payments.update(sides_of([*refreshed, *revived, *retired]))
    return {"new": new, "retired": len(retired)}
