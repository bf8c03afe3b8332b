"""The base of every management command."""

import os
import sys
from typing import Any

from django.core.management.base import BaseCommand, CommandError

from ledger.errors import InputError

GATE_FAILED = 1
BAD_INPUT = 2
# As a shell reports those signals.
INTERRUPTED = 130
PIPE_CLOSED = 141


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
    _called_from_command_line: bool

    def run_from_argv(self, argv: list[str]) -> None:
        try:
            super().run_from_argv(argv)
            sys.stdout.flush()
        except KeyboardInterrupt:
            sys.exit(INTERRUPTED)
        except BrokenPipeError:  # `head` has read enough; Python's last flush must not fail too
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            sys.exit(PIPE_CLOSED)

    def execute(self, *args: Any, **options: Any) -> Any:
        try:
            return super().execute(*args, **options)
        except (InputError, CommandError) as error:
            status = error.returncode if isinstance(error, CommandError) else BAD_INPUT
            if not self._called_from_command_line or options.get("traceback"):
                raise CommandError(str(error), returncode=status) from error
            self.stderr.write(str(error))  # Django would put the name of the class in front
            sys.exit(status)

    def note(self, message: str) -> None:
        """Progress and warnings go to standard error, so that results can be piped."""
        self.stderr.write(message, style_func=str)
