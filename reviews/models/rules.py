"""What people have taught detection."""

from datetime import date

from django.db import models

from ledger.models import Organisation, User, Vendor


class RuleQuerySet(models.QuerySet["Rule"]):
    def in_force(self, today: date) -> "RuleQuerySet":
        return self.filter(ended_at=None, expires_on__gte=today)


class Rule(models.Model):
    """Hides undecided pairs that meet every condition which is set."""

    organisation = models.ForeignKey(Organisation, models.PROTECT, related_name="rules")
    why = models.TextField()
    vendor = models.ForeignKey(Vendor, models.PROTECT, null=True, blank=True, related_name="+")
    payee_contains = models.CharField(max_length=200, blank=True)
    reference_contains = models.CharField(max_length=200, blank=True)
    cost_centre = models.CharField(max_length=200, blank=True)
    reason = models.CharField(max_length=40, blank=True)
    amount = models.BigIntegerField(null=True, blank=True)
    currency = models.CharField(max_length=3, blank=True)
    expires_on = models.DateField(help_text="The last day on which it holds.")
    created_by = models.ForeignKey(User, models.PROTECT, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)
    ended_at = models.DateTimeField(null=True)

    objects = RuleQuerySet.as_manager()

    def __str__(self) -> str:
        return self.why


class SupplierJudgement(models.Model):
    """A person's word on whether two vendor records are one supplier."""

    organisation = models.ForeignKey(Organisation, models.PROTECT, related_name="+", db_index=False)
    record_a = models.TextField(help_text="A `Vendor.key`; it sorts before `record_b`.")
    record_b = models.TextField()
    same = models.BooleanField()
    by = models.ForeignKey(User, models.PROTECT, related_name="+")
    at = models.DateTimeField(auto_now=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["organisation", "record_a", "record_b"], name="one_judgement_each"
            )
        ]

    def __str__(self) -> str:
        return "One supplier" if self.same else "Separate suppliers"
