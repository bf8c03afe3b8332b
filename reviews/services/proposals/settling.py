"""Follows payments from file to file: proposed again, paid, never paid, or corrected."""

from copy import copy
from datetime import date, timedelta
from operator import attrgetter
from typing import NamedTuple

from django.utils import timezone

from ledger.db.bulk import id_list
from ledger.matching.paid_otherwise import Part
from ledger.models import Organisation, Payment, Register, Relisting
from ledger.models.registers import IDS_PER_REGISTER
from reviews.models import PaidPart, Pair, Run, RunClosure, Settlement, Succession
from reviews.services import audit
from reviews.services.actors import Actor
from reviews.services.jobs import runs
from reviews.services.jobs.attempts import Attempt
from reviews.services.money.recount import recount
from reviews.services.payments import stored_ledger
from reviews.services.proposals.corrections import answered_lines, corrected_payments
from reviews.services.proposals.paid_rows import Proposals, expected_on, last_paid_on

# A run lapses once the paid registers reach this far past its date.
LAPSES_AFTER = timedelta(days=45)
# A withdrawal of up to so many rows, and so many decided payments, is counted while the person waits.
ROWS_AT_ONCE, PAYMENTS_AT_ONCE = 100_000, 500


class Matched(NamedTuple):
    basis: tuple[object, ...]
    links: dict[int, int]
    parts: list[Part]


def match_beforehand(register: Register) -> Matched | None:
    """What a staged register will pay. Call it before taking the lock, so that reviewers do not wait."""
    as_imported = copy(register)
    as_imported.state = Register.State.IMPORTED
    registers = sorted([*_with_payments(register.organisation), as_imported], key=attrgetter("pk"))
    if not any(each.is_proposed for each in registers):
        return None
    proposals = Proposals(register.organisation, registers)
    return Matched(proposals.basis, *proposals.newly_paid())


def settle(actor: Actor, added: Register | None = None, matched: Matched | None = None) -> None:
    """Call it inside the `writing` that imports a register, or closes a run.

    Where one was just `added`, and none has ended, only the debts that it reaches are counted again.
    """
    organisation = actor.organisation
    corrected = corrected_payments(organisation, _with_payments(organisation), added)
    moved = _follow(actor, corrected, matched)
    if added:
        recount(organisation, moved | _listed_again(added))
    else:
        withdrawn = organisation.registers.filter(state=Register.State.WITHDRAWN).defer("report")
        recount(organisation, moved.union(in_runs(organisation), *map(_decided_in, withdrawn)))


def settle_withdrawal(actor: Actor, register: Register) -> None:
    """Likewise. What would keep reviewers waiting is left to a run."""
    if register.payment_count <= ROWS_AT_ONCE and len(_decided_in(register)) <= PAYMENTS_AT_ONCE:
        recount(actor.organisation, follow_payments(actor) | _reached_by_withdrawing(register))
    else:
        runs.queue(actor, Run.Kind.RECOUNT, register)


def follow_withdrawal(attempt: Attempt, register: Register) -> set[int]:
    """The run's part of that. It returns the payments whose debts are to be counted."""
    organisation = attempt.organisation
    corrected, decided = corrected_payments(organisation, _with_payments(organisation)), _decided_in(register)
    with attempt.writing():  # a second attempt would not see these links change
        recount(organisation, _follow(attempt.actor, corrected) - decided)
    return _reached_by_withdrawing(register)


def _decided_in(register: Register) -> set[int]:
    """Its payments in pairs that have a verdict. The search that follows counts the undecided ones."""
    answered = answered_lines(register.organisation)
    relisted = Relisting.objects.filter(payment__in=id_list(answered)).values_list("payment", "register")
    own = {line for line in answered if line // IDS_PER_REGISTER == register.pk}
    return own | {payment for payment, listing in relisted if listing == register.pk}


def _reached_by_withdrawing(register: Register) -> set[int]:
    return _decided_in(register) | in_runs(register.organisation)


def _listed_again(register: Register) -> set[int]:
    if register.is_proposed:
        return set(register.relistings.values_list("payment", flat=True))
    return _decided_in(register) if register.relistings.exists() else set()


def in_runs(organisation: Organisation) -> set[int]:
    """A payment of each debt that a proposed run has a part in."""
    proposals = organisation.registers.filter(kind=Register.Kind.PROPOSED)
    pairs = Pair.objects.filter(proposed_run__in=proposals).exclude(state=Pair.State.RETIRED)
    return set(pairs.values_list("a", flat=True))


def _with_payments(organisation: Organisation) -> list[Register]:
    registers = organisation.registers.exclude(kind=Register.Kind.BANK)
    return list(registers.exclude(imported_at=None).order_by("id"))


def follow_payments(actor: Actor, *, quietly: bool = False) -> set[int]:
    """Returns the payments whose links or runs changed. `quietly` keeps new links out of the audit trail."""
    corrected = corrected_payments(actor.organisation, _with_payments(actor.organisation))
    return _follow(actor, corrected, quietly=quietly)


def _follow(
    actor: Actor,
    corrected: dict[int, list[int]] | None,
    matched: Matched | None = None,
    *,
    quietly: bool = False,
) -> set[int]:
    organisation, registers = actor.organisation, _with_payments(actor.organisation)
    touched = set() if corrected is None else _store_successors(organisation, corrected, proposed=False)
    if any(register.is_proposed for register in registers):
        touched |= _follow_runs(actor, registers, matched, quietly)
        touched |= _store_successors(
            organisation, Proposals(organisation, registers).successors(), proposed=True
        )
    return touched


def _follow_runs(actor: Actor, registers: list[Register], matched: Matched | None, quietly: bool) -> set[int]:
    organisation = actor.organisation
    undone, turned = _unlink_withdrawn(organisation), []
    lapsed = {run.pk for run in registers if run.is_proposed and _has_lapsed(run, registers)}
    for closure in RunClosure.objects.filter(register__organisation=organisation, by=None):
        if closure.register_id not in lapsed:
            audit.record(actor, "proposed_run.reopened", closure.register, name=closure.register.name)
            turned.append(closure.register)
            closure.delete()
    linked = _link_paid_rows(organisation, registers, matched)
    if (linked or undone) and not quietly:
        audit.record(actor, "proposed_run.matched", linked=len(linked), unlinked=len(undone))
    for proposal in stored_ledger.live_registers(organisation).filter(pk__in=lapsed, closure=None):
        RunClosure.objects.create(register=proposal)
        audit.record(actor, "proposed_run.lapsed", proposal, name=proposal.name)
        turned.append(proposal)
    return linked.union(
        undone, *(Payment.objects.listed_by(run).values_list("pk", flat=True) for run in turned)
    )


def _link_paid_rows(
    organisation: Organisation, registers: list[Register], matched: Matched | None
) -> set[int]:
    """Returns the proposed rows that were newly seen in a paid register."""
    proposals = Proposals(organisation, registers)
    links, parts = matched[1:] if matched and matched.basis == proposals.basis else proposals.newly_paid()
    links |= {part.proposed: part.paid for part in reversed(parts)}
    Settlement.objects.bulk_create(
        (Settlement(organisation=organisation, proposed_id=row, paid_id=paid) for row, paid in links.items()),
        batch_size=500,
        ignore_conflicts=True,  # a row that was paid in part has one already
    )
    PaidPart.objects.bulk_create(
        PaidPart(organisation=organisation, proposed_id=proposed, paid_id=paid, amount=amount)
        for proposed, paid, amount in parts
    )
    return set(links)


def _unlink_withdrawn(organisation: Organisation) -> set[int]:
    undone: set[int] = set()
    for table in (Settlement, PaidPart):
        doubtful = table.objects.filter(
            organisation=organisation, paid__register__state=Register.State.WITHDRAWN
        )
        gone = doubtful.exclude(paid__relistings__register__state=Register.State.IMPORTED)
        undone.update(gone.values_list("proposed", flat=True))
    for table in (Settlement, PaidPart) if undone else ():
        table.objects.filter(proposed__in=undone).delete()
    return undone


def _store_successors(
    organisation: Organisation, successors: dict[int, list[int]], *, proposed: bool
) -> set[int]:
    """Returns the payments on either end of a succession that came or went."""
    rows = Succession.objects.filter(organisation=organisation, earlier__proposed=proposed)
    stored = {(earlier, later): pk for pk, earlier, later in rows.values_list("pk", "earlier", "later")}
    wanted = {(earlier, later) for earlier, laters in successors.items() for later in laters}
    if gone := [pk for ends, pk in stored.items() if ends not in wanted]:
        rows.filter(pk__in=gone).delete()
    Succession.objects.bulk_create(
        (
            Succession(organisation=organisation, earlier_id=earlier, later_id=later)
            for earlier, later in sorted(wanted - stored.keys())
        ),
        batch_size=500,
    )
    return {id for ends in wanted ^ stored.keys() for id in ends}


def _has_lapsed(proposal: Register, registers: list[Register]) -> bool:
    reached = last_paid_on([later for later in registers if later.pk > proposal.pk]) or date.min
    return min(reached, timezone.localdate()) > expected_on(proposal, registers) + LAPSES_AFTER


def is_spent(register: Register) -> bool:
    """Whether this is a run that is closed, or has a row that was paid, in it or in a later run.

    Its file, sent again, is a new run.
    """
    if not register.is_proposed:
        return False
    rows = Payment.objects.listed_by(register)
    moved_to = Succession.objects.filter(earlier__in=rows).values("later")
    return (
        RunClosure.objects.filter(register=register).exists()
        or Settlement.objects.filter(proposed__in=rows).exists()
        or Settlement.objects.filter(proposed__in=moved_to).exists()
    )


def why_not_read_again(register: Register) -> str:
    """A new reading would be a new proposal of what was paid. Empty where nothing is against one."""
    return (
        f"{register.name} has been paid or closed, so it cannot be read again." if is_spent(register) else ""
    )
