import base64
import hashlib
import hmac
import re
import time

from django.test import Client

from reviews.models import AuditEvent
from tests.team import PASSWORD

NEW_PASSWORD = "seven quiet herons"
CHOSEN = {"password": NEW_PASSWORD, "password_again": NEW_PASSWORD}


def sign_in(username, password=PASSWORD, client=None, **request):
    client = client or Client()
    client.reply = client.post("/accounts/login/", {"login": username, "password": password}, **request)
    return client


def is_signed_in(client):
    return not client.get("/").get("Location", "").startswith("/accounts/login/")


def shown_once(response):
    return re.search(r'id="secret">([^<]+)<', response.text)[1]


def sign_in_events():
    return [
        (event.actor, event.action)
        for event in AuditEvent.objects.filter(chain="sign-ins").order_by("sequence")
    ]


def code_for(key, steps_ahead=0):
    """What an authenticator app shows, by RFC 6238."""
    step = int(time.time()) // 30 + steps_ahead
    digest = hmac.digest(base64.b32decode(key), step.to_bytes(8), hashlib.sha1)
    start = digest[-1] % 16
    return f"{int.from_bytes(digest[start : start + 4]) % 2**31 % 10**6:06}"


def turn_on_two_step(client):
    """Returns the app's key and the recovery codes."""
    client.post("/accounts/confirm/", {"password": PASSWORD})
    key = re.search(r'id="key">(\w+)<', client.get("/accounts/two-step/on/").text)[1]
    page = client.post("/accounts/two-step/on/", {"code": code_for(key)}, follow=True)
    return key, re.findall(r"<li>(\d+)</li>", page.text)
