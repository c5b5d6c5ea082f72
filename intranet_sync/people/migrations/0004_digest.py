import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("auth", "0012_alter_user_first_name_max_length"),
        ("library", "0007_events"),
        ("portal", "0003_deadline_marks"),
    ]

    operations = [
        migrations.CreateModel(
            name="DailyMail",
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
                ("address", models.TextField()),
                ("language", models.TextField()),
                ("through", models.BigIntegerField(default=0)),
                ("told", models.JSONField(default=dict)),
                ("done_on", models.DateField(null=True)),
                ("trouble", models.JSONField(null=True)),
            ],
        ),
        migrations.CreateModel(
            name="Office",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("heading", models.JSONField(default=dict)),
                ("sections", models.JSONField(default=list)),
                ("recipients", models.TextField(default="")),
                ("template", models.BinaryField(default=b"")),
            ],
        ),
        migrations.CreateModel(
            name="Issue",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("number", models.IntegerField(null=True)),
                ("day", models.DateField(null=True)),
                ("is_draft", models.BooleanField(default=True)),
                ("through", models.BigIntegerField(default=0)),
                ("heading", models.JSONField(default=dict)),
                ("sections", models.JSONField(default=list)),
                ("document", models.BinaryField(default=b"")),
                ("mailed_at", models.DateTimeField(null=True)),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(
                        condition=models.Q(("is_draft", True)), fields=("is_draft",), name="one_draft"
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="IssueItem",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("section", models.TextField()),
                ("position", models.IntegerField()),
                ("headline", models.TextField()),
                ("gist", models.TextField()),
                ("origin", models.TextField()),
                ("url", models.TextField()),
                ("sources", models.IntegerField(default=1)),
                ("due", models.DateField(null=True)),
                ("translated", models.BooleanField(default=False)),
                ("kept", models.BooleanField(default=False)),
                ("edited", models.BooleanField(default=False)),
                ("dropped", models.BooleanField(default=False)),
                (
                    "article",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.SET_NULL, related_name="+", to="library.article"
                    ),
                ),
                (
                    "issue",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="items", to="portal.issue"
                    ),
                ),
            ],
            options={
                "ordering": ("position", "id"),
                "constraints": [models.UniqueConstraint(fields=("issue", "article"), name="one_issue_item")],
            },
        ),
    ]
