"""The base of every management command."""

from typing import Any

from django.core.management.base import BaseCommand, CommandError

from ledger.errors import InputError

GATE_FAILED = 1
BAD_INPUT = 2


class DupPayCommand(BaseCommand):
    """Turns bad input into a plain message and exit status 2."""

    requires_system_checks: list[str] = []
    suppressed_base_arguments = {
        "--force-color",
        "--no-color",
        "--pythonpath",
        "--settings",
        "--traceback",
        "--verbosity",
        "--version",
    }

    def execute(self, *args: Any, **options: Any) -> Any:
        try:
            return super().execute(*args, **options)
        except InputError as error:
            raise CommandError(str(error), returncode=BAD_INPUT) from error

    def note(self, message: str) -> None:
        """Progress and warnings go to standard error, so that results can be piped."""
        self.stderr.write(message, style_func=str)
