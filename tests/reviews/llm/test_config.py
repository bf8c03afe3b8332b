"""The settings, and keeping the key secret."""

import logging

import pytest

from ledger.errors import InputError
from reviews.llm.config import configured, required
from tests.model_server import KEY, Raw, pairing
from tests.reviews.llm.asked import both_providers


@both_providers
def test_a_key_that_the_server_echoes_is_kept_nowhere(ask, caplog, tmp_path):
    caplog.set_level(logging.DEBUG)
    errors = [Raw(status, {"error": {"message": f"Bad: {KEY}"}}) for status in (400, 401, 500)]
    results = [ask(step) for step in [*errors, pairing(("P01", "P02"), why=KEY)]]
    assert "Bad: [key]" in results[0][0].detail
    assert KEY not in repr(results) + repr(required()) + caplog.text
    assert KEY.encode() not in (tmp_path / "calls").read_bytes()


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("DUPPAY_MODEL", ""),
        ("DUPPAY_MODEL_URL", ""),
        ("DUPPAY_MODEL_URL", "127.0.0.1:8080"),
        ("DUPPAY_MODEL_URL", "http://me:secret@127.0.0.1"),
        ("DUPPAY_MODEL_KEY", "secret\nmore"),
        ("DUPPAY_MODEL_PROVIDER", "other"),
        ("DUPPAY_MODEL_DAILY_CALLS", "-1"),
        ("DUPPAY_MODEL_INPUT_RATE", "NaN"),
        ("DUPPAY_MODEL_OUTPUT_RATE", "2"),
    ],
)
def test_a_faulty_setting_is_named_without_its_secret(name, value):
    with pytest.raises(InputError, match=name) as raised:
        configured({"DUPPAY_MODEL": "m", "DUPPAY_MODEL_URL": "http://127.0.0.1", name: value})
    assert "secret" not in str(raised.value)


def test_no_model_is_set_up_by_default():
    assert configured({}) is None
