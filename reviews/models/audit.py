"""The audit trail: each organisation has its own hash chain, and sign-ins share another."""

import json
from functools import cached_property
from typing import Any

from django.db import models

from ledger.models import Organisation

SIGN_IN_CHAIN = "sign-ins"
EMPTY_HEAD = "0" * 64


class AuditChain(models.Model):
    """Where a chain ends. Appending updates this row, which makes writers take turns."""

    key = models.CharField(primary_key=True, max_length=40)
    organisation = models.OneToOneField(Organisation, models.PROTECT, null=True, related_name="audit_chain")
    length = models.PositiveBigIntegerField(default=0)
    head = models.CharField(max_length=64, default=EMPTY_HEAD)

    def __str__(self) -> str:
        return self.key

    @staticmethod
    def key_for(organisation: Organisation | None) -> str:
        return f"organisation-{organisation.pk}" if organisation else SIGN_IN_CHAIN


class AuditEvent(models.Model):
    """`text` is the record, and `hash` covers it and the event before. The other columns only index it."""

    chain = models.ForeignKey(AuditChain, models.PROTECT, related_name="events", db_index=False)
    sequence = models.PositiveBigIntegerField()
    at = models.DateTimeField()
    actor = models.CharField(max_length=200)
    action = models.CharField(max_length=64)
    subject = models.CharField(max_length=64, blank=True, help_text="Such as pair:12.")
    text = models.TextField()
    hash = models.CharField(max_length=64)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["chain", "sequence"], name="one_event_per_place")]
        indexes = [models.Index(fields=["subject"])]

    def __str__(self) -> str:
        return f"{self.chain_id} #{self.sequence}"

    @cached_property
    def content(self) -> dict[str, Any]:
        """The record: also `before`, `after` and `data`."""
        return json.loads(self.text)
