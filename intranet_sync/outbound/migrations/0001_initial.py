import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models

import intranet_sync.outbound.models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("auth", "0012_alter_user_first_name_max_length"),
    ]

    operations = [
        migrations.CreateModel(
            name="Preference",
            fields=[
                (
                    "user",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="+",
                        serialize=False,
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                ("grade", models.TextField()),
            ],
        ),
        migrations.CreateModel(
            name="ReadFile",
            fields=[
                ("blob", models.TextField(primary_key=True, serialize=False)),
                ("text", models.TextField()),
                ("has_pictures", models.BooleanField()),
                ("unreadable", models.JSONField(null=True)),
            ],
        ),
        migrations.CreateModel(
            name="Submission",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("token", models.TextField(default=intranet_sync.outbound.models.new_token, unique=True)),
                ("kind", models.TextField()),
                ("by_command", models.BooleanField(default=False)),
                ("name", models.TextField()),
                ("agent", models.TextField()),
                ("content", models.JSONField(default=dict)),
                ("grade", models.TextField(default="")),
                ("sources", models.JSONField(default=list)),
                ("kinds", models.JSONField(default=list)),
                ("state", models.TextField(default="active")),
                ("revision", models.IntegerField(default=1)),
                ("changed_at", models.DateTimeField(auto_now=True)),
                ("authorised_hash", models.TextField(default="")),
                ("authorised_grade", models.TextField(default="")),
                ("blocked", models.JSONField(default=list)),
                ("decided_at", models.DateTimeField(null=True)),
                ("approved_hash", models.TextField(default="")),
                ("approved_grade", models.TextField(default="")),
                ("rejection", models.TextField(default="")),
                ("ever_approved", models.BooleanField(default=False)),
                ("has_left", models.BooleanField(default=False)),
                ("report", models.JSONField(null=True)),
                (
                    "approver",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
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
            ],
        ),
    ]
