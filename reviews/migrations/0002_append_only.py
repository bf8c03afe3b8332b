from django.db import migrations

from ledger.triggers import refuse


class Migration(migrations.Migration):
    dependencies = [("reviews", "0001_initial")]
    operations = [
        refuse("reviews_auditevent", "UPDATE", "DELETE"),
        refuse("reviews_recoveryentry", "UPDATE", "DELETE"),
        refuse("reviews_runsignoff", "UPDATE", "DELETE"),
        refuse("reviews_periodsignoff", "UPDATE", "DELETE"),
    ]
