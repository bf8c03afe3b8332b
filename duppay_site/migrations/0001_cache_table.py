from typing import Any

from django.core.management import call_command
from django.db import migrations


def create(apps: Any, editor: Any) -> None:
    call_command("createcachetable", database=editor.connection.alias, verbosity=0)


class Migration(migrations.Migration):
    """The table in which every process counts failed sign-ins."""

    operations = [migrations.RunPython(create, migrations.RunPython.noop)]
