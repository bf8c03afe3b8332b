from allauth.mfa.models import Authenticator

from tests.reviews.accounts.visits import code_for, is_signed_in, sign_in, turn_on_two_step

NAME = "reviewer.linden"


def stored():
    return {
        data.get("secret") or data["seed"] for data in Authenticator.objects.values_list("data", flat=True)
    }


def with_code(code):
    client = sign_in(NAME)
    client.reply = client.post("/accounts/two-step/", {"code": code})
    return client


def test_keys_are_stored_encrypted_and_need_the_same_secret_key(team, settings):
    key, recovery_codes = turn_on_two_step(sign_in(NAME))
    assert [text.startswith("fernet:") and key not in text for text in stored()] == [True, True]
    assert is_signed_in(with_code(recovery_codes[0]))

    settings.SECRET_KEY = "another key"
    for code in (code_for(key, 1), recovery_codes[1]):
        refused = with_code(code)
        assert ("secret key has changed" in refused.reply.text, is_signed_in(refused)) == (True, False)
