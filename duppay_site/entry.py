"""The `duppay` command."""

import os
import sys

from django.core.management import execute_from_command_line, load_command_class

# These work on files alone. Skipping Django's start-up makes them quick, and
# lets them run where no data folder can be written.
FILE_COMMANDS = {
    "read_register": "ledger",
    "detect": "reviews",
    "benchmark": "evals",
    "check_claims": "evals",
    "generate_corpus": "evals",
    "score_corpus": "evals",
    "score_suppliers": "evals",
    "self_test": "evals",
}


def main() -> None:
    name = sys.argv[1] if len(sys.argv) > 1 else ""
    if name in FILE_COMMANDS:
        from django.conf import settings

        settings.configure(USE_I18N=False)
        load_command_class(FILE_COMMANDS[name], name).run_from_argv(sys.argv)
        return
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "duppay_site.settings")
    execute_from_command_line(sys.argv)
