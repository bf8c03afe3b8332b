"""Secrets that let somebody in. Only their hashes are kept."""

import hashlib

from django.db import models

from ledger.models.people import Membership, Organisation, Role


def digest_of(secret: str) -> str:
    # The secrets are long and random, so a quick hash is enough.
    return hashlib.sha256(secret.encode()).hexdigest()


class ApiToken(models.Model):
    """Acts as one person in one organisation, with whatever role they have at the time."""

    membership = models.ForeignKey(Membership, models.PROTECT, related_name="tokens")
    name = models.CharField(max_length=100)
    digest = models.CharField(max_length=64, unique=True)
    ending = models.CharField(max_length=4, help_text="Its last characters, to tell it from others.")
    created_at = models.DateTimeField(auto_now_add=True)
    last_used_at = models.DateTimeField(null=True)
    revoked_at = models.DateTimeField(null=True)

    def __str__(self) -> str:
        return self.name


class OneTimeLink(models.Model):
    organisation = models.ForeignKey(Organisation, models.PROTECT, related_name="+")
    digest = models.CharField(max_length=64, unique=True)
    issued_by = models.ForeignKey(Membership, models.PROTECT, related_name="+")
    expires_at = models.DateTimeField()
    ended_at = models.DateTimeField(null=True, help_text="When it was used or cancelled.")

    class Meta:
        abstract = True


class Invitation(OneTimeLink):
    name = models.CharField(max_length=150, help_text="Whom it is for.")
    role = models.CharField(max_length=16, choices=Role)

    def __str__(self) -> str:
        return f"Invitation for {self.name}"


class ResetLink(OneTimeLink):
    """The way back in for a member who has lost their password or their authenticator."""

    membership = models.ForeignKey(Membership, models.PROTECT, related_name="reset_links")

    def __str__(self) -> str:
        return f"Reset link {self.pk}"
