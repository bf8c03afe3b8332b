import django.db.models.deletion
import django.db.models.expressions
import reviews.models.discussion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("ledger", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Worker",
            fields=[
                ("name", models.CharField(max_length=200, primary_key=True, serialize=False)),
                ("seen_at", models.DateTimeField()),
            ],
        ),
        migrations.CreateModel(
            name="AuditChain",
            fields=[
                ("key", models.CharField(max_length=40, primary_key=True, serialize=False)),
                ("length", models.PositiveBigIntegerField(default=0)),
                (
                    "head",
                    models.CharField(
                        default="0000000000000000000000000000000000000000000000000000000000000000",
                        max_length=64,
                    ),
                ),
                (
                    "organisation",
                    models.OneToOneField(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="audit_chain",
                        to="ledger.organisation",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Decision",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "verdict",
                    models.CharField(
                        choices=[
                            ("confirmed", "Confirmed"),
                            ("rejected", "Rejected"),
                            ("waiting", "Set to wait for information"),
                            ("approved", "Approved"),
                            ("sent_back", "Sent back"),
                            ("undone", "Undone"),
                            ("reopened", "Reopened"),
                        ],
                        max_length=16,
                    ),
                ),
                ("at", models.DateTimeField(auto_now_add=True)),
                ("note", models.TextField(blank=True)),
                (
                    "rejection_reason",
                    models.CharField(blank=True, help_text="A near-miss code, or other.", max_length=40),
                ),
                (
                    "owed",
                    models.BigIntegerField(
                        help_text="What the invoice was really for, where amounts differ.", null=True
                    ),
                ),
                ("earlier_claim", models.BigIntegerField()),
                (
                    "by",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "earlier_excess",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="ledger.payment",
                    ),
                ),
            ],
            options={
                "ordering": ["id"],
            },
        ),
        migrations.CreateModel(
            name="ModelConsent",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("address", models.TextField()),
                ("given_at", models.DateTimeField(auto_now=True)),
                (
                    "given_by",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "organisation",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="ledger.organisation",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Pair",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("a_lines", models.JSONField(help_text="Payment ids, `a` first.")),
                ("b_lines", models.JSONField(help_text="Payment ids, `b` first.")),
                ("a_amount", models.BigIntegerField()),
                ("b_amount", models.BigIntegerField()),
                ("currency", models.CharField(max_length=3)),
                ("why", models.TextField()),
                ("supplier", models.TextField(help_text="See `Vendor.supplier`.")),
                ("payee", models.TextField(blank=True)),
                ("paid_on", models.DateField(null=True)),
                ("cost_centre", models.TextField(blank=True)),
                ("first_identity", models.CharField(max_length=60)),
                ("second_identity", models.CharField(max_length=60)),
                (
                    "published",
                    models.BooleanField(default=True, help_text="False while a run is still writing."),
                ),
                (
                    "source",
                    models.CharField(
                        choices=[
                            ("engine", "Found by DupPay"),
                            ("model", "Proposed only by the model"),
                            ("manual", "Paired by hand"),
                            ("promoted", "Promoted from set aside"),
                        ],
                        default="engine",
                        max_length=16,
                    ),
                ),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("reason", models.CharField(max_length=40)),
                (
                    "tier",
                    models.CharField(choices=[("likely", "Likely"), ("possible", "Possible")], max_length=16),
                ),
                ("score", models.FloatField()),
                ("evidence", models.JSONField(default=list, help_text="Items of code, points and text.")),
                ("model_opinion", models.TextField(blank=True)),
                (
                    "group",
                    models.BigIntegerField(
                        help_text="Shared by the pairs of one invoice, or of one incident."
                    ),
                ),
                (
                    "incident",
                    models.BooleanField(default=False, help_text="Part of a payment run released twice."),
                ),
                ("priority", models.FloatField(help_text="The queue's order, highest first.")),
                (
                    "search_text",
                    models.TextField(blank=True, help_text="Both payees, references and documents, folded."),
                ),
                (
                    "claim",
                    models.BigIntegerField(
                        help_text="How much of the excess side this pair alone makes excess."
                    ),
                ),
                (
                    "credited",
                    models.BigIntegerField(
                        default=0, help_text="Credits already received against that side."
                    ),
                ),
                (
                    "exposure",
                    models.BigIntegerField(help_text="Its share, with each excess payment counted once."),
                ),
                (
                    "unpaid",
                    models.BooleanField(
                        default=False,
                        help_text="The excess side is proposed and not paid: confirming prevents it.",
                    ),
                ),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("open", "Open"),
                            ("waiting", "Waiting for information"),
                            ("needs_approval", "Needs approval"),
                            ("confirmed", "Confirmed"),
                            ("rejected", "Rejected"),
                            ("hidden", "Hidden by a rule"),
                            ("retired", "Retired"),
                        ],
                        default="open",
                        max_length=16,
                    ),
                ),
                (
                    "version",
                    models.PositiveIntegerField(
                        default=1, help_text="Changes with the state, not with a rerun."
                    ),
                ),
                (
                    "state_note",
                    models.TextField(blank=True, help_text="Why it waits, or why it was retired."),
                ),
                ("decided_at", models.DateTimeField(null=True)),
                (
                    "a",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to="ledger.payment"
                    ),
                ),
                (
                    "assignee",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "b",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to="ledger.payment"
                    ),
                ),
                (
                    "decision",
                    models.ForeignKey(
                        db_index=False,
                        help_text="The verdict that stands.",
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="reviews.decision",
                    ),
                ),
                (
                    "excess",
                    models.ForeignKey(
                        db_constraint=False,
                        help_text="`a` or `b`.",
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="ledger.payment",
                    ),
                ),
                (
                    "organisation",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="ledger.organisation",
                    ),
                ),
                (
                    "proposed_run",
                    models.ForeignKey(
                        db_index=False,
                        help_text="Set if a side was proposed.",
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="pairs",
                        to="ledger.register",
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="decision",
            name="pair",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT, related_name="decisions", to="reviews.pair"
            ),
        ),
        migrations.CreateModel(
            name="Comment",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("at", models.DateTimeField(auto_now_add=True)),
                ("text", models.TextField()),
                (
                    "by",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "pair",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="comments",
                        to="reviews.pair",
                    ),
                ),
            ],
            options={
                "ordering": ["id"],
            },
        ),
        migrations.CreateModel(
            name="Attachment",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("at", models.DateTimeField(auto_now_add=True)),
                ("name", models.CharField(max_length=255)),
                ("file", models.FileField(max_length=200, upload_to=reviews.models.discussion.stored_name)),
                ("size", models.PositiveBigIntegerField()),
                ("sha256", models.CharField(max_length=64)),
                (
                    "by",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "pair",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="attachments",
                        to="reviews.pair",
                    ),
                ),
            ],
            options={
                "ordering": ["id"],
            },
        ),
        migrations.CreateModel(
            name="Recovery",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("version", models.PositiveIntegerField(default=1)),
                ("opened_on", models.DateField()),
                ("currency", models.CharField(max_length=3)),
                ("supplier", models.TextField()),
                ("payee", models.TextField(blank=True)),
                ("paid_on", models.DateField(null=True)),
                ("cost_centre", models.TextField(blank=True)),
                ("due", models.BigIntegerField(help_text="The exposure of its confirmed pairs.")),
                ("recovered", models.BigIntegerField(default=0)),
                ("written_off", models.BigIntegerField(default=0)),
                (
                    "stage",
                    models.CharField(
                        choices=[
                            ("new", "Not contacted"),
                            ("contacted", "Contacted"),
                            ("disputed", "Disputed"),
                        ],
                        default="new",
                        max_length=16,
                    ),
                ),
                (
                    "root_cause",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("keying_slip", "Invoice keyed differently"),
                            ("invoice_resent", "Invoice received twice"),
                            ("vendor_records", "Supplier on two records"),
                            ("wrong_vendor", "Wrong supplier chosen"),
                            ("statement_paid", "Paid from a statement or pro forma"),
                            ("two_channels", "Paid by card or by hand as well"),
                            ("run_repeated", "Payment run released twice"),
                            ("hold_missed", "A hold was not applied"),
                            ("other", "Other"),
                        ],
                        max_length=24,
                    ),
                ),
                ("follow_up_on", models.DateField(null=True)),
                (
                    "organisation",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="recoveries",
                        to="ledger.organisation",
                    ),
                ),
                (
                    "owner",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "pair",
                    models.ForeignKey(
                        help_text="The first to be confirmed.",
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="reviews.pair",
                    ),
                ),
                (
                    "payment",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to="ledger.payment"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="CreditSuggestion",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("why", models.TextField()),
                ("dismissed", models.BooleanField(default=False)),
                (
                    "credit",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to="ledger.payment"
                    ),
                ),
                (
                    "recovery",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="suggestions",
                        to="reviews.recovery",
                    ),
                ),
            ],
            options={
                "ordering": ["id"],
            },
        ),
        migrations.CreateModel(
            name="RecoveryEntry",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("contact", "Contact"),
                            ("dispute", "Dispute"),
                            ("refund", "Refund"),
                            ("credit_note", "Credit note"),
                            ("offset", "Offset"),
                            ("write_off", "Write-off"),
                            ("reversal", "Reversal"),
                        ],
                        max_length=16,
                    ),
                ),
                (
                    "amount",
                    models.BigIntegerField(
                        default=0, help_text="A reversal holds the negative of its entry's."
                    ),
                ),
                ("dated", models.DateField()),
                ("reference", models.CharField(blank=True, max_length=200)),
                ("note", models.TextField(blank=True)),
                ("at", models.DateTimeField(auto_now_add=True)),
                (
                    "by",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "credit",
                    models.ForeignKey(
                        help_text="The register's row that shows it.",
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="ledger.payment",
                    ),
                ),
                (
                    "recovery",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="entries",
                        to="reviews.recovery",
                    ),
                ),
                (
                    "reverses",
                    models.OneToOneField(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="reversal",
                        to="reviews.recoveryentry",
                    ),
                ),
            ],
            options={
                "ordering": ["id"],
            },
        ),
        migrations.CreateModel(
            name="Rule",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("why", models.TextField()),
                ("payee_contains", models.CharField(blank=True, max_length=200)),
                ("reference_contains", models.CharField(blank=True, max_length=200)),
                ("cost_centre", models.CharField(blank=True, max_length=200)),
                ("reason", models.CharField(blank=True, max_length=40)),
                ("amount", models.BigIntegerField(blank=True, null=True)),
                ("currency", models.CharField(blank=True, max_length=3)),
                ("expires_on", models.DateField(help_text="The last day on which it holds.")),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("ended_at", models.DateTimeField(null=True)),
                (
                    "created_by",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "organisation",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="rules",
                        to="ledger.organisation",
                    ),
                ),
                (
                    "vendor",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="ledger.vendor",
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="pair",
            name="rule",
            field=models.ForeignKey(
                db_index=False,
                help_text="Which hid it.",
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="pairs",
                to="reviews.rule",
            ),
        ),
        migrations.CreateModel(
            name="Run",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("read", "Read a file"),
                            ("import", "Import"),
                            ("detect", "Look for duplicates"),
                            ("model", "Second reading by a model"),
                            ("self_test", "Self-test"),
                        ],
                        max_length=16,
                    ),
                ),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("queued", "Waiting"),
                            ("running", "Running"),
                            ("done", "Done"),
                            ("failed", "Failed"),
                            ("cancelled", "Cancelled"),
                        ],
                        default="queued",
                        max_length=16,
                    ),
                ),
                ("arguments", models.JSONField(default=dict)),
                ("result", models.JSONField(default=dict)),
                ("error", models.TextField(blank=True)),
                ("stage", models.CharField(blank=True, max_length=100)),
                ("percent", models.PositiveSmallIntegerField(default=0)),
                ("attempts", models.PositiveSmallIntegerField(default=0)),
                (
                    "lease",
                    models.UUIDField(help_text="Held by the one attempt that may still write.", null=True),
                ),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("started_at", models.DateTimeField(null=True)),
                ("heartbeat_at", models.DateTimeField(null=True)),
                ("finished_at", models.DateTimeField(null=True)),
                (
                    "organisation",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="runs",
                        to="ledger.organisation",
                    ),
                ),
                (
                    "register",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="runs",
                        to="ledger.register",
                    ),
                ),
                (
                    "requested_by",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "ordering": ["-id"],
            },
        ),
        migrations.AddField(
            model_name="pair",
            name="run",
            field=models.ForeignKey(
                db_index=False,
                help_text="Which found it.",
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="reviews.run",
            ),
        ),
        migrations.CreateModel(
            name="ModelCall",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("started_at", models.DateTimeField(auto_now_add=True)),
                ("day", models.DateField(help_text="In UTC.")),
                (
                    "number",
                    models.PositiveIntegerField(
                        help_text="Its place among the whole installation's calls that day."
                    ),
                ),
                ("model", models.TextField()),
                ("address", models.TextField()),
                ("digest", models.CharField(help_text="Of the prompt, which is not kept.", max_length=64)),
                ("outcome", models.CharField(max_length=16)),
                ("detail", models.TextField(blank=True)),
                ("reply", models.TextField(blank=True)),
                ("attempts", models.PositiveSmallIntegerField(default=0)),
                ("milliseconds", models.PositiveBigIntegerField(default=0)),
                ("input_tokens", models.PositiveBigIntegerField(null=True)),
                ("cached_tokens", models.PositiveBigIntegerField(null=True)),
                ("output_tokens", models.PositiveBigIntegerField(null=True)),
                ("reasoning_tokens", models.PositiveBigIntegerField(null=True)),
                (
                    "cost_millionths",
                    models.PositiveBigIntegerField(help_text="Null is unknown, not free.", null=True),
                ),
                ("currency", models.CharField(blank=True, max_length=3)),
                (
                    "organisation",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="ledger.organisation",
                    ),
                ),
                (
                    "run",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to="reviews.run"
                    ),
                ),
            ],
            options={
                "ordering": ["-id"],
            },
        ),
        migrations.CreateModel(
            name="LookAlike",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("record_a", models.TextField(help_text="A `Vendor.key`; it sorts before `record_b`.")),
                ("record_b", models.TextField()),
                ("score", models.FloatField()),
                ("linked", models.BooleanField(help_text="Detection treated them as one supplier.")),
                ("why", models.TextField()),
                (
                    "organisation",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="ledger.organisation",
                    ),
                ),
                (
                    "run",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="look_alikes",
                        to="reviews.run",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="RunClosure",
            fields=[
                (
                    "register",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.PROTECT,
                        primary_key=True,
                        related_name="closure",
                        serialize=False,
                        to="ledger.register",
                    ),
                ),
                ("at", models.DateTimeField(auto_now_add=True)),
                (
                    "by",
                    models.ForeignKey(
                        help_text="Unset where the run lapsed.",
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="RunSignOff",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("at", models.DateTimeField(auto_now_add=True)),
                ("note", models.TextField(blank=True)),
                ("holds", models.JSONField(help_text="Minor units to hold, by payment id.")),
                (
                    "undecided",
                    models.PositiveIntegerField(help_text="Possible pairs that were let through undecided."),
                ),
                (
                    "by",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "register",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="sign_offs",
                        to="ledger.register",
                    ),
                ),
            ],
            options={
                "ordering": ["id"],
            },
        ),
        migrations.CreateModel(
            name="SelfCorrection",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("a_lines", models.JSONField(help_text="Payment ids, `a` first.")),
                ("b_lines", models.JSONField(help_text="Payment ids, `b` first.")),
                ("a_amount", models.BigIntegerField()),
                ("b_amount", models.BigIntegerField()),
                ("currency", models.CharField(max_length=3)),
                ("why", models.TextField()),
                ("supplier", models.TextField(help_text="See `Vendor.supplier`.")),
                ("payee", models.TextField(blank=True)),
                ("paid_on", models.DateField(null=True)),
                ("cost_centre", models.TextField(blank=True)),
                ("reason", models.CharField(max_length=40)),
                (
                    "a",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to="ledger.payment"
                    ),
                ),
                (
                    "b",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to="ledger.payment"
                    ),
                ),
                (
                    "credit",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to="ledger.payment"
                    ),
                ),
                (
                    "organisation",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="ledger.organisation",
                    ),
                ),
                (
                    "run",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="self_corrections",
                        to="reviews.run",
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="SetAside",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("a_lines", models.JSONField(help_text="Payment ids, `a` first.")),
                ("b_lines", models.JSONField(help_text="Payment ids, `b` first.")),
                ("a_amount", models.BigIntegerField()),
                ("b_amount", models.BigIntegerField()),
                ("currency", models.CharField(max_length=3)),
                ("why", models.TextField()),
                ("supplier", models.TextField(help_text="See `Vendor.supplier`.")),
                ("payee", models.TextField(blank=True)),
                ("paid_on", models.DateField(null=True)),
                ("cost_centre", models.TextField(blank=True)),
                ("veto", models.CharField(max_length=40)),
                (
                    "a",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to="ledger.payment"
                    ),
                ),
                (
                    "b",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to="ledger.payment"
                    ),
                ),
                (
                    "organisation",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="ledger.organisation",
                    ),
                ),
                (
                    "run",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="set_aside",
                        to="reviews.run",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Settlement",
            fields=[
                (
                    "proposed",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.PROTECT,
                        primary_key=True,
                        related_name="+",
                        serialize=False,
                        to="ledger.payment",
                    ),
                ),
                (
                    "organisation",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="ledger.organisation",
                    ),
                ),
                (
                    "paid",
                    models.ForeignKey(
                        help_text="Shared only by lines that were paid as one.",
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="ledger.payment",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Shard",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("part", models.CharField(help_text="The stored file of its payments.", max_length=200)),
                (
                    "findings",
                    models.CharField(
                        blank=True, help_text="The stored file of what was found.", max_length=200
                    ),
                ),
                ("worker", models.CharField(blank=True, max_length=200)),
                ("lease", models.UUIDField(null=True)),
                ("heartbeat_at", models.DateTimeField(null=True)),
                (
                    "run",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="shards", to="reviews.run"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="SupplierJudgement",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("record_a", models.TextField(help_text="A `Vendor.key`; it sorts before `record_b`.")),
                ("record_b", models.TextField()),
                ("same", models.BooleanField()),
                ("at", models.DateTimeField(auto_now=True)),
                (
                    "by",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "organisation",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="ledger.organisation",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="AuditEvent",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("sequence", models.PositiveBigIntegerField()),
                ("at", models.DateTimeField()),
                ("actor", models.CharField(max_length=200)),
                ("action", models.CharField(max_length=64)),
                ("subject", models.CharField(blank=True, help_text="Such as pair:12.", max_length=64)),
                ("text", models.TextField()),
                ("hash", models.CharField(max_length=64)),
                (
                    "chain",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="events",
                        to="reviews.auditchain",
                    ),
                ),
            ],
            options={
                "indexes": [models.Index(fields=["subject"], name="reviews_aud_subject_fd3d60_idx")],
                "constraints": [
                    models.UniqueConstraint(fields=("chain", "sequence"), name="one_event_per_place")
                ],
            },
        ),
        migrations.CreateModel(
            name="Digest",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("day", models.DateField()),
                ("at", models.DateTimeField(auto_now_add=True)),
                (
                    "user",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="digests",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "constraints": [models.UniqueConstraint(fields=("user", "day"), name="one_digest_a_day")],
            },
        ),
        migrations.CreateModel(
            name="Letter",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "addressee",
                    models.TextField(
                        help_text="The supplier's key, and the payee where its record is pooled."
                    ),
                ),
                ("text", models.TextField()),
                (
                    "balances",
                    models.JSONField(help_text="What was outstanding when it was saved, by recovery id."),
                ),
                ("saved_at", models.DateTimeField(auto_now=True)),
                (
                    "organisation",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="ledger.organisation",
                    ),
                ),
                (
                    "saved_by",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("organisation", "addressee"), name="one_letter_each")
                ],
            },
        ),
        migrations.CreateModel(
            name="PeriodSignOff",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("starts_on", models.DateField()),
                ("ends_on", models.DateField()),
                ("at", models.DateTimeField(auto_now_add=True)),
                ("note", models.TextField(blank=True)),
                ("record", models.JSONField(help_text="The period as it stood: see `periods.position`.")),
                ("audit_length", models.PositiveBigIntegerField()),
                ("audit_head", models.CharField(max_length=64)),
                (
                    "by",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "organisation",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="period_sign_offs",
                        to="ledger.organisation",
                    ),
                ),
            ],
            options={
                "ordering": ["-id"],
                "constraints": [
                    models.CheckConstraint(
                        condition=models.Q(("starts_on__lte", models.F("ends_on"))),
                        name="period_runs_forward",
                    )
                ],
            },
        ),
        migrations.AddConstraint(
            model_name="recovery",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    (
                        "due__gte",
                        django.db.models.expressions.CombinedExpression(
                            models.F("recovered"), "+", models.F("written_off")
                        ),
                    ),
                    ("recovered__gte", 0),
                    ("written_off__gte", 0),
                ),
                name="balance_not_below_zero",
            ),
        ),
        migrations.AddConstraint(
            model_name="creditsuggestion",
            constraint=models.UniqueConstraint(fields=("recovery", "credit"), name="one_suggestion_each"),
        ),
        migrations.AddConstraint(
            model_name="recoveryentry",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    models.Q(("amount", 0), ("kind__in", ["contact", "dispute"]), ("reverses", None)),
                    models.Q(
                        ("amount__gt", 0),
                        ("kind__in", ["refund", "credit_note", "offset", "write_off"]),
                        ("reverses", None),
                    ),
                    models.Q(("amount__lte", 0), ("kind", "reversal"), ("reverses__isnull", False)),
                    _connector="OR",
                ),
                name="amount_fits_kind",
            ),
        ),
        migrations.AddIndex(
            model_name="run",
            index=models.Index(fields=["state", "organisation"], name="reviews_run_state_6a16db_idx"),
        ),
        migrations.AddConstraint(
            model_name="run",
            constraint=models.UniqueConstraint(
                condition=models.Q(("state", "running")),
                fields=("organisation",),
                name="one_running_run_each",
            ),
        ),
        migrations.AddIndex(
            model_name="pair",
            index=models.Index(
                condition=models.Q(("proposed_run__isnull", False)),
                fields=["proposed_run"],
                name="pair_by_proposed_run",
            ),
        ),
        migrations.AddIndex(
            model_name="pair",
            index=models.Index(
                condition=models.Q(("decision__isnull", False)), fields=["decision"], name="pair_by_decision"
            ),
        ),
        migrations.AddIndex(
            model_name="pair",
            index=models.Index(
                condition=models.Q(("rule__isnull", False)), fields=["rule"], name="pair_by_rule"
            ),
        ),
        migrations.AddIndex(
            model_name="pair",
            index=models.Index(
                condition=models.Q(("assignee__isnull", False)), fields=["assignee"], name="pair_by_assignee"
            ),
        ),
        migrations.AddIndex(
            model_name="pair",
            index=models.Index(
                condition=models.Q(("published", False)), fields=["organisation"], name="pair_unpublished"
            ),
        ),
        migrations.AddIndex(
            model_name="pair",
            index=models.Index(
                condition=models.Q(("published", True)),
                fields=["organisation", "state", "-priority", "group", "id"],
                name="pair_queue",
            ),
        ),
        migrations.AddIndex(
            model_name="pair",
            index=models.Index(
                condition=models.Q(("published", True)),
                fields=[
                    "organisation",
                    "currency",
                    "state",
                    "tier",
                    "published",
                    "claim",
                    "exposure",
                    "assignee",
                    "unpaid",
                    "paid_on",
                    "created_at",
                    "reason",
                    "cost_centre",
                    "supplier",
                ],
                name="pair_totals",
            ),
        ),
        migrations.AddIndex(
            model_name="pair",
            index=models.Index(
                condition=models.Q(("published", True)),
                fields=["organisation", "group"],
                name="pair_by_group",
            ),
        ),
        migrations.AddIndex(
            model_name="pair",
            index=models.Index(
                condition=models.Q(("published", True)),
                fields=["organisation", "supplier"],
                name="pair_by_supplier",
            ),
        ),
        migrations.AddConstraint(
            model_name="pair",
            constraint=models.UniqueConstraint(
                fields=("organisation", "first_identity", "second_identity"), name="one_pair_per_two_payments"
            ),
        ),
        migrations.AddConstraint(
            model_name="pair",
            constraint=models.CheckConstraint(
                condition=models.Q(("a", models.F("b")), _negated=True), name="pair_has_two_payments"
            ),
        ),
        migrations.AddConstraint(
            model_name="pair",
            constraint=models.CheckConstraint(
                condition=models.Q(("excess", models.F("a")), ("excess", models.F("b")), _connector="OR"),
                name="excess_is_a_side",
            ),
        ),
        migrations.AddConstraint(
            model_name="pair",
            constraint=models.CheckConstraint(
                condition=models.Q(("exposure__gte", 0), ("exposure__lte", models.F("claim"))),
                name="exposure_within_claim",
            ),
        ),
        migrations.AddIndex(
            model_name="modelcall",
            index=models.Index(fields=["organisation", "digest"], name="reviews_mod_organis_667209_idx"),
        ),
        migrations.AddConstraint(
            model_name="modelcall",
            constraint=models.UniqueConstraint(fields=("day", "number"), name="one_call_per_place_in_a_day"),
        ),
        migrations.AddIndex(
            model_name="setaside",
            index=models.Index(fields=["run", "veto", "-b_amount"], name="reviews_set_run_id_10dbe8_idx"),
        ),
        migrations.AddConstraint(
            model_name="supplierjudgement",
            constraint=models.UniqueConstraint(
                fields=("organisation", "record_a", "record_b"), name="one_judgement_each"
            ),
        ),
    ]
