from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("library", "0008_resemblances")]

    operations = [
        migrations.CreateModel(
            name="FileText",
            fields=[
                ("file", models.TextField(primary_key=True, serialize=False)),
                ("media_type", models.TextField()),
                (
                    "state",
                    models.TextField(
                        choices=[("unread", "Unread"), ("scanning", "Scanning"), ("read", "Read")], default="unread"
                    ),
                ),
                ("queued_at", models.DateTimeField()),
                ("titles", models.JSONField(default=list)),
                ("scanned", models.JSONField(default=list)),
                ("scans_done", models.IntegerField(default=0)),
                ("scans_missed", models.IntegerField(default=0)),
                ("shortfall", models.JSONField(null=True)),
                ("has_words", models.BooleanField(default=False)),
                ("text", models.TextField(default="")),
            ],
            options={"indexes": [models.Index(fields=["state", "queued_at"], name="file_text_by_state")]},
        ),
        migrations.AddField(model_name="attachment", name="archive", field=models.TextField(default="")),
    ]
