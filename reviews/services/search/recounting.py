"""Counts the money again after a search or a withdrawal: at once if that is quick, and else in a run."""

from collections.abc import Collection
from itertools import chain
from typing import Any

from ledger.db.bulk import batched
from ledger.db.locks import in_short_batches
from ledger.models import Organisation
from reviews.models import Pair, Run
from reviews.services.actors import Actor
from reviews.services.jobs import runs
from reviews.services.jobs.attempts import Attempt
from reviews.services.learning.ordering import follow_version
from reviews.services.money import reach
from reviews.services.money.recount import BATCH_PAYMENTS, miscounted, recount
from reviews.services.money.suggestions import suggest_credits
from reviews.services.proposals import settling

PAIRS_AT_ONCE = 10_000  # an organisation with more is counted in a run
DEBTS_PER_TURN = 5  # at least
_PLACED_PER_TURN = 2_000
_MOST_NAMED = 100_000


def after_search(
    actor: Actor,
    payments: Collection[int],
    registers: Collection[int] | None = None,
    suppliers: Collection[str] = (),
) -> None:
    """Call it inside the `writing` that publishes the search, after its suppliers and self-corrections.

    The arguments are those of `reach.of_changes`. With no `registers`, every debt is counted.
    """
    organisation, changes = actor.organisation, dict[str, Any]()
    if registers is not None and len(payments) <= _MOST_NAMED:
        changes = {
            "payments": sorted(payments),
            "registers": sorted(registers),
            "suppliers": sorted(suppliers),
        }
    if not Pair.objects.of(organisation)[PAIRS_AT_ONCE:].exists():
        ids, credited = _reached(organisation, changes)
        recount(organisation, ids)
        suggest_credits(organisation, credited)
    else:
        recount(organisation, settling.in_runs(organisation) & {*payments})  # a payment run cannot wait
        runs.queue(actor, Run.Kind.RECOUNT, **changes)


def _reached(organisation: Organisation, changes: dict[str, Any]) -> tuple[list[int], set[str]]:
    return reach.of_changes(organisation, **changes) if changes else reach.of_everything(organisation)


def recount_run(attempt: Attempt) -> None:
    """Each debt is right after its own short transaction, so people go on deciding meanwhile."""
    organisation, withdrawn = attempt.organisation, attempt.run.register
    attempt.progress("Finding what has changed", 5)
    if withdrawn:
        ids, credited = sorted(settling.follow_withdrawal(attempt, withdrawn)), set[str]()
    else:
        ids, credited = _reached(organisation, attempt.run.arguments)
    for start in range(0, len(ids), BATCH_PAYMENTS):
        attempt.progress("Counting the money again", 10 + 85 * start // len(ids))
        debts, with_recoveries = miscounted(organisation, ids[start : start + BATCH_PAYMENTS])
        credited |= with_recoveries
        for some in in_short_batches(debts, DEBTS_PER_TURN):
            with attempt.writing():
                recount(organisation, chain.from_iterable(some))
    for counted in batched(ids, _PLACED_PER_TURN):
        with attempt.writing():
            follow_version(organisation, counted)
    for suppliers in in_short_batches(sorted(credited), DEBTS_PER_TURN):
        with attempt.writing():
            suggest_credits(organisation, suppliers)
    with attempt.writing():
        attempt.record_done(counted=len(ids))
        attempt.finish(counted=len(ids))
