import pytest
from django.core.cache import cache
from django.test import Client

from reviews.models import AuditEvent
from tests.reviews.accounts.visits import (
    NEW_PASSWORD,
    code_for,
    is_signed_in,
    sign_in,
    sign_in_events,
    turn_on_two_step,
)
from tests.team import PASSWORD

NAME = "reviewer.linden"


def test_sign_ins_failures_and_sign_outs_go_into_the_chain(team):
    assert not is_signed_in(sign_in(NAME, "wrong"))
    assert not is_signed_in(sign_in("my secret typed here", "wrong"))
    client = sign_in(NAME.upper())
    assert is_signed_in(client)
    client.post("/accounts/logout/")
    assert not is_signed_in(client)
    assert sign_in_events() == [
        (NAME, "sign_in.failed"),
        ("(unknown name)", "sign_in.failed"),
        (NAME, "sign_in.succeeded"),
        (NAME, "sign_in.ended"),
    ]
    assert not AuditEvent.objects.filter(text__contains="secret").exists()


def test_five_failures_hold_a_name_back_however_the_site_is_addressed(team):
    for attempt in range(5):
        sign_in(NAME.title(), "wrong", REMOTE_ADDR=f"192.0.2.{attempt}", HTTP_HOST=f"localhost:{attempt}")
    held = sign_in(NAME)
    assert "Too many failed attempts" in held.reply.text
    assert not is_signed_in(held)
    assert is_signed_in(sign_in("manager.linden"))
    cache.clear()  # as five minutes would
    assert is_signed_in(sign_in(NAME))


@pytest.mark.parametrize(("proxies", "held"), [(1, False), (0, True)])
def test_failures_are_counted_by_the_address_that_a_trusted_proxy_saw(team, settings, proxies, held):
    settings.ALLAUTH_TRUSTED_PROXY_COUNT = proxies
    client = Client()
    for attempt in range(20):
        sign_in(f"name{attempt}", "wrong", client, HTTP_X_FORWARDED_FOR=f"198.51.100.{attempt}, 192.0.2.7")
    assert not is_signed_in(sign_in(NAME, HTTP_X_FORWARDED_FOR="192.0.2.7"))
    assert is_signed_in(sign_in(NAME, HTTP_X_FORWARDED_FOR="192.0.2.8")) is not held
    recorded = AuditEvent.objects.filter(action="sign_in.failed").first().content["data"]["address"]
    assert recorded == ("192.0.2.7" if proxies else "127.0.0.1")


def test_there_is_no_sign_up_no_reset_by_mail_and_no_admin_site(db, client):
    for path in ("/accounts/signup/", "/accounts/password/reset/", "/accounts/3rdparty/signup/", "/admin/"):
        assert client.get(path).status_code == 404


def test_signing_in_never_leads_to_another_site(team, client):
    response = client.post("/accounts/login/?next=//example.org/", {"login": NAME, "password": PASSWORD})
    assert response["Location"] == "/"


def test_changing_a_password_ends_other_sessions(team):
    here, elsewhere = sign_in(NAME), sign_in(NAME)
    weak = {"oldpassword": PASSWORD, "password1": "short", "password2": "short"}
    assert "too short" in here.post("/accounts/password/", weak).text
    good = weak | {"password1": NEW_PASSWORD, "password2": NEW_PASSWORD}
    assert here.post("/accounts/password/", good, follow=True).request["PATH_INFO"] == team.url("account")
    assert not is_signed_in(elsewhere)
    assert is_signed_in(sign_in(NAME, NEW_PASSWORD))
    assert (NAME, "account.password_changed") in sign_in_events()


def test_with_two_step_verification_a_password_is_not_enough(team, django_capture_on_commit_callbacks):
    with django_capture_on_commit_callbacks(execute=True):
        key, recovery_codes = turn_on_two_step(sign_in(NAME))

    def enters_with(code):
        client = sign_in(NAME)
        assert not is_signed_in(client)
        sign_in(NAME, client=client).post("/accounts/two-step/", {"code": code})
        return is_signed_in(client)

    assert not enters_with(code_for(key, steps_ahead=10))
    assert enters_with(" ".join(code_for(key, steps_ahead=1)))
    assert [enters_with(recovery_codes[0]), enters_with(recovery_codes[0])] == [True, False]
    assert [action for _, action in sign_in_events()[1:]] == [
        *("account.two_step_on", "sign_in.failed", "sign_in.succeeded"),
        *("account.recovery_code_used", "sign_in.succeeded", "sign_in.failed"),
    ]


def test_turning_two_step_off_asks_for_the_password_again(team):
    turn_on_two_step(sign_in(NAME))
    client = team.client(team.reviewer)
    assert client.post("/accounts/two-step/off/")["Location"].startswith("/accounts/confirm/")
    client.post("/accounts/confirm/", {"password": PASSWORD})
    client.post("/accounts/two-step/off/")
    assert is_signed_in(sign_in(NAME))
    assert (NAME, "account.two_step_off") in sign_in_events()
