"""Each provider's requests and replies."""

import json

import pytest

from reviews.llm.config import ModelConfig
from reviews.llm.prompt import REPLY_SCHEMA, prompt_for
from reviews.llm.providers import provider_for
from tests.model_server import KEY, Raw, pairing, reply_text, saying, wrapped
from tests.reviews.llm.asked import ANOTHER, EMPTY, FOUND, PROMPT, both_providers
from tests.reviews.llm.ledgers import ledger


def usage(provider, sent):
    return {"prompt_tokens": sent} if provider == "openai" else {"input_tokens": sent}


def test_an_openai_request_is_not_stored_and_sets_no_temperature(ask, model_server):
    answer, _ = ask(FOUND)
    [request] = model_server.requests
    assert [pair[:2] for pair in answer.pairs] == [(1, 2)]
    assert (request.path, request.headers["authorization"]) == ("/v1/chat/completions", f"Bearer {KEY}")
    assert request.body.keys() == {"model", "messages", "max_tokens", "response_format", "store"}
    assert request.body["store"] is False
    assert request.body["response_format"]["json_schema"]["schema"] == REPLY_SCHEMA


@pytest.mark.parametrize("provider", ["anthropic"])
def test_an_anthropic_request_has_its_own_shape_and_text_blocks_are_joined(ask, model_server):
    answer, _ = ask(FOUND)
    [request] = model_server.requests
    assert [pair[:2] for pair in answer.pairs] == [(1, 2)]
    assert (request.path, request.headers["x-api-key"]) == ("/v1/messages", KEY)
    assert request.headers["anthropic-version"] == "2026-10-21"
    assert request.body.keys() == {"model", "system", "messages", "max_tokens", "output_config"}
    assert request.body["output_config"]["format"]["schema"] == REPLY_SCHEMA


@both_providers
def test_a_local_server_needs_no_key(ask, model_server):
    assert ask(FOUND, key="")[0].usable
    assert not {"authorization", "x-api-key"} & model_server.requests[0].headers.keys()


def test_the_schema_is_portable():
    for shape in (REPLY_SCHEMA, REPLY_SCHEMA["properties"]["pairs"]["items"]):
        assert (shape["required"], shape["additionalProperties"]) == (list(shape["properties"]), False)
    assert not any(f'"{bound}' in json.dumps(REPLY_SCHEMA) for bound in ("min", "max"))


def test_known_hosts_get_their_own_options_from_the_start():
    openai, deepseek = (
        provider_for(ModelConfig("m", url)).body(PROMPT.request)
        for url in ("https://api.openai.com/v1", "https://api.deepseek.com")
    )
    assert "max_completion_tokens" in openai and "max_tokens" not in openai
    assert "max_tokens" in deepseek and deepseek["response_format"] == {"type": "json_object"}


@pytest.mark.parametrize(
    "url", ["https://generativelanguage.googleapis.com/v1beta/openai", "https://api.mistral.ai/v1"]
)
def test_hosts_that_refuse_store_are_not_sent_it(url):
    assert "store" not in provider_for(ModelConfig("m", url)).body(PROMPT.request)


def mistral_refusal(field, request):
    detail = [
        {"type": "extra_forbidden", "loc": ["body", field], "msg": "Not permitted", "input": request.body}
    ]
    return Raw(422, {"object": "error", "message": {"detail": detail}})


def gemini_refusal(field, request):
    return Raw(400, [{"error": {"code": 400, "message": f'Unknown name "{field}": Not permitted'}}])


@pytest.mark.parametrize("refusal", [gemini_refusal, mistral_refusal])
def test_store_is_dropped_where_a_server_refuses_it_and_nothing_else_is(ask, model_server, refusal):
    assert ask(lambda request: refusal("store", request) if "store" in request.body else FOUND(request))[
        0
    ].usable
    first, second = (request.body for request in model_server.requests)
    assert second | {"store": False} == first


@pytest.mark.parametrize(
    "step",
    [
        lambda request: gemini_refusal("seed", request),
        lambda request: mistral_refusal("seed", request),
        Raw(422, {"detail": [{"loc": ["body", "seed"], "msg": "Not permitted"}]}),
        Raw(400, {"error": {"message": "Not permitted", "param": "seed"}}),
        Raw(400, {"code": "invalid-argument", "error": "Not permitted:\nseed"}),
        Raw(404, {"message": "Not permitted: seed"}),
        Raw(503, "Not permitted: seed"),
    ],
)
def test_a_servers_own_words_are_shown_without_its_copy_of_the_payments(ask, step):
    detail = ask(step)[0].detail
    assert "Not permitted" in detail and "seed" in detail
    assert "P01" not in detail


def test_refused_requests_soon_end_a_reading_and_take_nothing_from_the_cap(new_asker, model_server):
    model_server.answers(Raw(400))
    asker = new_asker(daily_calls=1)
    assert [asker.ask(PROMPT, n).outcome for n in range(5)] == ["bad_request"] * 3 + ["not_asked"] * 2
    model_server.answers(FOUND)
    assert [new_asker(daily_calls=1).ask(PROMPT, n).outcome for n in range(2)] == ["answered", "not_asked"]


def test_batches_that_alone_are_refused_do_not_end_a_reading(new_asker, model_server):
    model_server.answers(FOUND, *[Raw(400)] * 4, FOUND)
    asker = new_asker()
    assert [asker.ask(PROMPT, n).usable for n in range(6)] == [True, False, False, False, False, True]


@pytest.mark.parametrize("provider", ["anthropic"])
def test_a_reply_that_missed_its_schema_is_discarded_and_not_blamed_on_the_set_up(ask):
    answer, _ = ask(saying(EMPTY, "schema_enforcement_failed"))
    assert (answer.outcome, "schema" in answer.detail) == ("unparsable", True)
    assert "DUPPAY_MODEL_PROVIDER" not in answer.detail


def test_an_option_that_a_server_lacks_is_swapped_once_and_remembered(new_asker, model_server):
    def choosy(request):
        if "max_tokens" in request.body:
            return Raw(400, {"error": {"message": "Use 'max_completion_tokens' instead."}})
        if request.body["response_format"]["type"] != "json_object":
            return Raw(400, {"error": {"message": "This response_format type is unavailable"}})
        return FOUND(request)

    model_server.answers(choosy)
    asker = new_asker()
    assert asker.ask(PROMPT).usable and asker.ask(ANOTHER).usable
    assert [call.attempts for call in asker.calls] == [3, 1]


@both_providers
@pytest.mark.parametrize(
    "wrapping", ["```json\n%s\n```", "<think>Is {this} it?</think>\n%s", "Hm.</think>Here:\n```\n%s```"]
)
def test_a_fence_or_a_thought_around_the_json_is_ignored(ask, wrapping):
    answer, _ = ask(lambda request: wrapped(request, wrapping % reply_text(request, [("P01", "p02")])))
    assert [pair[:2] for pair in answer.pairs] == [(1, 2)]


@both_providers
@pytest.mark.parametrize(
    ("step", "outcome"),
    [
        (saying(EMPTY, "length"), "truncated"),
        (saying(EMPTY, "max_tokens"), "truncated"),
        (saying(EMPTY, "model_context_window_exceeded"), "truncated"),
        (saying(EMPTY, "content_filter"), "refused"),
        (saying(EMPTY, "refusal"), "refused"),
        (saying(EMPTY, "tool_use"), "unparsable"),
        (saying(None), "empty"),
        (saying(" "), "empty"),
        (saying("No duplicates."), "unparsable"),
        (saying(f"<think>{EMPTY}"), "unparsable"),
        (saying('{"payments_read": 2}'), "unparsable"),
        (saying('{"payments_read": 2, "pairs": [{"a": "P01"}]}'), "unparsable"),
        (saying("[" * 5000), "unparsable"),
        (pairing(count=3), "wrong_count"),
        (Raw(200, "<html>Sign in</html>"), "unparsable"),
        (Raw(200, {"choices": [], "content": 7, "usage": "none"}), "unparsable"),
    ],
)
def test_a_200_without_an_answer_is_a_recorded_failure(ask, model_server, step, outcome):
    answer, call = ask(step)
    assert (answer.usable, call.outcome, len(model_server.requests)) == (False, outcome, 1)


@pytest.mark.parametrize(
    "choice",
    [
        {"finish_reason": "content_filter: PROHIBITED_CONTENT"},
        {"finish_reason": "stop", "message": {"content": None, "refusal": "I cannot help."}},
    ],
)
def test_other_ways_of_refusing_are_refusals(ask, choice):
    assert ask(Raw(body={"choices": [choice]}))[0].outcome == "refused"


@both_providers
def test_an_endless_response_is_not_read_to_its_end(ask):
    assert "larger" in ask(Raw(200, " " * (5 << 20)))[0].detail


@both_providers
@pytest.mark.parametrize(
    ("sent", "outcome"), [(2048, "prompt_cut"), (4096, "prompt_cut"), (5200, "answered")]
)
def test_a_prompt_that_the_server_cut_silently_is_a_failure(ask, provider, sent, outcome):
    answer, _ = ask(pairing(usage=usage(provider, sent)), prompt=prompt_for(ledger(*[{}] * 60)))
    assert answer.outcome == outcome
