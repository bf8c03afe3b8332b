"""Asking about a habit of the payer's once: a sample to check first, and a manager's answer."""

import secrets

from django.db.models import Q
from django.http import Http404

from ledger.db.bulk import update_instances
from ledger.errors import ConflictError, InputError
from ledger.models import Organisation, Permission
from reviews.detection.patterns.forms import question_of
from reviews.models import Pair, PatternAnswer
from reviews.models.pairs import PairQuerySet
from reviews.services import audit
from reviews.services.actors import Actor
from reviews.services.audit.samples import drawn
from reviews.services.money.recount import recount
from reviews.services.notes import checked_note
from reviews.services.pairs.answered import ANSWERED
from reviews.services.pairs.pair_rows import priority
from reviews.services.payments.stored_ledger import expected_patterns
from reviews.wording import moment

SAMPLE_SIZE = 20
# The pairs that an answer is about. The others of a pattern are only possible either way.
AT_ISSUE = Q(tier=Pair.Tier.LIKELY) | Q(lowered=True)


def in_patterns(organisation: Organisation) -> PairQuerySet:
    return Pair.objects.of(organisation).exclude(pattern="")


def require_known(organisation: Organisation, pattern: str) -> None:
    known = (in_patterns(organisation), organisation.pattern_answers)
    if not pattern.isprintable() or not any(rows.filter(pattern=pattern).exists() for rows in known):
        raise Http404


def draw_sample(actor: Actor, pattern: str, seed: str = "") -> list[Pair]:
    """Add open pairs to the pattern's sample, each with an equal chance."""
    actor.require(Permission.DECIDE)
    seed = checked_note(seed) or secrets.token_hex(4)
    with audit.writing(actor.organisation):
        require_known(actor.organisation, pattern)
        pairs = in_patterns(actor.organisation).filter(AT_ISSUE, pattern=pattern)
        # Otherwise one could draw until the pairs looked right, or a second click would double the work.
        if pairs.filter(sampled=True, state=Pair.State.OPEN).exists():
            raise ConflictError("The sample still has open pairs. Decide those before you draw more.")
        unchecked = pairs.filter(state=Pair.State.OPEN)
        population, sample = unchecked.count(), drawn(unchecked, seed, SAMPLE_SIZE)
        if not sample:
            raise InputError("This pattern has no open likely pair to draw.")
        ids = [pair.pk for pair in sample]
        pairs.filter(pk__in=ids).update(sampled=True)
        audit.record(actor, "pattern.sampled", pattern=pattern, seed=seed, drawn_from=population, pairs=ids)
    return sample


def answer(actor: Actor, pattern: str, expected: bool, why: str) -> int:
    """Returns how many pairs left the likely tier."""
    actor.require(Permission.MANAGE)
    if not checked_note(why).strip():
        raise InputError("Say how you know: the audit trail keeps the reason.")
    with audit.writing(actor.organisation):
        require_known(actor.organisation, pattern)
        if standing := actor.organisation.pattern_answers.filter(pattern=pattern).first():
            raise ConflictError(
                f"{standing.by} answered this on {moment(standing.at)}. To change it, withdraw it first."
            )
        given = actor.organisation.pattern_answers.create(
            pattern=pattern, expected=expected, why=why.strip(), by=actor.person
        )
        return _record(actor, "pattern.answered", given)


def withdraw(actor: Actor, pattern: str) -> int:
    """Returns how many pairs are likely again."""
    actor.require(Permission.MANAGE)
    with audit.writing(actor.organisation):
        require_known(actor.organisation, pattern)
        standing = actor.organisation.pattern_answers.filter(pattern=pattern).first()
        if standing is None:
            raise ConflictError("This question has no answer to withdraw.")
        standing.delete()
        return _record(actor, "pattern.answer_withdrawn", standing)


def follow_answers(organisation: Organisation) -> list[Pair]:
    """Give each pair that has no verdict the tier that the answers call for, and return those that moved.

    Call it inside `audit.writing`.
    """
    expected = Q(pattern__in=expected_patterns(organisation))
    misplaced = (expected & Q(tier=Pair.Tier.LIKELY)) | (~expected & Q(lowered=True))
    # Asked for in this way, SQLite finds them by their own index.
    patterned = Pair.with_unpublished.filter(organisation=organisation).exclude(pattern="").values("pk")
    undecided = Pair.objects.filter(pk__in=patterned).exclude(state__in=ANSWERED)
    moved = list(undecided.filter(misplaced).order_by("pk"))
    for pair in moved:
        pair.lowered = pair.tier == Pair.Tier.LIKELY
        pair.tier = Pair.Tier.POSSIBLE if pair.lowered else Pair.Tier.LIKELY
        pair.priority = priority(pair)
    if moved:
        update_instances(moved, ["lowered", "tier", "priority"])
        recount(organisation, [pair.a_id for pair in moved])
    return moved


def _record(actor: Actor, action: str, given: PatternAnswer) -> int:
    moved = follow_answers(actor.organisation)
    ids = [pair.pk for pair in moved if pair.pattern == given.pattern and pair.state in Pair.UNDECIDED]
    audit.record(
        actor,
        action,
        pattern=given.pattern,
        question=question_of(given.pattern),
        expected=given.expected,
        why=given.why,
        moved=len(ids),
        pairs=ids,
    )
    return len(ids)
