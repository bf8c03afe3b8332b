"""Which daily messages have gone."""

from django.db import models

from ledger.models import User


class Digest(models.Model):
    """A worker adds this row before it sends, so that no other worker sends the same day's."""

    user = models.ForeignKey(User, models.CASCADE, related_name="digests", db_index=False)
    day = models.DateField()
    at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["user", "day"], name="one_digest_a_day")]

    def __str__(self) -> str:
        return f"Digest of {self.day}"
