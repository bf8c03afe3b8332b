"""What every change to a pair shares: loading it fresh, moving its state, and recording that."""

from dataclasses import dataclass
from typing import Any

from django.shortcuts import get_object_or_404

from ledger.db.bulk import create_instances, update_instances
from ledger.errors import ConflictError
from ledger.money import decimal_string
from reviews.models import Decision, Pair, Run
from reviews.models.bank import NEVER_LEFT
from reviews.services import audit
from reviews.services.actors import Actor
from reviews.services.jobs import runs
from reviews.services.money.recount import recount_pairs
from reviews.wording import moment

WITHDRAWN = "A file that listed one of its payments was withdrawn."
_MOVED = (
    *("state", "version", "state_note", "decision", "decided_at", "source", "tier", "bank_news", "bank_seen"),
    "named",
)


def load_pair(actor: Actor, pair_id: int, version: int | None = None) -> Pair:
    """The pair as it stands. With `version`, refuses if it has changed since the person saw it."""
    pair = get_object_or_404(Pair.objects.of(actor.organisation).select_related("decision__by"), pk=pair_id)
    if version is not None:
        require_version(pair, version)
    return pair


def require_version(pair: Pair, version: int) -> None:
    if pair.version != version:
        raise ConflictError(f"{last_change(pair)} Your change was not saved.")


def last_change(pair: Pair) -> str:
    """Who did what, for somebody who came second."""
    if pair.state == Pair.State.RETIRED:
        return f"This pair is no longer found. {pair.state_note}"
    if pair.state == Pair.State.HIDDEN:
        return f"This pair is skipped by the rule “{pair.rule}”."
    step = pair.decisions.select_related("by").last()
    if step is None:
        return "This pair is open, and has changed since you loaded it."
    awaiting = " It awaits approval." if pair.state == Pair.State.NEEDS_APPROVAL else ""
    return f"This pair was {step.get_verdict_display().lower()} by {step.by} on {moment(step.at)}.{awaiting}"


def audited_state(pair: Pair) -> dict[str, Any]:
    """What the audit trail keeps of a pair, before and after a change."""
    return {
        "state": pair.state,
        "version": pair.version,
        "excess_payment": pair.excess_id,
        "claim": decimal_string(pair.claim, pair.currency),
        "currency": pair.currency,
    }


@dataclass(frozen=True)
class Move:
    pair: Pair
    action: str
    before: dict[str, Any]  # from `audited_state`
    step: Decision | None  # not saved yet
    settles: bool  # the step is the last word, so the pair is decided as of then
    data: dict[str, Any]


class Moves:
    """Changes of state that are saved, counted and recorded together, in a few queries for all."""

    def __init__(self, actor: Actor) -> None:
        self.actor = actor
        self.made: list[Move] = []

    def add(
        self,
        pair: Pair,
        state: str,
        action: str,
        before: dict[str, Any],
        step: Decision | None = None,
        *,
        settles: bool = False,
        **data: Any,
    ) -> None:
        pair.state, pair.version, pair.exposure = state, pair.version + 1, 0
        if state not in Pair.WITH_A_VERDICT:
            pair.bank_news = pair.bank_seen = ""
        self.made.append(Move(pair, action, before, step, settles, data))

    def save(self) -> None:
        """Each pair gets its own audit event. Call it inside `audit.writing`."""
        if not self.made:
            return
        actor, pairs = self.actor, [move.pair for move in self.made]
        create_instances([move.step for move in self.made if move.step])
        for move in self.made:
            if move.step and move.pair.decision is move.step:
                move.pair.decision = move.step  # which has an id now
            if move.step and move.settles:
                move.pair.decided_at = move.step.at
        if any(map(_was_kept_by_its_verdict, self.made)):
            runs.queue(actor, Run.Kind.DETECT)
        recount_pairs(actor.organisation, pairs, _MOVED)
        entries = [audit.Entry(m.action, m.pair, m.before, audited_state(m.pair), m.data) for m in self.made]
        audit.append(actor.organisation, actor.name, entries)


def _was_kept_by_its_verdict(move: Move) -> bool:
    """A search sets aside a pair whose payment never left, once it is open."""
    reopened = move.before["state"] in Pair.WITH_A_VERDICT and move.pair.state == Pair.State.OPEN
    return reopened and not {move.pair.a_bank, move.pair.b_bank}.isdisjoint(NEVER_LEFT)


def shift(pair: Pair, state: str, action: str, why: str = "", **data: Any) -> audit.Entry:
    """Move an undecided pair for a run or a rule. The caller calls `save_shifts`, and recounts."""
    before = audited_state(pair)
    pair.state, pair.state_note, pair.decision = state, why, None
    pair.version += 1
    return audit.Entry(action, pair, before, audited_state(pair), {"why": why, **data})


def save_shifts(actor: Actor, entries: list[audit.Entry]) -> None:
    pairs = [entry.subject for entry in entries if entry.subject]
    update_instances(pairs, ["state", "state_note", "decision", "version", "rule"])
    audit.append(actor.organisation, actor.name, entries)
