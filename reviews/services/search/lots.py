"""Compares what a run found with the stored pairs, a lot at a time, and stages the changes."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import partial
from operator import attrgetter

import polars as pl
from django.core import serializers
from django.db.models import Max, Q, QuerySet

from ledger.db.bulk import batched, id_list, insert_instances, update_instances
from ledger.db.frames import as_frame
from ledger.db.locks import in_turns
from ledger.models import Register
from reviews.best_first import kept_together
from reviews.detection.bundles import Bundle, Contents
from reviews.detection.keys import unordered
from reviews.models import Pair
from reviews.services.jobs.attempts import Attempt
from reviews.services.pairs.answered import ANSWERED, AnsweredPairs, answered_sides
from reviews.services.pairs.pair_rows import pair_from
from reviews.services.payments import stored_ledger
from reviews.services.payments.sides import Sides, sides_by_id

State = Pair.State

BATCH_PAIRS = 2_500
_PAIRS_PER_STEP = 125
LOT_SIZES = (5_000, 25_000)  # pairs that are compared with the stored ones together: the fewest and the most
_INDEX = pl.Schema(dict.fromkeys(["pk", "version"], pl.Int64))
# What a later run may know better about a pair that nobody has decided.
_SIDES = ("a", "b", "a_lines", "b_lines", "a_amount", "b_amount")
_FILING = ("supplier", "payee", "paid_on", "cost_centre")
_JUDGEMENT = ("source", "reason", "tier", "group", "incident")
_PATTERN = ("pattern", "lowered")
_MONEY = ("excess", "claim", "credited", "proposed_run", "unpaid")
_SUBSTANCE = _SIDES + _FILING + _JUDGEMENT + _PATTERN + _MONEY
_WORDING = ("why", "score", "evidence", "priority")  # nothing is counted from these
REFRESHED = (*_SUBSTANCE, *_WORDING, "exposure")
_substance, _wording = (
    attrgetter(*(field.attname for field in Pair._meta.fields if field.name in names))
    for names in (_SUBSTANCE, _WORDING)
)


Moved = Mapping[str, tuple[str, bool]]  # the new supplier of some vendor records, and whether each is pooled


@dataclass
class Changes:
    last: int = 0  # the id of the latest stored pair, when the run began to compare
    versions: dict[int, int] = field(default_factory=dict)  # of the stored pairs that are to change
    new: list[Pair] = field(default_factory=list)  # those that are still to be staged
    added: int = 0
    # Each of these two has the id of the stored pair that it updates.
    reworded: list[Pair] = field(default_factory=list)
    refreshed: list[Pair] = field(default_factory=list)
    revived: list[int] = field(default_factory=list)
    found_again: set[int] = field(default_factory=set)
    unfound: list[Pair] = field(default_factory=list)
    payments: set[int] = field(default_factory=set)  # the sides of every pair that changes

    def handed_on(self) -> Contents:
        """What is left to publish of one lot, once it has been staged."""
        return {
            "versions": list(self.versions.items()),
            "added": self.added,
            "refreshed": serializers.serialize("json", self.refreshed, fields=REFRESHED),
            "revived": self.revived,
            "found_again": list(self.found_again),
            "payments": list(self.payments),
        }

    def take_in(self, lot: Bundle) -> None:
        self.versions.update(lot["versions"])
        self.added += lot["added"]
        self.refreshed += [each.object for each in serializers.deserialize("json", lot["refreshed"])]  # type: ignore[misc]
        self.revived += lot["revived"]
        self.found_again.update(lot["found_again"])
        self.payments.update(lot["payments"])

    def take_unfound(self, sought: pl.DataFrame) -> None:
        """Once every lot is in."""
        unfound = sought.filter(~pl.col("pk").is_in(self.found_again))
        self.versions.update(unfound.iter_rows())
        self.unfound = list(Pair.objects.filter(pk__in=id_list(unfound["pk"])).order_by("pk"))


def begin(attempt: Attempt, reach: pl.DataFrame | None) -> Contents:
    """Clears away what an earlier attempt staged. Returns `Changes.last`, and the pairs that were `sought`.

    With `reach`, those are only the undecided pairs that have one of its ids.
    """
    organisation = attempt.organisation
    pairs: QuerySet[Pair] = Pair.objects.of(organisation)
    with attempt.writing():
        Pair.with_unpublished.filter(organisation=organisation, published=False).delete()
        last = Pair.with_unpublished.aggregate(last=Max("pk", default=0))["last"]
    if reach is not None:
        # A proposed payment leaves the ledger when a new register pays it or proposes it again.
        ids = id_list([*reach["id"], *(one for one, _ in stored_ledger.same_payments(organisation))])
        pairs = Pair.objects.filter(Q(a__in=ids) | Q(b__in=ids))
    undecided = pairs.exclude(state__in=[*ANSWERED, State.RETIRED])
    return {"last": last, "sought": as_frame(undecided.values_list(*_INDEX), _INDEX)}


def in_lots(found: pl.DataFrame, buckets: int) -> list[pl.DataFrame]:
    """A group stays together where it can, since its pairs share a priority. So do copies of one amount."""
    fewest, most = LOT_SIZES
    size = min(max(-(-found.height // (2 * buckets)), fewest), most)
    place = pl.struct(pl.col("a_amount").min().over("group"), "group").rank("min")
    # Two payments can be a pair in two ways, as invoices and as lines. One lot must choose between those.
    lots = found.with_columns(lot=(place - 1) // size).with_columns(
        pl.col("lot").first().over(unordered("a", "b"))
    )
    return lots.partition_by("lot", include_key=False)


def stage_found(attempt: Attempt, lot: pl.DataFrame, moved: Moved, last: int, *, whole: bool) -> Changes:
    """Compares a lot with the stored pairs, and writes what need not wait for the end."""
    organisation, pairs, changes = attempt.organisation, Pair.objects.of(attempt.organisation), Changes(last)
    payments = sides_by_id([*lot["a"], *lot["b"]])
    answered = list(_answered(pairs, payments, everywhere=whole))
    payments |= sides_by_id(answered_sides(answered))
    follow_moves(payments, moved)
    candidates = [
        pair_from(organisation, row, payments, run_id=attempt.run.pk, published=False)
        for row in lot.iter_rows(named=True)
    ]
    namesakes = pairs.filter(first_identity__in={pair.first_identity for pair in candidates})
    proposals = organisation.registers.filter(kind=Register.Kind.PROPOSED)
    proposed = Pair.objects.filter(proposed_run__in=proposals).exclude(state__in=[*ANSWERED, State.RETIRED])
    stored = sorted({*namesakes, *proposed}, key=attrgetter("pk"))
    successors, same = stored_ledger.successors(organisation), stored_ledger.same_payments(organisation)
    compare(candidates, stored, AnsweredPairs(answered, payments, same), successors, changes)
    stage(attempt, changes)
    return changes


def follow_moves(payments: Sides, moved: Moved) -> None:
    """Pairs are filed under the suppliers that this run is about to publish."""
    for vendor in (payment.vendor for payment in payments.values()):
        vendor.supplier, vendor.pooled = moved.get(vendor.key, (vendor.supplier, vendor.pooled))


def _answered(pairs: QuerySet[Pair], payments: Sides, *, everywhere: bool) -> QuerySet[Pair]:
    """A file that is read again may give the same payments to other suppliers, and is searched whole."""
    answered = pairs.filter(state__in=ANSWERED).only(
        "state", "reason", "a", "b", "a_lines", "b_lines", "excess"
    )
    if everywhere:
        return answered
    suppliers = {payment.vendor.supplier for payment in payments.values()}
    return answered.filter(Q(a__in=payments) | Q(b__in=payments) | Q(supplier__in=suppliers))


def compare(
    found: list[Pair],
    stored: list[Pair],
    answered: AnsweredPairs,
    successors: Mapping[int, list[int]],
    changes: Changes,
) -> None:
    by_identity = {_identity(pair): pair for pair in stored if pair.state not in ANSWERED}
    decided = {_identity(pair): pair.pk for pair in stored if pair.state in ANSWERED}
    # One that was decided a moment ago still holds. Taken for unfound, it would ask for another search.
    changes.found_again.update(decided[key] for key in map(_identity, found) if key in decided)
    found = [pair for pair in found if _identity(pair) not in decided]
    # A question about a row that is proposed again stays the same question.
    carried = {
        frozenset(successors.get(side, [side])[-1] for side in (pair.a_id, pair.b_id)): pair
        for pair in reversed(by_identity.values())
        if pair.proposed_run_id and pair.state != State.RETIRED
    }
    to_ask = answered.still_to_ask(sorted(found, key=lambda pair: _identity(pair) not in by_identity))
    _keep_groups_together(to_ask)
    for pair in to_ask:
        earlier = carried.get(frozenset({pair.a_id, pair.b_id}))
        if (
            earlier
            and _identity(earlier) != _identity(pair)
            and (earlier.tier == pair.tier or earlier.tier == Pair.Tier.LIKELY)
        ):
            changes.found_again.add(by_identity.pop(_identity(earlier)).pk)
            continue
        earlier = by_identity.pop(_identity(pair), None)
        if earlier is None:
            changes.new.append(pair)
            continue
        pair.pk = earlier.pk
        changes.found_again.add(earlier.pk)
        if earlier.source != Pair.Source.MODEL:  # one paired by hand stays counted as a miss
            pair.source = earlier.source
        if earlier.probability is not None:  # a learned version places it, once this is published
            pair.priority = earlier.priority
        if earlier.state == State.RETIRED:
            changes.revived.append(earlier.pk)
        elif (_substance(pair), _wording(pair)) == (_substance(earlier), _wording(earlier)):
            continue
        changes.versions[earlier.pk] = earlier.version
        in_words_only = _substance(pair) == _substance(earlier) and earlier.probability is None
        (changes.reworded if in_words_only and earlier.state != State.RETIRED else changes.refreshed).append(
            pair
        )


def stage(attempt: Attempt, changes: Changes) -> None:
    """In short transactions, write the new pairs out of everybody's sight, and the new words of old ones."""
    added = Pair.objects.filter(pk__gt=changes.last).exclude(source=Pair.Source.ENGINE)

    def store(batch: list[Pair]) -> None:
        ours = added.filter(
            organisation=attempt.organisation, first_identity__in={pair.first_identity for pair in batch}
        )
        by_hand = set(ours.values_list("first_identity", "second_identity"))
        insert_instances([pair for pair in batch if _identity(pair) not in by_hand])

    for some in batched(changes.new, BATCH_PAIRS):
        in_turns([partial(store, batch) for batch in batched(some, _PAIRS_PER_STEP)], attempt.writing)
    for some in batched(changes.reworded, _PAIRS_PER_STEP):
        with attempt.writing():
            untouched = untouched_among((pair.pk for pair in some), changes)
            update_instances([pair for pair in some if pair.pk in untouched], _WORDING)
    changes.added += len(changes.new)
    changes.payments.update(sides_of(changes.new))
    changes.new.clear()


def untouched_among(ids: Iterable[int], changes: Changes) -> set[int]:
    """Whatever a person did while the run was working wins."""
    now = Pair.objects.filter(pk__in=id_list(ids)).values_list("pk", "version")
    return {pk for pk, version in now if changes.versions[pk] == version}


def sides_of(pairs: list[Pair]) -> list[int]:
    return [side for pair in pairs for side in (pair.a_id, pair.b_id)]


def _identity(pair: Pair) -> tuple[str, str]:
    return pair.first_identity, pair.second_identity


def _keep_groups_together(pairs: list[Pair]) -> None:
    groups = [(pair.group, pair.tier, pair.unpaid) for pair in pairs]
    for pair, best in zip(pairs, kept_together([pair.priority for pair in pairs], groups), strict=True):
        pair.priority = best
