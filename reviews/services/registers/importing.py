"""The runs that read a register and import it, all or nothing."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import wraps
from typing import Any

from django.utils import timezone

from ledger.models import Register
from ledger.reading import ReadError, Reading
from ledger.reading.statements.report import StatementReading
from reviews.detection import count_listed_twice
from reviews.models import Run
from reviews.services import audit
from reviews.services.jobs import runs
from reviews.services.jobs.attempts import Attempt
from reviews.services.proposals import settling
from reviews.services.registers import (
    choices,
    cost_centres,
    later_readings,
    overlaps,
    readings,
    replacing,
    staging,
    statements,
)
from reviews.services.registers.stored_scans import NotScannedYet

State = Register.State
_READ_FIELDS = ["state", "report", "error", "kind", "options", "inherited", "lists_lines"]
NOT_AS_PREVIEWED = (
    "The count or total is not what its first preview showed. Check it again before you import it."
)


def file_facts(register: Register) -> dict[str, Any]:
    return {"name": register.name, "kind": register.kind, "sha256": register.sha256, "size": register.size}


def read_for_preview(register: Register) -> None:
    """Set the register's report, or its error. It is not saved."""
    reading = _read(register)
    if isinstance(reading, StatementReading):
        _report(register, reading, None)
    elif reading:
        # Until older files have been read in today's way, an overlap with one would look doubtful.
        comparable = not later_readings.outdated(register.organisation)
        _report(register, reading, overlaps.compare(register, reading) if comparable else None)


def _read(
    register: Register, *, keep_cells: bool = False, as_previewed: bool = False
) -> readings.AnyReading | None:
    currency = readings.default_currency(register, as_previewed=as_previewed)
    try:
        reading = readings.read(register, currency, keep_cells=keep_cells, as_previewed=as_previewed)
    except ReadError as error:
        register.state, register.error = State.FAILED, str(error)
        register.report = readings.describe_failure(register, error)
        return None
    register.state, register.error = State.NEEDS_CONFIRMATION, ""
    register.report = {"default_currency": currency}
    return reading


def _report(register: Register, reading: readings.AnyReading, listing: overlaps.Listing | None) -> None:
    if isinstance(reading, StatementReading):
        register.report |= statements.describe(register, reading)
    else:
        if listing:
            reading = overlaps.with_doubts(register, reading, listing)
            register.report["overlap"] = overlaps.describe(register, listing)
        register.report |= readings.describe(reading)
    if register.replaces and set(register.report["doubts"]) <= set(register.replaces.report["doubts"]):
        register.report["in_doubt"] = False  # a person accepted these when it was first imported


def _after_any_scan(handler: Callable[[Attempt], None]) -> Callable[[Attempt], None]:
    """A run that comes upon unread pictures gives way to one that reads them, which then queues it again."""

    @wraps(handler)
    def run(attempt: Attempt) -> None:
        try:
            handler(attempt)
        except NotScannedYet:
            with attempt.writing():
                register = _register_of(attempt)
                Register.objects.filter(pk=register.pk).update(state=State.READING)
                then = {"then": attempt.run.kind, "arguments": attempt.run.arguments}
                runs.queue(attempt.actor, Run.Kind.SCAN, register, **then)
                attempt.finish()

    return run


@_after_any_scan
def read_run(attempt: Attempt) -> None:
    register = _register_of(attempt)
    later_readings.catch_up(attempt)
    attempt.progress("Reading the file", 10)
    read_for_preview(register)
    _end_at_preview(attempt, register)


@_after_any_scan
def import_run(attempt: Attempt) -> None:
    later_readings.catch_up(attempt)
    register, arguments = _register_of(attempt), attempt.run.arguments
    if register.replaces and (why := settling.why_not_read_again(register.replaces)):  # while this one waited
        register.state, register.error = State.FAILED, why
        _end_at_preview(attempt, register)
        return
    shown = register.report if arguments["previewed"] else {}
    attempt.progress("Reading the file", 10)
    reading = _read(register, keep_cells=True, as_previewed=arguments["previewed"])
    if reading is None:
        _end_at_preview(attempt, register)
        return
    if any(name in shown and shown[name] != now for name, now in readings.figures(reading).items()):
        reading = replace(reading, warnings=[NOT_AS_PREVIEWED, *reading.warnings])
    attempt.progress("Comparing with earlier files", 20)
    listing = overlaps.compare(register, reading) if isinstance(reading, Reading) else None
    _report(register, reading, listing)
    if _needs_a_person(register.report, shown, arguments):
        _end_at_preview(attempt, register)
    elif isinstance(reading, StatementReading):
        _import_statement(attempt, register, reading)
    elif listing:
        _import_payments(attempt, register, reading, listing)


def _import_statement(attempt: Attempt, register: Register, reading: StatementReading) -> None:
    staging.stage_lines(attempt, register, reading)
    with attempt.writing():
        register.state, register.imported_at = State.IMPORTED, timezone.now()
        if reading.headers:
            choices.remember_layout(register)
        register.save()
        facts = {name: register.report[name] for name in ("entries", "paid_out", "paid_in", "balances_agree")}
        states = {"before": {"state": State.IMPORTING}, "after": {"state": register.state}}
        audit.record(attempt.actor, "register.imported", register, **states, **facts, **file_facts(register))
        if register.replaces_id:
            replacing.withdraw_earlier(attempt, register)
        runs.queue_search_of_changes(attempt.actor)
        attempt.finish(payments=0, added=0, entries=reading.entries.height)


def _import_payments(
    attempt: Attempt, register: Register, reading: Reading, listing: overlaps.Listing
) -> None:
    with ThreadPoolExecutor(1) as aside:
        listed_twice = aside.submit(count_listed_twice, reading.payments)
        ids = staging.stage(attempt, register, reading, listing)
        register.report["listed_twice"] = listed_twice.result()
    matched = settling.match_beforehand(register)
    with attempt.writing():  # the one step that makes the staged payments live
        register.state, register.imported_at = State.IMPORTED, timezone.now()
        choices.remember_layout(register)
        register.save()
        cost_centres.learn(attempt.organisation, reading)
        counts = {"payments": register.payment_count, "added": register.added_count}
        audit.record(
            attempt.actor,
            "register.imported",
            register,
            before={"state": State.IMPORTING},
            after={"state": register.state},
            totals=register.report["totals"],
            skipped=len(reading.skipped),
            **counts,
            **file_facts(register),
        )
        if listing.predecessors is not None:
            replacing.take_over(attempt, register, listing.predecessors, ids)
        settling.settle(attempt.actor, None if register.replaces else register, matched)
        if register.replaces:
            runs.queue(attempt.actor, Run.Kind.DETECT)
        elif register.is_proposed:  # it changes nothing about past payments, so only its own pairs are wanted
            runs.queue(attempt.actor, Run.Kind.DETECT, register)
        else:
            runs.queue_search_of_changes(attempt.actor)
        attempt.finish(**counts)


def is_unproven_scan(report: dict[str, Any]) -> bool:
    return "scan" in report and not report["scan"]["reconciled"]


def _needs_a_person(report: dict[str, Any], shown: dict[str, Any], arguments: dict[str, Any]) -> bool:
    """Confirming accepts what the preview showed, but another file may have been imported since."""
    if is_unproven_scan(report) and (arguments.get("accept") or not arguments["confirmed"]):
        return True  # nobody can accept beforehand what OCR may have misread
    if arguments.get("accept") or not report["in_doubt"]:
        return False
    if not arguments["confirmed"]:
        return True
    changed = NOT_AS_PREVIEWED in report["warnings"]
    return changed or overlaps.unanswered(report) > overlaps.unanswered(shown)


def _register_of(attempt: Attempt) -> Register:
    return Register.objects.select_related("organisation").get(pk=attempt.run.register_id or 0)


def _end_at_preview(attempt: Attempt, register: Register) -> None:
    with attempt.writing():
        register.save(update_fields=_READ_FIELDS)
        if register.state == State.FAILED:
            runs.end_without_result(attempt.actor, attempt.run, Run.State.FAILED, register.error)
        else:
            attempt.finish(needs_confirmation=True)
