"""Appends to the audit trail. Every change is written inside `writing`, with its event."""

import hashlib
import json
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from django.core.serializers.json import DjangoJSONEncoder
from django.db import models, transaction
from django.utils import timezone

from ledger.db.bulk import create_instances
from ledger.models import Organisation
from reviews.models import AuditChain, AuditEvent
from reviews.services import submissions
from reviews.services.actors import Actor


@dataclass(frozen=True)
class Entry:
    """An action name and data. It is put into words only when shown."""

    action: str  # such as pair.confirmed
    subject: models.Model | None = None
    before: Mapping[str, Any] | None = None
    after: Mapping[str, Any] | None = None
    data: Mapping[str, Any] = field(default_factory=dict)


def subject_key(subject: models.Model | None) -> str:
    return f"{subject._meta.model_name}:{subject.pk}" if subject else ""


def link(previous: str, text: str) -> str:
    return hashlib.sha256(f"{previous}\n{text}".encode()).hexdigest()


@contextmanager
def writing(organisation: Organisation | None) -> Iterator[None]:
    """A transaction that has the organisation to itself, so what it reads cannot go stale.

    Every writer locks the chain's head first, which also rules out deadlocks between them.
    """
    key = AuditChain.key_for(organisation)
    with transaction.atomic():
        chain = AuditChain.objects.filter(key=key)
        if not chain.update(length=models.F("length")):
            AuditChain.objects.get_or_create(key=key, organisation=organisation)
            chain.update(length=models.F("length"))
        submissions.take_current()
        yield


def record(
    actor: Actor,
    action: str,
    subject: models.Model | None = None,
    *,
    before: Mapping[str, Any] | None = None,
    after: Mapping[str, Any] | None = None,
    **data: Any,
) -> None:
    append(actor.organisation, actor.name, [Entry(action, subject, before, after, data)])


def append(organisation: Organisation | None, actor_name: str, entries: Iterable[Entry]) -> None:
    """Add events to an organisation's chain or, with no organisation, to the chain of sign-ins."""
    with writing(organisation):
        chain = AuditChain.objects.get(key=AuditChain.key_for(organisation))
        events = [_next_event(chain, actor_name, entry) for entry in entries]
        create_instances(events)
        chain.save(update_fields=["length", "head"])


def _next_event(chain: AuditChain, actor_name: str, entry: Entry) -> AuditEvent:
    at = timezone.now()
    chain.length += 1
    indexed = {
        "sequence": chain.length,
        "actor": actor_name,
        "action": entry.action,
        "subject": subject_key(entry.subject),
    }
    content = {"chain": chain.key, "at": at.isoformat(), "before": entry.before, "after": entry.after}
    text = json.dumps(
        indexed | content | {"data": entry.data}, cls=DjangoJSONEncoder, sort_keys=True, separators=(",", ":")
    )
    chain.head = link(chain.head, text)
    return AuditEvent(chain=chain, at=at, text=text, hash=chain.head, **indexed)


def events_of(organisation: Organisation) -> models.QuerySet[AuditEvent]:
    return AuditEvent.objects.filter(chain_id=AuditChain.key_for(organisation)).order_by("-sequence")
