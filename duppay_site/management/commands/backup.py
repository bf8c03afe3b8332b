from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from duppay_site.backups.writing import write_backup
from ledger.commands import DupPayCommand


class Command(DupPayCommand):
    help = "Write the database and every stored file to one zip. People can go on working meanwhile."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, metavar="FILE")

    def handle(self, *args: Any, **options: Any) -> None:
        manifest = write_backup(options["file"])
        for name in manifest["missing_files"]:
            self.note(f"The stored file {name} is missing, so the backup lacks it.")
        rows = sum(table["rows"] for table in manifest["tables"].values())
        self.stdout.write(f"Wrote {rows:,} rows and {len(manifest['files']):,} files to {options['file']}.")
        self.note("It holds every payment and password hash, unencrypted. Keep it somewhere safe.")
