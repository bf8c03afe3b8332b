from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management import call_command

from duppay_site.backups import SECRET
from duppay_site.backups.restoring import key_is_overridden, restore_backup
from ledger.commands import DupPayCommand


class Command(DupPayCommand):
    help = "Restore a backup into an empty installation, on SQLite or PostgreSQL, and verify its audit trail."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, metavar="FILE")

    def handle(self, *args: Any, **options: Any) -> None:
        manifest = restore_backup(options["file"])
        self.stdout.write(f"Restored the backup of {manifest['made_at'][:16].replace('T', ' ')} UTC.")
        if key_is_overridden(options["file"]):
            self.note(
                "DUPPAY_SECRET_KEY differs from the backup's key, so the bank accounts in the backup will "
                "match none imported later, and its two-step codes will be refused. "
                f"Set it to the text in {settings.DATA_DIR / SECRET}."
            )
        call_command("verify_audit", stdout=self.stdout, stderr=self.stderr)
