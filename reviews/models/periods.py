"""Month end: what a manager signed, and when."""

from django.db import models

from ledger.models import Organisation, User


class PeriodSignOff(models.Model):
    """The database refuses to change it. A period that has moved since is signed again."""

    organisation = models.ForeignKey(Organisation, models.PROTECT, related_name="period_sign_offs")
    starts_on = models.DateField()
    ends_on = models.DateField()
    by = models.ForeignKey(User, models.PROTECT, related_name="+")
    at = models.DateTimeField(auto_now_add=True)
    note = models.TextField(blank=True)
    record = models.JSONField(help_text="The period as it stood: see `periods.position`.")
    audit_length = models.PositiveBigIntegerField()
    audit_head = models.CharField(max_length=64)

    class Meta:
        ordering = ["-id"]
        constraints = [
            models.CheckConstraint(
                condition=models.Q(starts_on__lte=models.F("ends_on")), name="period_runs_forward"
            )
        ]

    def __str__(self) -> str:
        return f"{self.starts_on} to {self.ends_on}"
