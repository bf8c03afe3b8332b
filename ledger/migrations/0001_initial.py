import django.contrib.auth.models
import django.contrib.auth.validators
import django.db.models.deletion
import django.utils.timezone
import ledger.models.registers
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("auth", "0012_alter_user_first_name_max_length"),
    ]

    operations = [
        migrations.CreateModel(
            name="Organisation",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("slug", models.SlugField(unique=True)),
                ("name", models.CharField(max_length=200)),
                (
                    "currency",
                    models.CharField(default="USD", help_text="For registers that name none.", max_length=3),
                ),
                ("minimum_amount", models.PositiveBigIntegerField(default=0)),
                ("approval_amount", models.PositiveBigIntegerField(blank=True, null=True)),
                ("is_demo", models.BooleanField(default=False)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
            ],
        ),
        migrations.CreateModel(
            name="User",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("password", models.CharField(max_length=128, verbose_name="password")),
                ("last_login", models.DateTimeField(blank=True, null=True, verbose_name="last login")),
                (
                    "is_superuser",
                    models.BooleanField(
                        default=False,
                        help_text="Designates that this user has all permissions without explicitly assigning them.",
                        verbose_name="superuser status",
                    ),
                ),
                (
                    "username",
                    models.CharField(
                        error_messages={"unique": "A user with that username already exists."},
                        help_text="Required. 150 characters or fewer. Letters, digits and @/./+/-/_ only.",
                        max_length=150,
                        unique=True,
                        validators=[django.contrib.auth.validators.UnicodeUsernameValidator()],
                        verbose_name="username",
                    ),
                ),
                ("first_name", models.CharField(blank=True, max_length=150, verbose_name="first name")),
                ("last_name", models.CharField(blank=True, max_length=150, verbose_name="last name")),
                ("email", models.EmailField(blank=True, max_length=254, verbose_name="email address")),
                (
                    "is_staff",
                    models.BooleanField(
                        default=False,
                        help_text="Designates whether the user can log into this admin site.",
                        verbose_name="staff status",
                    ),
                ),
                (
                    "is_active",
                    models.BooleanField(
                        default=True,
                        help_text="Designates whether this user should be treated as active. Unselect this instead of deleting accounts.",
                        verbose_name="active",
                    ),
                ),
                (
                    "date_joined",
                    models.DateTimeField(default=django.utils.timezone.now, verbose_name="date joined"),
                ),
                (
                    "groups",
                    models.ManyToManyField(
                        blank=True,
                        help_text="The groups this user belongs to. A user will get all permissions granted to each of their groups.",
                        related_name="user_set",
                        related_query_name="user",
                        to="auth.group",
                        verbose_name="groups",
                    ),
                ),
                (
                    "user_permissions",
                    models.ManyToManyField(
                        blank=True,
                        help_text="Specific permissions for this user.",
                        related_name="user_set",
                        related_query_name="user",
                        to="auth.permission",
                        verbose_name="user permissions",
                    ),
                ),
            ],
            options={
                "verbose_name": "user",
                "verbose_name_plural": "users",
                "abstract": False,
            },
            managers=[
                ("objects", django.contrib.auth.models.UserManager()),
            ],
        ),
        migrations.CreateModel(
            name="FileChunk",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=200)),
                ("offset", models.PositiveBigIntegerField()),
                ("content", models.BinaryField()),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("name", "offset"), name="one_chunk_per_offset")
                ],
            },
        ),
        migrations.CreateModel(
            name="Membership",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "role",
                    models.CharField(
                        choices=[
                            ("reviewer", "Reviewer"),
                            ("manager", "Manager"),
                            ("auditor", "Auditor"),
                            ("admin", "Admin"),
                        ],
                        max_length=16,
                    ),
                ),
                ("is_active", models.BooleanField(default=True)),
                ("joined_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("deactivated_at", models.DateTimeField(null=True)),
                (
                    "ledger_names",
                    models.TextField(
                        blank=True,
                        help_text="How registers name this person under “entered by”, separated by semicolons.",
                    ),
                ),
                ("wants_digest", models.BooleanField(default=False)),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="memberships",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "organisation",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="memberships",
                        to="ledger.organisation",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="ApiToken",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=100)),
                ("digest", models.CharField(max_length=64, unique=True)),
                (
                    "ending",
                    models.CharField(help_text="Its last characters, to tell it from others.", max_length=4),
                ),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("last_used_at", models.DateTimeField(null=True)),
                ("revoked_at", models.DateTimeField(null=True)),
                (
                    "membership",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="tokens",
                        to="ledger.membership",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Layout",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("signature", models.CharField(max_length=128)),
                ("headers", models.JSONField(default=list)),
                ("options", models.JSONField(default=dict)),
                ("lists_lines", models.BooleanField(null=True)),
                (
                    "organisation",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="layouts",
                        to="ledger.organisation",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Invitation",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("digest", models.CharField(max_length=64, unique=True)),
                ("expires_at", models.DateTimeField()),
                ("ended_at", models.DateTimeField(help_text="When it was used or cancelled.", null=True)),
                ("name", models.CharField(help_text="Whom it is for.", max_length=150)),
                (
                    "role",
                    models.CharField(
                        choices=[
                            ("reviewer", "Reviewer"),
                            ("manager", "Manager"),
                            ("auditor", "Auditor"),
                            ("admin", "Admin"),
                        ],
                        max_length=16,
                    ),
                ),
                (
                    "issued_by",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to="ledger.membership"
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
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Register",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=255)),
                (
                    "kind",
                    models.CharField(
                        choices=[("paid", "Paid"), ("proposed", "Proposed run")],
                        default="paid",
                        max_length=16,
                    ),
                ),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("reading", "Reading"),
                            ("needs_confirmation", "To check"),
                            ("importing", "Importing"),
                            ("imported", "Imported"),
                            ("withdrawn", "Withdrawn"),
                            ("failed", "Not imported"),
                            ("discarded", "Discarded"),
                        ],
                        default="reading",
                        max_length=24,
                    ),
                ),
                ("file", models.FileField(max_length=200, upload_to=ledger.models.registers.stored_name)),
                ("sha256", models.CharField(max_length=64)),
                ("size", models.PositiveBigIntegerField()),
                ("uploaded_at", models.DateTimeField(auto_now_add=True)),
                (
                    "options",
                    models.JSONField(default=dict, help_text="The reading choices that a person made."),
                ),
                (
                    "report",
                    models.JSONField(
                        default=dict, help_text="How the file was read: see `register_reports.describe`."
                    ),
                ),
                ("error", models.TextField(blank=True)),
                ("lists_lines", models.BooleanField(help_text="Unset until a person says.", null=True)),
                ("payment_count", models.PositiveIntegerField(default=0)),
                (
                    "added_count",
                    models.PositiveIntegerField(
                        default=0, help_text="Payments that no live register listed."
                    ),
                ),
                ("imported_at", models.DateTimeField(null=True)),
                ("withdrawn_at", models.DateTimeField(null=True)),
                ("withdrawn_why", models.TextField(blank=True)),
                (
                    "snapshot",
                    models.FileField(
                        blank=True,
                        help_text="Its payments as Parquet, for speed. Rebuilt from the database if missing.",
                        max_length=200,
                        upload_to=ledger.models.registers.stored_name,
                    ),
                ),
                (
                    "organisation",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="registers",
                        to="ledger.organisation",
                    ),
                ),
                (
                    "uploaded_by",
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
        migrations.CreateModel(
            name="Payment",
            fields=[
                ("id", models.BigAutoField(primary_key=True, serialize=False)),
                ("row", models.PositiveIntegerField()),
                ("cells", models.TextField(blank=True, db_default="", default="")),
                ("fingerprint", models.CharField(max_length=40)),
                ("occurrence", models.PositiveIntegerField(default=1)),
                ("proposed", models.BooleanField(default=False)),
                (
                    "shelf",
                    models.PositiveIntegerField(
                        default=0, help_text="Rises by one with each SHELF_ROWS stored."
                    ),
                ),
                ("document", models.TextField(blank=True, db_default="", default="")),
                ("line_number", models.TextField(blank=True, db_default="", default="")),
                ("paid_on", models.DateField(null=True)),
                ("invoice_date", models.DateField(null=True)),
                ("payee", models.TextField(blank=True, db_default="", default="")),
                ("reference", models.TextField(blank=True, db_default="", default="")),
                ("folded_reference", models.TextField(blank=True, db_default="", default="")),
                ("method", models.TextField(blank=True, db_default="", default="")),
                ("cost_centre", models.TextField(blank=True, db_default="", default="")),
                ("currency", models.CharField(max_length=3)),
                ("amount", models.BigIntegerField()),
                ("status", models.TextField(blank=True, db_default="", default="")),
                ("purchase_order", models.TextField(blank=True, db_default="", default="")),
                ("entered_by", models.TextField(blank=True, db_default="", default="")),
                ("description", models.TextField(blank=True, db_default="", default="")),
                ("tax_id", models.TextField(blank=True, db_default="", default="")),
                ("address", models.TextField(blank=True, db_default="", default="")),
                ("bank_account", models.TextField(blank=True, db_default="", default="")),
                (
                    "organisation",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="payments",
                        to="ledger.organisation",
                    ),
                ),
                (
                    "register",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        help_text="The first to list it.",
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="ledger.register",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Relisting",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("row", models.PositiveIntegerField()),
                (
                    "payment",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="relistings",
                        to="ledger.payment",
                    ),
                ),
                (
                    "register",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="relistings",
                        to="ledger.register",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="ResetLink",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("digest", models.CharField(max_length=64, unique=True)),
                ("expires_at", models.DateTimeField()),
                ("ended_at", models.DateTimeField(help_text="When it was used or cancelled.", null=True)),
                (
                    "issued_by",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to="ledger.membership"
                    ),
                ),
                (
                    "membership",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="reset_links",
                        to="ledger.membership",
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
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Vendor",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("key", models.TextField(help_text="See `ledger.frame.vendor_record`.")),
                ("code", models.TextField(blank=True)),
                ("name", models.TextField(blank=True)),
                (
                    "other_names",
                    models.TextField(
                        blank=True,
                        db_default="",
                        default="",
                        help_text="Those that it was also paid under, one on each line.",
                    ),
                ),
                (
                    "supplier",
                    models.TextField(
                        help_text="The key of the record that stands for all those linked to it."
                    ),
                ),
                ("pooled", models.BooleanField(default=False, help_text="One record for many people.")),
                ("tax_id", models.TextField(blank=True)),
                ("address", models.TextField(blank=True)),
                ("bank_account", models.CharField(blank=True, help_text="A keyed hash.", max_length=64)),
                (
                    "organisation",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="vendors",
                        to="ledger.organisation",
                    ),
                ),
                (
                    "register",
                    models.ForeignKey(
                        help_text="Where it was first seen.",
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="ledger.register",
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="payment",
            name="vendor",
            field=models.ForeignKey(
                db_constraint=False,
                db_index=False,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="payments",
                to="ledger.vendor",
            ),
        ),
        migrations.AddConstraint(
            model_name="membership",
            constraint=models.UniqueConstraint(fields=("organisation", "user"), name="one_membership_each"),
        ),
        migrations.AddConstraint(
            model_name="membership",
            constraint=models.CheckConstraint(
                condition=models.Q(("role__in", ["reviewer", "manager", "auditor", "admin"])),
                name="membership_role_known",
            ),
        ),
        migrations.AddConstraint(
            model_name="layout",
            constraint=models.UniqueConstraint(fields=("organisation", "signature"), name="one_layout_each"),
        ),
        migrations.AddIndex(
            model_name="register",
            index=models.Index(fields=["organisation", "sha256"], name="ledger_regi_organis_41f980_idx"),
        ),
        migrations.AddConstraint(
            model_name="relisting",
            constraint=models.UniqueConstraint(fields=("payment", "register"), name="one_relisting_each"),
        ),
        migrations.AddIndex(
            model_name="vendor",
            index=models.Index(fields=["organisation", "supplier"], name="ledger_vend_organis_653b29_idx"),
        ),
        migrations.AddConstraint(
            model_name="vendor",
            constraint=models.UniqueConstraint(fields=("organisation", "key"), name="one_vendor_per_key"),
        ),
        migrations.AddIndex(
            model_name="payment",
            index=models.Index(
                fields=["organisation", "shelf", "folded_reference"], name="payment_by_reference"
            ),
        ),
        migrations.AddIndex(
            model_name="payment",
            index=models.Index(fields=["organisation", "shelf", "amount"], name="payment_by_amount"),
        ),
        migrations.AddConstraint(
            model_name="payment",
            constraint=models.UniqueConstraint(
                fields=("vendor", "paid_on", "fingerprint", "occurrence"), name="one_payment_per_identity"
            ),
        ),
    ]
