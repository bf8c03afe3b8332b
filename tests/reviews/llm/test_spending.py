"""What calls cost, and how the cache and the daily cap hold that down."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from reviews.llm.calls import Tokens, spend_of
from tests.model_server import pairing, saying
from tests.reviews.llm.asked import FOUND, PROMPT


@pytest.mark.parametrize(
    ("provider", "reported", "tokens"),
    [
        (
            "openai",
            {
                "prompt_tokens": 2000,
                "completion_tokens": 300,
                "prompt_tokens_details": {"cached_tokens": 1000},
                "completion_tokens_details": {"reasoning_tokens": 200},
            },
            Tokens(2000, 1000, 300, 200),
        ),
        *(
            ("openai", {"prompt_tokens": 2000, "completion_tokens": 300} | more, Tokens(2000, None, *output))
            for more, output in [
                ({"total_tokens": 2300, "completion_tokens_details": {"reasoning_tokens": 200}}, (300, 200)),
                ({"total_tokens": 2500, "completion_tokens_details": {"reasoning_tokens": 200}}, (500, 200)),
                ({"completion_tokens_details": {"reasoning_tokens": 900}}, (1200, 900)),
                ({"total_tokens": 2750}, (750, None)),
            ]
        ),
        ("openai", {"prompt_tokens": 2000, "prompt_cache_hit_tokens": 64}, Tokens(2000, 64)),
        ("openai", {"prompt_tokens": "many", "prompt_tokens_details": None}, Tokens()),
        (
            "anthropic",
            {
                "input_tokens": 9,
                "cache_creation_input_tokens": 1000,
                "cache_read_input_tokens": 900,
                "output_tokens": 30,
            },
            Tokens(1909, 900, 30),
        ),
        ("anthropic", None, Tokens()),
    ],
)
def test_tokens_are_read_in_every_dialect(ask, reported, tokens):
    assert ask(pairing(usage=reported))[1].tokens == tokens


def test_a_failed_call_is_priced_too_and_no_rate_is_unknown_not_zero(ask, monkeypatch):
    used = {"prompt_tokens": 2000, "completion_tokens": 300, "prompt_cache_hit_tokens": 1000}
    _, unpriced = ask(saying("{", "length", used))
    for kind, rate in {"INPUT": "2", "CACHED": "0.5", "OUTPUT": "10"}.items():
        monkeypatch.setenv(f"DUPPAY_MODEL_{kind}_RATE", rate)
    _, priced = ask(saying("{", "length", used))
    assert spend_of([unpriced]).cost is None
    spend = spend_of([unpriced, priced])
    assert (spend.cost, spend.calls_of_unknown_cost, spend.tokens.output) == ({"USD": "0.005500"}, 1, 600)


def test_only_an_answer_is_cached_and_only_for_its_model(new_asker, model_server):
    model_server.answers(saying("?"), FOUND)
    answers = [new_asker(model=model).ask(PROMPT) for model in ("one", "one", "one", "two")]
    assert [answer.cached for answer in answers] == [False, False, True, False]
    assert answers[2].pairs == answers[1].pairs
    assert len(model_server.requests) == 3


def test_the_daily_cap_holds_across_commands_running_at_once(new_asker, model_server):
    with ThreadPoolExecutor(8) as pool:
        answers = list(pool.map(lambda sample: new_asker(daily_calls=3).ask(PROMPT, sample), range(8)))
    assert sum(answer.usable for answer in answers) == len(model_server.requests) == 3
    assert sum("DUPPAY_MODEL_DAILY_CALLS" in answer.detail for answer in answers) == 5
