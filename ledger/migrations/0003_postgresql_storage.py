from typing import Any

from django.db import migrations

_STATEMENTS = [
    # Compressing a file takes longer than storing it, and snapshots are compressed already.
    "ALTER TABLE ledger_filechunk ALTER content SET STORAGE EXTERNAL",
    # These are codes, not words. Byte order is quicker, and is what a search for their start relies on.
    'ALTER TABLE ledger_payment ALTER fingerprint TYPE varchar(40) COLLATE "C"',
    'ALTER TABLE ledger_payment ALTER folded_reference TYPE text COLLATE "C"',
]


def tune(apps: Any, editor: Any) -> None:
    if editor.connection.vendor == "postgresql":
        for statement in _STATEMENTS:
            editor.execute(statement)


class Migration(migrations.Migration):
    dependencies = [("ledger", "0002_payments_never_change")]
    operations = [migrations.RunPython(tune, migrations.RunPython.noop)]
