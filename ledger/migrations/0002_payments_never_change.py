from django.db import migrations

from ledger.triggers import refuse


class Migration(migrations.Migration):
    dependencies = [("ledger", "0001_initial")]
    # Deleting stays possible, to clear away an import that never finished.
    operations = [refuse("ledger_payment", "UPDATE")]
