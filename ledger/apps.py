from django.apps import AppConfig
from django.db import models

from ledger.db import locks, sqlite_limits
from ledger.db.lookups import IContains, IExact


class LedgerConfig(AppConfig):
    name = "ledger"

    def ready(self) -> None:
        for field in (models.CharField, models.TextField):
            field.register_lookup(IContains)
            field.register_lookup(IExact)
        sqlite_limits.install()
        locks.install()
