"""Lets a form that is sent twice act once, and keeps the first reply for the second.

A request takes the form inside `audit.writing`, so it is taken exactly when its first write is committed.
One that is refused, or dies before that, leaves nothing behind, and the form can be sent again.
"""

import base64
import json
import time
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from datetime import timedelta
from typing import Any
from uuid import UUID, uuid4

from cryptography.fernet import Fernet, InvalidToken
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.crypto import salted_hmac

from reviews.models import Submission

REMEMBERED_FOR = timedelta(days=7)
REPLY_KEPT_FOR = timedelta(minutes=10)
REPLY_AWAITED_FOR = timedelta(seconds=30)


class AlreadyTakenError(Exception):
    """Another request has acted on this form."""


@dataclass(frozen=True)
class Sent:
    """One request's copy of a form. None of the first four is stored, so the database cannot open a reply."""

    person: int | None
    key: str
    content: str
    session: str
    attempt: UUID = field(default_factory=uuid4)

    @property
    def hashes(self) -> dict[str, str]:
        return {
            "key_hash": _key_hash(self.person, self.key),
            "content_hash": _digest("content", self.person, self.key, self.content).hex(),
        }

    @property
    def stored(self) -> QuerySet[Submission]:
        return Submission.objects.filter(**self.hashes)

    @property
    def cipher(self) -> Fernet:
        return Fernet(base64.urlsafe_b64encode(_digest("reply", self.key, self.content, self.session)))


_current: ContextVar[Sent | None] = ContextVar("submission", default=None)


@contextmanager
def acting_on(sent: Sent) -> Iterator[None]:
    token = _current.set(sent)
    try:
        yield
    finally:
        _current.reset(token)


def take_current() -> None:
    """Call it in the transaction of a write. Outside a form's request it does nothing."""
    if sent := _current.get():
        taken, _ = Submission.objects.get_or_create(**sent.hashes, defaults={"attempt": sent.attempt})
        if taken.attempt != sent.attempt:
            raise AlreadyTakenError


def has_acted(sent: Sent) -> bool:
    return sent.stored.filter(attempt=sent.attempt).exists()


def was_saved(person: int | None, key: str) -> bool:
    return Submission.objects.filter(key_hash=_key_hash(person, key)).exists()


def finish(sent: Sent, reply: Any = None) -> None:
    """Keep the reply, which is anything that JSON holds, and forget what is old."""
    sealed = "" if reply is None else sent.cipher.encrypt(zlib.compress(json.dumps(reply).encode())).decode()
    now = timezone.now()
    with transaction.atomic():
        sent.stored.filter(attempt=sent.attempt).update(finished=True, reply=sealed)
        # Two requests that tidied the same rows in different orders could deadlock.
        old = Submission.objects.select_for_update(skip_locked=True)
        expired = old.filter(at__lt=now - REMEMBERED_FOR)
        Submission.objects.filter(pk__in=expired.values("pk")).delete()
        stale = old.filter(at__lt=now - REPLY_KEPT_FOR).exclude(reply="")
        Submission.objects.filter(pk__in=stale.values("pk")).update(reply="")


def release(sent: Sent) -> None:
    """Let the form act again."""
    sent.stored.filter(attempt=sent.attempt).delete()


def earlier(sent: Sent) -> Submission | None:
    """What another request made of this form. One that is still at work is given time to finish."""
    while found := sent.stored.first():
        if found.finished or timezone.now() - found.at > REPLY_AWAITED_FOR:
            break
        time.sleep(0.1)
    return found


def reply_to(sent: Sent, submission: Submission) -> Any:
    """None if there was none, it is too old, or it was given to another sign-in."""
    if timezone.now() - submission.at > REPLY_KEPT_FOR:
        return None
    try:
        return json.loads(zlib.decompress(sent.cipher.decrypt(submission.reply)))
    except InvalidToken:
        return None


def _key_hash(person: int | None, key: str) -> str:
    return _digest("key", person, key).hex()


def _digest(purpose: str, *parts: object) -> bytes:
    return salted_hmac(f"duppay.submission.{purpose}", json.dumps(parts), algorithm="sha256").digest()
