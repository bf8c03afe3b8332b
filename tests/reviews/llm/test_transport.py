"""Retries, deadlines and certificates."""

import os
import ssl
import subprocess
import sys
import threading
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime

import pytest

from reviews.llm import transport
from tests.model_server import HANG_UP, ModelServer, Raw
from tests.reviews.llm.asked import ANOTHER, FOUND, PROMPT, both_providers


@pytest.fixture
def pauses(monkeypatch):
    """Records each pause between attempts instead of sitting it out."""
    seconds = []
    monkeypatch.setattr(transport, "_pause", lambda pause, pulse: seconds.append(pause))
    return seconds


@both_providers
@pytest.mark.parametrize("step", [*map(Raw, [408, 409, 429, 500, 503, 529]), HANG_UP])
def test_a_passing_fault_is_retried(ask, step):
    answer, call = ask(step, FOUND)
    assert (answer.usable, call.attempts) == (True, 2)


@both_providers
def test_retries_back_off_with_jitter_and_then_stop(ask, pauses):
    answer, call = ask(Raw(503))
    assert (answer.outcome, call.attempts) == ("unavailable", transport.MOST_ATTEMPTS)
    factors = [pause / transport.FIRST_PAUSE / 2**n for n, pause in enumerate(pauses)]
    assert len(set(factors)) == 3 and all(0.5 <= factor <= 1.5 for factor in factors)


@both_providers
def test_the_servers_own_pause_is_honoured(ask, pauses):
    later = format_datetime(datetime.now(UTC) + timedelta(seconds=300), usegmt=True)
    headers = [{"retry-after-ms": 250, "Retry-After": 9}, {"Retry-After": 9}, {"Retry-After": later}]
    assert ask(*(Raw(429, headers=each) for each in headers), FOUND)[0].usable
    assert pauses == [0.25, 9, pytest.approx(300, abs=60)]


@both_providers
def test_a_pause_beyond_the_deadline_is_not_waited_for(ask):
    answer, call = ask(Raw(429, headers={"Retry-After": 86_400}), FOUND)
    assert (answer.outcome, call.attempts) == ("unavailable", 1)


@both_providers
@pytest.mark.parametrize(
    ("step", "outcome"),
    [
        (Raw(400), "bad_request"),
        (Raw(401), "denied"),
        (Raw(402), "quota"),
        (Raw(403), "denied"),
        (Raw(404), "denied"),
        (Raw(413), "bad_request"),
        (Raw(307, headers={"Location": "/elsewhere"}), "denied"),
        (Raw(429, {"error": {"code": "insufficient_quota"}}), "quota"),
        (Raw(429, {"error": {"details": {"error_code": "enforced_spend_limit_reached"}}}), "quota"),
        (Raw(429, {"error": {"details": {"error_code": "contract_spend_limit_reached"}}}), "quota"),
        (Raw(429, {"error": {"code": "project_spend_limit_exceeded"}}), "quota"),
        (Raw(429, {"error": {"code": "credit_balance_exhausted"}}), "quota"),
        (Raw(400, {"error": {"message": "You have reached your specified API usage limits."}}), "quota"),
        (Raw(400, [{"error": {"message": "API key not valid."}}]), "denied"),
        (Raw(400, {"error": "Incorrect API key provided: sk***e2."}), "denied"),
        (Raw(429, [{"error": {"details": [{"quotaId": "GenerateRequestsPerDayPerProject"}]}}]), "quota"),
    ],
)
def test_a_lasting_fault_is_never_retried(ask, model_server, step, outcome):
    assert (ask(step, FOUND)[0].outcome, len(model_server.requests)) == (outcome, 1)


def test_after_a_refused_key_no_more_calls_are_made(new_asker, model_server):
    model_server.answers(Raw(401))
    asker = new_asker()
    assert [asker.ask(prompt).outcome for prompt in (PROMPT, ANOTHER)] == ["denied", "not_asked"]
    assert len(model_server.requests) == 1


@both_providers
def test_a_server_that_drips_bytes_meets_the_overall_deadline(ask):
    assert ask(Raw(200, " " * 2000, drip=0.02), timeout=0.2)[0].outcome == "timed_out"


@pytest.fixture
def secure_url(certificate):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate)
    with ModelServer() as server:
        server.socket = context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=[0.005], daemon=True).start()
        yield server.url.replace("http:", "https:")
        server.shutdown()


def test_an_untrusted_certificate_is_named_and_a_trusted_one_accepted(
    ask, secure_url, certificate, monkeypatch
):
    answer, call = ask(FOUND, url=secure_url)
    assert (call.attempts, "does not trust the server's certificate" in answer.detail) == (1, True)
    assert "running" not in answer.detail
    monkeypatch.setenv("SSL_CERT_FILE", str(certificate))  # where Linux is told of its trust store
    assert ask(FOUND, url=secure_url)[0].usable


def test_the_sites_other_clients_use_the_systems_trust_store_too(secure_url, certificate):
    """Single sign-on goes through requests, which by itself trusts only its own bundle."""
    code = f"import requests; print(requests.get({secure_url!r}).status_code)"
    env = {name: value for name, value in os.environ.items() if not name.endswith("_CA_BUNDLE")}
    command = [sys.executable, "-m", "duppay_site", "shell", "--no-imports", "--command", code]
    done = subprocess.run(command, env=env | {"SSL_CERT_FILE": str(certificate)}, capture_output=True)
    assert done.stdout.strip() == b"501", done.stderr


def test_https_to_a_plain_port_says_so(ask, model_server):
    assert "speaks https" in ask(FOUND, url=model_server.url.replace("http:", "https:"))[0].detail
