"""Database triggers that refuse changes to a table, for use in migrations.

To alter a table SQLite often copies it, without its triggers, so such a migration must end with
`refuse` again. A test checks them after all migrations.
"""

from typing import Any

from django.db import migrations


def refuse(table: str, *operations: str) -> migrations.RunPython:
    """Make the database refuse each of `operations` (UPDATE, DELETE) on `table`."""

    def create(apps: Any, editor: Any) -> None:
        drop(apps, editor)
        message = f"rows of {table} cannot be changed"
        if editor.connection.vendor == "postgresql":
            editor.execute(
                f"CREATE FUNCTION {table}_refuse() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN "
                f"RAISE EXCEPTION '{message}' USING ERRCODE = 'integrity_constraint_violation'; END $$"
            )
            action = f"EXECUTE FUNCTION {table}_refuse()"
            if "DELETE" in operations:  # row triggers do not see a TRUNCATE
                editor.execute(f"CREATE TRIGGER {table}_no_truncate BEFORE TRUNCATE ON {table} {action}")
        else:
            action = f"BEGIN SELECT RAISE(ABORT, '{message}'); END"
        for operation in operations:
            editor.execute(
                f"CREATE TRIGGER {table}_no_{operation.lower()} BEFORE {operation} ON {table} "
                f"FOR EACH ROW {action}"
            )

    def drop(apps: Any, editor: Any) -> None:
        if editor.connection.vendor == "postgresql":
            editor.execute(f"DROP FUNCTION IF EXISTS {table}_refuse CASCADE")
        else:
            for operation in operations:
                editor.execute(f"DROP TRIGGER IF EXISTS {table}_no_{operation.lower()}")

    return migrations.RunPython(create, drop)
