"""The last steps of a search: from what the engine found to the stored pairs and the run's result."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import fields
from functools import cached_property
from typing import Any

import polars as pl
from django.db.models import Count

from ledger.db.bulk import refresh_statistics
from ledger.models import Payment, Vendor
from reviews.detection import ENGINE_VERSION
from reviews.detection.bundles import Bundle
from reviews.detection.results import Detection
from reviews.detection.stages import Search
from reviews.models import Pair, SelfCorrection
from reviews.models.findings import current_run
from reviews.services.categories.learning import follow_search
from reviews.services.jobs.attempts import Attempt
from reviews.services.learning.ordering import follow_version
from reviews.services.model_reader.consent import follow_detection
from reviews.services.money.recount import recount
from reviews.services.payments.kept import keep
from reviews.services.payments.pieces import Source
from reviews.services.search import lots, publishing, recounting, scopes, side_results
from reviews.services.search.baselines import METHODS, compare_with_baselines
from reviews.services.search.further_copies import with_further_copies
from reviews.services.search.retiring import reasons_to_retire


class Finish:
    """`combine`, then `stage` for each of `count`, then `publish`. Any worker may take any of them."""

    def __init__(self, attempt: Attempt, search: Search, scope: str, sources: Sequence[Source]) -> None:
        self.attempt, self.search, self.scope, self.sources = attempt, search, scope, sources
        self.organisation, self.workspace = attempt.organisation, search.workspace
        self._only_adds = scope == scopes.PROPOSED_RUN  # the pairs that touch its payments, and retires none

    @cached_property
    def _combined(self) -> Bundle:
        return self.workspace.get("combined")

    @cached_property
    def _found(self) -> Detection:
        """Its pairs have only their ends and tier. The rest of them is in the lots."""
        return Detection(**{field.name: self._combined[field.name] for field in fields(Detection)})

    @property
    def _reach(self) -> pl.DataFrame | None:
        return self.search.summary["reach"]

    @property
    def count(self) -> int:
        """One for each lot of pairs, and the first for all else that was found."""
        return self._combined["lots"] + 1

    def combine(self) -> None:
        found = with_further_copies(self.organisation, self.search, self.search.finish())
        each = lots.in_lots(found.pairs, self.search.buckets)
        for at, lot in enumerate(each, 1):
            self.workspace.put(f"lot-{at}", {"pairs": lot})
        moved = {} if self._only_adds else side_results.moved_vendors(self.organisation, found)
        own = {"pairs": found.pairs.select("a", "b", "tier"), "lots": len(each), "moved": moved}
        self.workspace.put("combined", {**vars(found), **own, **lots.begin(self.attempt, self._reach)})

    def stage(self, at: int) -> None:
        attempt, moved = self.attempt, self._combined["moved"]
        if at:
            lot, whole = self.workspace.get(f"lot-{at}")["pairs"], self.scope == scopes.WHOLE
            changes = lots.stage_found(attempt, lot, moved, self._combined["last"], whole=whole)
            self.workspace.put(f"staged-{at}", changes.handed_on())
        elif not self._only_adds:
            added = Pair.objects.of(self.organisation).exclude(source=Pair.Source.ENGINE)
            rest = {
                "outdated": side_results.stage(attempt, self._found, moved, self._reach),
                "baselines": self._baselines(),
                "added": list(added.values_list("pk", flat=True)),
            }
            self.workspace.put("staged-0", rest)
            keep(attempt, self.search, self.sources, **scopes.whole_search_due(self.organisation, self.scope))

    def publish(self, workers: int) -> None:
        changes = lots.Changes(self._combined["last"])
        for at in range(1, self.count):
            changes.take_in(self.workspace.get(f"staged-{at}"))
        result = _summary(self.search, self._found) | {"scope": self.scope}
        if self._only_adds:
            with self.attempt.writing():
                result |= publishing.publish(self.attempt, changes, retire={})
                recount(self.organisation, changes.payments)
                _end(self.attempt, result, changes.payments)
        else:
            self._publish_all(changes, result | {"workers": workers})

    def _publish_all(self, changes: lots.Changes, result: dict[str, Any]) -> None:
        attempt, staged, earlier = (
            self.attempt,
            self.workspace.get("staged-0"),
            current_run(self.organisation),
        )
        changes.take_unfound(self._combined["sought"])
        retire = reasons_to_retire(changes.unfound, self.search, self._found)
        result["baselines"] = staged["baselines"]
        with attempt.writing():
            result |= publishing.publish(attempt, changes, retire)
            suppliers = side_results.publish(attempt, self._combined["moved"], staged["outdated"])
            if earlier and self.scope == scopes.CHANGES:
                imported = self.organisation.registers.filter(imported_at__gte=earlier.started_at)
                registers = list(imported.values_list("pk", flat=True))
                recounting.after_search(attempt.actor, changes.payments, registers, suppliers)
                result |= _running_totals(attempt, earlier.result, self._found, staged["added"])
            else:
                recounting.after_search(attempt.actor, changes.payments)
            follow_search(attempt.actor)
            _end(attempt, result, changes.payments)
        if changes.added >= lots.BATCH_PAIRS:
            refresh_statistics(Pair, Payment, Vendor)

    def _baselines(self) -> dict[str, Any]:
        if (earlier := current_run(self.organisation)) and self.scope == scopes.CHANGES:
            flagged = {name: earlier.result["baselines"][name]["flagged"] for name in METHODS}
        else:
            flagged = _flagged(self.search) | {"engine": self._found.pairs.height}
        return compare_with_baselines(self.organisation, flagged)


def _flagged(search: Search) -> dict[str, int]:
    counts = [search.workspace.get(f"baselines-{at}") for at in range(search.buckets)]
    return {name: sum(each[name] for each in counts) for name in METHODS if name != "engine"}


def _summary(search: Search, found: Detection) -> dict[str, Any]:
    tiers = dict(found.pairs["tier"].value_counts().rows())
    return {
        "engine_version": ENGINE_VERSION,
        "payments": sum(piece["rows"] for piece in search.pieces),
        **{tier: tiers.get(tier, 0) for tier in Pair.Tier.values},
        "set_aside": found.set_aside_counts,
        "self_corrected": found.self_corrected.height,
        "notes": found.notes,
    }


def _running_totals(
    attempt: Attempt, earlier: dict[str, Any], found: Detection, added: list[int]
) -> dict[str, Any]:
    """For the whole ledger, though only its changes were judged. People or a model `added` some pairs."""
    pairs = Pair.objects.of(attempt.organisation).exclude(state=Pair.State.RETIRED).order_by()
    tiers = Counter[str]()
    for _, tier, count in pairs.values_list("currency", "tier").annotate(Count("pk")):  # from an index alone
        tiers[tier] += count
    tiers.subtract(
        Pair.objects.filter(pk__in=added).exclude(state=Pair.State.RETIRED).values_list("tier", flat=True)
    )
    return {
        **{tier: tiers.get(tier, 0) for tier in Pair.Tier.values},
        "set_aside": dict(Counter(earlier["set_aside"]) + Counter(found.set_aside_counts)),
        "self_corrected": SelfCorrection.objects.filter(run=attempt.run).count(),
        "notes": earlier["notes"],
    }


def _end(attempt: Attempt, result: dict[str, Any], changed: set[int]) -> None:
    follow_version(attempt.organisation, changed)
    attempt.record_done(**result)
    follow_detection(attempt.actor)
    attempt.finish(**result)
