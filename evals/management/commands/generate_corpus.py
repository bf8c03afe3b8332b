from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from evals.corpus import write_files
from evals.reference import generator as reference
from ledger.commands import DupPayCommand
from ledger.errors import InputError


class Command(DupPayCommand):
    help = "Write the generated corpora and their keys. One seed always gives the same bytes."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--to", type=Path, default=Path("corpus"), metavar="FOLDER")
        parser.add_argument("--seed", type=int, default=reference.SEED)

    def handle(self, *args: Any, to: Path, seed: int, **options: Any) -> None:
        files = reference.generate(seed)
        try:
            write_files(to / "reference", files)
        except OSError as error:
            raise InputError(f"Cannot write to {to}: {error.strerror}. Choose another with --to.") from error
        self.stdout.write(f"Wrote {len(files)} files to {to / 'reference'}")
