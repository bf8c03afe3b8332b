"""Brings the stored pairs into line with what a run found. A decided pair is never touched."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any

from django.db import connection

from reviews.models import Pair
from reviews.services import audit
from reviews.services.asked import ANSWERED, Asked
from reviews.services.attempts import Attempt
from reviews.services.exposure import reshare
from reviews.services.pair_changes import shift
from reviews.services.rules import apply_rules

State = Pair.State

BATCH_PAIRS = 1_000
# What a later run may know better about a pair that nobody has decided.
_SIDES = (
    "a",
    "b",
    "a_lines",
    "b_lines",
    "a_amount",
    "b_amount",
    "supplier",
    "payee",
    "paid_on",
    "cost_centre",
)
_JUDGEMENT = ("source", "reason", "why", "tier", "score", "evidence", "group", "incident", "priority")
_MONEY = ("excess", "claim", "credited", "proposed_run", "unpaid")
_REFRESHED = [column for column in Pair._meta.fields if column.name in _SIDES + _JUDGEMENT + _MONEY]


@dataclass
class Changes:
    new: list[Pair] = field(default_factory=list)
    refreshed: list[Pair] = field(default_factory=list)  # each with the id of the stored pair that it updates
    revived: list[Pair] = field(default_factory=list)
    unfound: list[Pair] = field(default_factory=list)
    versions: dict[int, int] = field(default_factory=dict)  # of the stored pairs, when these were worked out


def compare(found: list[Pair], stored: list[Pair], asked: Asked) -> Changes:
    by_identity = {_identity(pair): pair for pair in stored if pair.state not in ANSWERED}
    changes = Changes(versions={pair.pk: pair.version for pair in stored})
    to_ask = asked.still_to_ask(sorted(found, key=lambda pair: _identity(pair) not in by_identity))
    _keep_groups_together(to_ask)
    for pair in to_ask:
        earlier = by_identity.pop(_identity(pair), None)
        if earlier is None:
            changes.new.append(pair)
            continue
        pair.pk = earlier.pk
        if earlier.source != Pair.Source.MODEL:  # one paired by hand stays counted as a miss
            pair.source = earlier.source
        if _values(pair) != _values(earlier):
            changes.refreshed.append(pair)
        if earlier.state == State.RETIRED:
            changes.revived.append(earlier)
    changes.unfound = [pair for pair in by_identity.values() if pair.state != State.RETIRED]
    return changes


def stage(attempt: Attempt, changes: Changes) -> None:
    """Write the new pairs in short transactions, out of everybody's sight."""
    with attempt.writing():
        Pair.with_unpublished.filter(organisation=attempt.organisation, published=False).delete()
    for start in range(0, len(changes.new), BATCH_PAIRS):
        with attempt.writing():
            # A conflict is a pair that somebody has just made by hand.
            Pair.with_unpublished.bulk_create(changes.new[start : start + BATCH_PAIRS], ignore_conflicts=True)


def publish(attempt: Attempt, changes: Changes, retire: dict[int, str]) -> dict[str, int]:
    """Make it all visible at once. Call it inside `attempt.writing`."""
    pairs = Pair.objects.of(attempt.organisation)
    # Whatever a person did while the run was working wins.
    untouched = {
        pk for pk, version in pairs.values_list("pk", "version") if changes.versions.get(pk) == version
    }
    _refresh([pair for pair in changes.refreshed if pair.pk in untouched])
    revived = [pair for pair in changes.revived if pair.pk in untouched]
    retired = [pair for pair in changes.unfound if pair.pk in retire and pair.pk in untouched]
    entries = [shift(pair, State.OPEN, "pair.revived") for pair in revived]
    entries += [shift(pair, State.RETIRED, "pair.retired", retire[pair.pk]) for pair in retired]
    audit.append(attempt.organisation, attempt.actor.name, entries)
    new = Pair.with_unpublished.filter(organisation=attempt.organisation, published=False).update(
        published=True
    )
    apply_rules(attempt.actor)
    reshare(attempt.organisation)
    return {"new": new, "retired": len(retired)}


def _identity(pair: Pair) -> tuple[str, str]:
    return pair.first_identity, pair.second_identity


def _values(pair: Pair) -> list[Any]:
    return [getattr(pair, column.attname) for column in _REFRESHED]


def _keep_groups_together(pairs: list[Pair]) -> None:
    groups = defaultdict(list)
    for pair in pairs:
        groups[pair.group, pair.tier, pair.unpaid].append(pair)
    for members in groups.values():
        best = max(pair.priority for pair in members)
        for pair in members:
            pair.priority = best


def _refresh(pairs: list[Pair]) -> None:
    # `bulk_update` builds a CASE per column, which would hold the lock for many seconds.
    assignments = ", ".join(f"{connection.ops.quote_name(column.column)} = %s" for column in _REFRESHED)
    rows = [
        [
            *(
                column.get_db_prep_save(value, connection)
                for column, value in zip(_REFRESHED, _values(pair), strict=True)
            ),
            pair.pk,
        ]
        for pair in pairs
    ]
    with connection.cursor() as cursor:
        cursor.executemany(
            f"UPDATE {Pair._meta.db_table} SET {assignments}, exposure = 0 WHERE id = %s", rows
        )
