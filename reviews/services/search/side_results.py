"""Stores what a search finds besides pairs: set-aside candidates, self-corrections and suppliers."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import polars as pl
from django.db.models import Model, OuterRef, QuerySet, Subquery

from ledger.db.bulk import id_list, insert_instances, update_instances
from ledger.db.frames import as_frame
from ledger.models import Organisation, Payment, Vendor
from ledger.models.payments import LINKED
from reviews.detection.keys import among
from reviews.detection.results import Detection
from reviews.models import LookAlike, Pair, SelfCorrection, SetAside
from reviews.models.findings import current_run
from reviews.services.jobs.attempts import Attempt
from reviews.services.pairs.pair_rows import finding
from reviews.services.pairs.rules import apply_rules
from reviews.services.payments import stored_ledger
from reviews.services.payments.sides import sides_by_id
from reviews.services.search.lots import Moved, follow_moves

BATCH_ROWS = 2_500
_KINDS = (SetAside, SelfCorrection, LookAlike)
_VENDORS = pl.Schema({"key": pl.String, "supplier": pl.String, "pooled": pl.Boolean})
_ALIKE = ("record_a", "record_b", "score", "linked", "why")

Outdated = list[list[int]]  # of each kind, the ids of the earlier rows that go. The rest pass to this run.


def stage(attempt: Attempt, found: Detection, moved: Moved, reach: pl.DataFrame | None) -> Outdated:
    """These rows count only once their run is done, so they can be written bit by bit."""
    organisation, run = attempt.organisation, attempt.run
    standing = current_run(organisation)
    with attempt.writing():
        for kind in _KINDS:
            kind.objects.filter(organisation=organisation).exclude(run=standing).delete()
    for kind, rows in ((SetAside, found.set_aside), (SelfCorrection, found.self_corrected)):
        for some in rows.iter_slices(10 * BATCH_ROWS):
            payments = sides_by_id([*some["a"], *some["b"]])
            follow_moves(payments, moved)
            stored = partial(finding, kind, organisation, sides=payments, run_id=run.pk)
            _write(attempt, [stored(row, **_own_fields(row)) for row in some.iter_rows(named=True)])
    set_aside, corrected, alike = (kind.objects.filter(run=standing) for kind in _KINDS)
    unfound = _stage_look_alikes(attempt, found, alike)
    if reach is None:
        return [*(list(rows.values_list("pk", flat=True)) for rows in (set_aside, corrected)), unfound]
    gone, within = {one for one, _ in stored_ledger.same_payments(organisation)}, set(reach["id"])
    paired = {
        frozenset(ends) for rows in (found.pairs, found.set_aside) for ends in rows.select("a", "b").rows()
    }
    return [
        _where(set_aside, lambda ends: ends in paired or not ends.isdisjoint(gone)),
        _where(corrected, lambda ends: not ends.isdisjoint(within)),
        unfound,
    ]


def _own_fields(row: dict[str, Any]) -> dict[str, Any]:
    return {"veto": row["veto"]} if "veto" in row else {"reason": row["reason"], "credit_id": row["credit"]}


def _where(rows: QuerySet[Any], holds: Callable[[frozenset[int]], bool]) -> list[int]:
    return [pk for pk, *ends in rows.values_list("pk", "a", "b") if holds(frozenset(ends))]


def _stage_look_alikes(attempt: Attempt, found: Detection, stored: QuerySet[Any]) -> list[int]:
    unfound = {tuple(values): pk for pk, *values in stored.values_list("pk", *_ALIKE)}
    new = [row for row in found.look_alikes.select(_ALIKE).iter_rows() if unfound.pop(row, None) is None]
    own = {"organisation": attempt.organisation, "run": attempt.run}
    _write(attempt, [LookAlike(**own, **dict(zip(_ALIKE, row, strict=True))) for row in new])
    return list(unfound.values())


def _write(attempt: Attempt, rows: Sequence[Model]) -> None:
    for start in range(0, len(rows), BATCH_ROWS):
        insert_instances(rows[start : start + BATCH_ROWS], within=attempt.staging)


def moved_vendors(organisation: Organisation, found: Detection) -> Moved:
    links = found.suppliers.select("pooled", key="record", supplier=pl.coalesce("supplier", "record"))
    linked = as_frame(
        Vendor.objects.filter(LINKED, organisation=organisation).values_list(*_VENDORS), _VENDORS
    )
    # Any other record is stored as its own supplier.
    links = links.filter(
        pl.col("pooled") | (pl.col("supplier") != pl.col("key")) | among("key", linked["key"])
    )
    moved = links.join(linked, on=list(_VENDORS), how="anti")
    return {key: (supplier, pooled) for pooled, key, supplier in moved.iter_rows()}


def publish(attempt: Attempt, moved: Moved, outdated: Outdated) -> set[str]:
    """Returns the suppliers that have gained or lost a record. Call it inside `attempt.writing`."""
    organisation, standing = attempt.organisation, current_run(attempt.organisation)
    for kind in _KINDS:
        kind.objects.filter(pk__in=id_list(outdated[_KINDS.index(kind)])).delete()
        kind.objects.filter(run=standing).update(run=attempt.run)
    vendors = Vendor.objects.filter(organisation=organisation, key__in=list(moved))
    before = list(vendors.values_list("pk", "key", "supplier"))
    relinked = [Vendor(pk=pk, supplier=moved[key][0], pooled=moved[key][1]) for pk, key, _ in before]
    update_instances(relinked, ["supplier", "pooled"])
    if relinked:
        filed_under = Subquery(Payment.objects.filter(pk=OuterRef("excess")).values("vendor__supplier"))
        theirs = Pair.objects.of(organisation).filter(supplier__in={was for _, _, was in before})
        earlier = theirs.exclude(run=attempt.run).filter(excess__vendor__key__in=list(moved))
        earlier.exclude(supplier=filed_under).update(supplier=filed_under)
        apply_rules(attempt.actor)  # one about a supplier covers other records now
    return {supplier for _, key, was in before for supplier in (was, moved[key][0])}
