"""A proposed run's way from upload to hold list: where it stands, its sign-off, and closing it."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property

from django.db.models import Q
from django.http import Http404

from ledger.errors import ConflictError, InputError
from ledger.models import Payment, Permission, Register
from reviews.filters import listed_by
from reviews.models import Pair, Run, RunClosure, RunSignOff, Settlement
from reviews.models.pairs import PairQuerySet
from reviews.services import audit, runs
from reviews.services.actors import Actor
from reviews.services.exposure import COUNTED
from reviews.services.notes import checked_note

State = Register.State

STATUSES = {
    "not_imported": "Not imported",
    "checking": "Being checked",
    "check_failed": "Not checked",
    "to_review": "To review",
    "ready": "Ready to sign off",
    "signed_off": "Signed off",
    "changed": "Changed since sign-off",
    "paid": "Paid",
    "closed": "Closed",
    "withdrawn": "Withdrawn",
}
_ENDED = {"paid", "closed", "withdrawn"}


@dataclass
class ProposedRun:
    """A proposed register as it stands now. Each part is fetched when first asked for."""

    register: Register

    @property
    def touching(self) -> PairQuerySet:
        pairs = Pair.objects.filter(organisation_id=self.register.organisation_id, proposed_run__isnull=False)
        return pairs.filter(listed_by(self.register.pk))  # type: ignore[return-value]

    @cached_property
    def pairs(self) -> list[Pair]:
        shown = self.touching.filter(state__in=[*COUNTED, Pair.State.REJECTED, Pair.State.HIDDEN])
        return list(shown.select_related("a", "b", "excess__vendor", "decision__by").best_first())

    @cached_property
    def counts(self) -> dict[str, int]:
        """Pairs by state, with `likely` and `possible` in place of the undecided ones."""
        tally = Counter(pair.tier if pair.state in Pair.UNDECIDED else pair.state for pair in self.pairs)
        return {name: tally[name] for name in ("likely", "possible", "confirmed", "rejected", "hidden")}

    @cached_property
    def blocking(self) -> list[Pair]:
        """The pairs that must be settled before sign-off."""
        return [
            pair
            for pair in self.pairs
            if pair.state == Pair.State.NEEDS_APPROVAL
            or (pair.state in Pair.UNDECIDED and pair.tier == Pair.Tier.LIKELY)
        ]

    @cached_property
    def held(self) -> list[Pair]:
        """The confirmed pairs whose excess payment is in this run."""
        confirmed = [pair for pair in self.pairs if pair.state == Pair.State.CONFIRMED and pair.exposure]
        own = Payment.objects.listed_by(self.register).filter(pk__in=[pair.excess_id for pair in confirmed])
        ids = set(own.values_list("pk", flat=True))
        return [pair for pair in confirmed if pair.excess_id in ids]

    @property
    def holds(self) -> dict[str, int]:
        """As `RunSignOff.holds` keeps them."""
        amounts: Counter[str] = Counter()
        for pair in self.held:
            amounts[str(pair.excess_id)] += pair.exposure
        return dict(amounts)

    @property
    def paid_anyway(self) -> list[Pair]:
        return [pair for pair in self.held if not pair.unpaid]

    @cached_property
    def paid_count(self) -> int:
        return Settlement.objects.filter(proposed__in=Payment.objects.listed_by(self.register)).count()

    @cached_property
    def sign_off(self) -> RunSignOff | None:
        return self.register.sign_offs.select_related("by").last()

    @cached_property
    def closure(self) -> RunClosure | None:
        return RunClosure.objects.filter(register=self.register).select_related("by").first()

    @cached_property
    def check(self) -> Run | None:
        """The search for duplicates that covered it or, failing that, the latest one to try."""
        if self.register.imported_at is None:
            return None
        checks = Run.objects.filter(
            organisation_id=self.register.organisation_id, kind=Run.Kind.DETECT
        ).filter(Q(register=self.register) | Q(register=None, started_at__gte=self.register.imported_at))
        return checks.filter(state=Run.State.DONE).last() or checks.first()

    @cached_property
    def status(self) -> str:
        """A key of `STATUSES`."""
        register = self.register
        if register.state != State.IMPORTED:
            ended = "withdrawn" if register.state == State.WITHDRAWN else "not_imported"
            return "checking" if register.is_busy else ended
        stopped = {line for pair in self.held if pair.unpaid for line in pair.excess_lines}
        if self.paid_count and self.paid_count + len(stopped) >= register.payment_count:
            return "paid"
        if self.closure:
            return "closed"
        if self.check is None or self.check.state != Run.State.DONE:
            return "checking" if self.check and self.check.is_active else "check_failed"
        if self.sign_off:
            return "changed" if self.blocking or self.holds != self.sign_off.holds else "signed_off"
        return "to_review" if self.blocking else "ready"

    @property
    def status_label(self) -> str:
        return STATUSES[self.status]

    @property
    def is_checked(self) -> bool:
        return self.check is not None and self.check.state == Run.State.DONE

    @property
    def has_ended(self) -> bool:
        return self.status in _ENDED

    @property
    def may_be_signed(self) -> bool:
        return self.status in {"ready", "changed"} and not self.blocking

    @property
    def has_hold_list(self) -> bool:
        """Only while the holds are those that were signed: a stale list would let a duplicate through."""
        signed = self.sign_off is not None and self.holds == self.sign_off.holds
        return signed and (self.status == "signed_off" or self.has_ended)


def load(actor: Actor, register_id: int) -> ProposedRun:
    register = actor.organisation.registers.filter(pk=register_id, kind=Register.Kind.PROPOSED).first()
    if register is None:
        raise Http404
    return ProposedRun(register)


def sign_off(
    actor: Actor, register_id: int, note: str = "", *, release_possible: bool = False
) -> ProposedRun:
    """Say that the run may be paid, less its holds."""
    actor.require(Permission.MANAGE)
    with audit.writing(actor.organisation):
        run = load(actor, register_id)
        if run.blocking and not run.has_ended:
            raise ConflictError(f"Pairs still to decide or approve: {len(run.blocking)}. Settle them first.")
        if not run.may_be_signed:
            raise ConflictError(f"This run cannot be signed off now: its status is “{run.status_label}”.")
        if run.counts["possible"] and not release_possible:
            raise InputError("Some possible pairs are undecided. Decide them, or say that they may be paid.")
        facts = {"note": checked_note(note), "holds": run.holds, "undecided": run.counts["possible"]}
        RunSignOff.objects.create(register=run.register, by=actor.person, **facts)
        entry = audit.Entry(
            "proposed_run.signed_off", run.register, data={"name": run.register.name, **facts}
        )
        audit.append(actor.organisation, actor.name, [entry])
    return ProposedRun(run.register)


def close(actor: Actor, register_id: int) -> ProposedRun:
    """Say that no more of the run will be paid. What was prevented stays so."""
    actor.require(Permission.MANAGE)
    with audit.writing(actor.organisation):
        run = load(actor, register_id)
        if run.register.state != State.IMPORTED or run.closure:
            raise ConflictError(f"This run cannot be closed now: its status is “{run.status_label}”.")
        RunClosure.objects.create(register=run.register, by=actor.person)
        audit.record(actor, "proposed_run.closed", run.register, name=run.register.name)
        runs.queue(actor, Run.Kind.DETECT)
    return ProposedRun(run.register)
