"""The run that looks for duplicates: in the whole ledger, or around one register's payments."""

from typing import Any

import polars as pl

from reviews.detection import ENGINE_VERSION, detect_touching
from reviews.detection.results import Detection, Options
from reviews.models import Pair
from reviews.services import audit, findings, publishing, shards, stored_ledger
from reviews.services.asked import ANSWERED, Asked
from reviews.services.attempts import Attempt
from reviews.services.balances import follow_ledger
from reviews.services.baselines import compare_with_baselines
from reviews.services.model_reader import follow_detection
from reviews.services.pair_rows import pair_from, payments_by_id
from reviews.services.retiring import reasons_to_retire


def detect_run(attempt: Attempt) -> None:
    attempt.progress("Loading payments", 5)
    ledger = stored_ledger.live_ledger(attempt.organisation)
    options = stored_ledger.detection_options(attempt.organisation)
    attempt.progress("Comparing payments", 20)
    workers = 1
    if register := attempt.run.register:
        found = detect_touching(ledger, stored_ledger.snapshots([register], ["id"])["id"], options)
    else:
        found, workers = shards.detect_on_all_workers(attempt, ledger, options)
    attempt.progress("Updating the queue", 75)
    _store(attempt, ledger, found, options, _summary(ledger, found) | {"workers": workers})


def _store(
    attempt: Attempt, ledger: pl.DataFrame, found: Detection, options: Options, summary: dict[str, Any]
) -> None:
    organisation, whole_ledger = attempt.organisation, attempt.run.register_id is None
    stored = list(Pair.objects.of(organisation))
    answered = [pair for pair in stored if pair.state in ANSWERED]
    tables = [found.pairs, found.set_aside, found.self_corrected] if whole_ledger else [found.pairs]
    payments = payments_by_id(
        [side for table in tables for side in (*table["a"], *table["b"])]
        + [side for pair in answered for side in (pair.a_id, pair.b_id)]
    )
    links = findings.supplier_links(found) if whole_ledger else {}
    for payment in payments.values():
        payment.vendor.supplier = links.get(payment.vendor.key, [payment.vendor.supplier])[0]
    pairs = [
        pair_from(organisation, row, payments, run=attempt.run, published=False)
        for row in found.pairs.to_dicts()
    ]
    paid_selves = stored_ledger.paid_selves(organisation)
    changes = publishing.compare(pairs, stored, Asked(answered, payments, paid_selves.items()))
    retire = reasons_to_retire(changes.unfound, ledger, found, options, paid_selves) if whole_ledger else {}
    publishing.stage(attempt, changes)
    if whole_ledger:
        findings.stage(attempt, found, payments)
        summary["baselines"] = compare_with_baselines(ledger, found, stored, changes, paid_selves)
    with attempt.writing():
        result = summary | publishing.publish(attempt, changes, retire)
        if whole_ledger:
            findings.publish(attempt, links)
            follow_ledger(organisation)
        audit.record(attempt.actor, "run.done", attempt.run, kind=attempt.run.kind, **result)
        follow_detection(attempt.actor)
        attempt.finish(**result)


def _summary(ledger: pl.DataFrame, found: Detection) -> dict[str, Any]:
    tiers = dict(found.pairs["tier"].value_counts().rows())
    return {
        "engine_version": ENGINE_VERSION,
        "payments": ledger.height,
        **{tier: tiers.get(tier, 0) for tier in Pair.Tier.values},
        "set_aside": found.set_aside_counts,
        "self_corrected": found.self_corrected.height,
        "notes": found.notes,
    }
