"""What people have said about a pair, and the files they have kept with it."""

from uuid import uuid4

from django.db import models

from ledger.models import User
from reviews.models.pairs import Pair


def stored_name(attachment: "Attachment", filename: str) -> str:
    # The user's file name is data, never part of a path.
    return f"{attachment.pair.organisation_id}/attachments/{uuid4().hex}"


class Comment(models.Model):
    pair = models.ForeignKey(Pair, models.PROTECT, related_name="comments")
    by = models.ForeignKey(User, models.PROTECT, related_name="+")
    at = models.DateTimeField(auto_now_add=True)
    text = models.TextField()

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return self.text


class Attachment(models.Model):
    pair = models.ForeignKey(Pair, models.PROTECT, related_name="attachments")
    by = models.ForeignKey(User, models.PROTECT, related_name="+")
    at = models.DateTimeField(auto_now_add=True)
    name = models.CharField(max_length=255)
    file = models.FileField(upload_to=stored_name, max_length=200)
    size = models.PositiveBigIntegerField()
    sha256 = models.CharField(max_length=64)

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return self.name
