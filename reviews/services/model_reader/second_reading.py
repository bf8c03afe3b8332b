"""The run in which a model gives a second reading."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict
from functools import partial
from itertools import chain

import polars as pl

from ledger.errors import InputError
from ledger.models import Organisation, Payment
from reviews.detection.patterns.finding import NO_CASES
from reviews.detection.rechecking import recheck_in
from reviews.detection.results import Detection
from reviews.llm.asking import Answer, Asker
from reviews.llm.batches import Batches
from reviews.llm.calls import Call, spend_of
from reviews.llm.config import ModelConfig
from reviews.llm.judging import Judgement, judge
from reviews.llm.summary import summarise
from reviews.models import Pair, Run
from reviews.services.invoices.facts import outside_evidence
from reviews.services.jobs import runs
from reviews.services.jobs.attempts import Attempt
from reviews.services.model_reader.call_log import StoredCalls
from reviews.services.model_reader.consent import consented_config
from reviews.services.model_reader.planning import batches_for
from reviews.services.pairs.answered import ANSWERED, AnsweredPairs, answered_sides
from reviews.services.pairs.pair_rows import Row, add_pair, pair_from
from reviews.services.pairs.rules import apply_rules
from reviews.services.payments import stored_ledger
from reviews.services.payments.sides import sides_by_id
from reviews.services.payments.surveying import surveyed


def model_run(attempt: Attempt) -> None:
    organisation = attempt.organisation
    config = consented_config(organisation)
    attempt.stand_aside()
    attempt.progress("Choosing the payments to send", 2)
    batches = batches_for(organisation, config.batch_payments)
    answers, calls = _ask_all(attempt, batches, config)
    summary = summarise(answers, len(batches))
    if summary.failures and not summary.answered:
        raise InputError(f"The model gave no usable answer. {summary.failures[0].detail}")

    attempt.progress("Rechecking the model's pairs", 90)
    known = list(Pair.objects.of(organisation).exclude(state=Pair.State.RETIRED).only("a_lines", "b_lines"))
    sides = [(pair.a_lines, pair.b_lines) for pair in known]
    named = {id for answer in answers for pair in answer.pairs for id in (pair.a, pair.b)}
    payments = stored_ledger.payments_frame(
        Payment.objects.live().filter(organisation=organisation, pk__in=named)
    )
    judgement = judge(payments, sides, answers, partial(_rechecked, attempt))
    with attempt.writing():
        _note_opinions(organisation, known, judgement)
        result = {
            "model": config.model,
            **asdict(summary),
            "added": _add_pairs(attempt, judgement),
            "set_aside": judgement.removed,
            "spend": asdict(spend_of(calls)),
            "paused": len(answers) < len(batches),
        }
        if result["paused"]:
            runs.queue(attempt.actor, Run.Kind.MODEL)
        attempt.record_done(**result)
        attempt.finish(**result)


def _rechecked(attempt: Attempt, proposed: pl.DataFrame) -> Detection:
    with surveyed(attempt, *outside_evidence(attempt.organisation)) as search:
        return recheck_in(search, proposed, NO_CASES)


def _ask_all(attempt: Attempt, batches: Batches, config: ModelConfig) -> tuple[list[Answer], list[Call]]:
    """Stops early to let the organisation's other work go first: a reading can take hours."""
    stage, percent = "", 0
    asker = Asker(config, StoredCalls(attempt.run), pulse=lambda: attempt.progress(stage, percent))
    answers = []
    for place, prompt in enumerate(batches):
        stage, percent = (
            f"The model is reading batch {place + 1:,} of {len(batches):,}",
            5 + 85 * place // len(batches),
        )
        attempt.progress(stage, percent)
        if attempt.is_in_the_way:
            break
        answers.append(asker.ask(prompt))
    return answers, asker.calls


def _note_opinions(organisation: Organisation, known: Sequence[Pair], judgement: Judgement) -> None:
    by_opinion = defaultdict(list)
    for place, opinion in judgement.opinions.items():
        by_opinion[opinion].append(known[place].pk)
    undecided = Pair.objects.of(organisation).undecided().exclude(source=Pair.Source.MODEL)
    for opinion, ids in by_opinion.items():
        undecided.filter(pk__in=ids).update(model_opinion=opinion)


def _add_pairs(attempt: Attempt, judgement: Judgement) -> int:
    rows = _still_to_ask(attempt.organisation, judgement.added.to_dicts())
    added = sum(add_pair(attempt.actor, row, Pair.Source.MODEL, run_id=attempt.run.pk)[1] for row in rows)
    if added:
        apply_rules(attempt.actor)
    return added


def _still_to_ask(organisation: Organisation, rows: Sequence[Row]) -> list[Row]:
    """A decided pair may have come back under other ids: its file was read again, or its run was paid."""
    if not rows:
        return []
    by_sides = {(row["a"], row["b"]): row for row in rows}
    answered = list(Pair.objects.of(organisation).filter(state__in=ANSWERED))
    payments = sides_by_id([*chain(*by_sides), *answered_sides(answered)])
    settled = AnsweredPairs(answered, payments, stored_ledger.same_payments(organisation))
    pairs = settled.still_to_ask(pair_from(organisation, row, payments) for row in rows)
    return [by_sides[pair.a_id, pair.b_id] for pair in pairs]
