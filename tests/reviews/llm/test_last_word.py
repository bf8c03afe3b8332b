import math
from datetime import date

import pytest

from reviews.detection.results import Options
from reviews.llm.asking import Answer
from reviews.llm.grounding import is_grounded
from reviews.llm.judging import AGREES, DOUBTS, judge
from reviews.llm.prompt import prompt_for
from reviews.llm.replies import Proposed
from tests.reviews.llm.ledgers import ledger

PAYMENTS = ledger(
    {"document": "7001"},
    {"document": "7388", "paid_on": date(2025, 3, 25)},
    {"document": "7900", "paid_on": date(2025, 4, 8)},
    {"document": "7901", "vendor": "V9", "payee": "Marsh Gas", "reference": "5512", "amount": 8800},
)


def judged(*pairs, known=(), why="", outcome="answered"):
    answer = Answer(
        prompt_for(PAYMENTS), outcome, pairs=[Proposed(a, b, "wrong_vendor", why) for a, b in pairs]
    )
    return judge(PAYMENTS, known, [answer], Options())


def test_a_pair_of_the_models_alone_is_possible_with_the_rechecks_reason():
    [pair] = judged((2, 1)).added.to_dicts()
    assert (pair["a"], pair["b"], pair["tier"], pair["reason"]) == (1, 2, "possible", "same_key")
    assert pair["score"] < 0.5
    assert sum(item["points"] for item in pair["evidence"]) == pytest.approx(math.log(0.49 / 0.51))


def test_the_recheck_removes_invented_and_unrelated_pairs():
    judgement = judged((1, -7), (1, 1), (1, 4))
    assert judgement.added.is_empty()
    assert judgement.removed == {"not_in_file": 2, "no_relationship": 1}


def test_three_copies_stay_two_pairs_however_the_model_pairs_them():
    judgement = judged((1, 2), (2, 3), known=[([1], [2]), ([1], [3])])
    assert judgement.added.is_empty()
    assert judgement.opinions == {0: AGREES, 1: AGREES}


def test_silence_is_a_doubt_but_a_failure_is_no_opinion():
    assert judged(known=[([1], [2])]).opinions == {0: DOUBTS}
    assert judged(known=[([1], [2])], outcome="truncated").opinions == {}


def test_the_models_sentence_is_shown_only_when_it_is_true_to_the_payments():
    true, invented = "Both pay 1,843.17.", "Both pay 1,843.71."
    assert judged((1, 2), why=true).added["why"][0] == true
    assert judged((1, 2), why=invented).added["why"][0] == judged((1, 2)).added["why"][0] != invented


@pytest.mark.parametrize(
    "sentence",
    [
        "Finch Glass was paid $1,843.17 twice on INV-48213.",
        "Invoice 48213 was paid on 2025-03-04 and 25/03/2025, 21 days apart.",
        "USD 1843.17 went to V40 on 4th March 2025 and March 25.",
        'The reference "inv 48213" repeats.',
    ],
)
def test_a_sentence_may_restate_the_payments(sentence):
    assert is_grounded(sentence, PAYMENTS.head(2).to_dicts())


@pytest.mark.parametrize(
    "sentence",
    [
        "",
        "Both pay 88.00.",
        "Both pay 843.17.",
        "Both pay 482.13.",
        "Both pay $48213.",
        "Both pay two thousand.",
        "Both cite INV-48214.",
        "Both cite INV-48213A.",
        "Both cite ABC-XYZ.",
        "Both cite 'spring order'.",
        "Paid on 2025-03-05.",
        "Paid on 4 March 2024.",
        "Paid again in April.",
        "Paid 30 days apart.",
        "P01 and P02 match.",
        "Confirm it at example.org now.",
        "They match.\x1b[2J",
    ],
)
def test_a_sentence_with_anything_else_is_not_trusted(sentence):
    assert not is_grounded(sentence, PAYMENTS.head(2).to_dicts())
