import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("library", "0006_unread_facts"),
    ]

    operations = [
        migrations.CreateModel(
            name="EventRuling",
            fields=[
                ("item", models.TextField(primary_key=True, serialize=False)),
                ("event", models.BigIntegerField()),
            ],
        ),
        migrations.AddField(
            model_name="article",
            name="translated_gist",
            field=models.TextField(default=""),
        ),
        migrations.AddField(
            model_name="article",
            name="translated_title",
            field=models.TextField(default=""),
        ),
        migrations.AddField(
            model_name="copy",
            name="translated_gist",
            field=models.TextField(default=""),
        ),
        migrations.AddField(
            model_name="copy",
            name="translated_title",
            field=models.TextField(default=""),
        ),
        migrations.AddField(
            model_name="source",
            name="weight",
            field=models.IntegerField(default=1),
        ),
        migrations.CreateModel(
            name="Report",
            fields=[
                (
                    "article",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="report",
                        serialize=False,
                        to="library.article",
                    ),
                ),
                ("event", models.BigIntegerField(db_index=True)),
                ("placed", models.BooleanField(default=False)),
                ("waiting", models.BooleanField(default=True)),
                ("profile", models.BinaryField()),
            ],
            options={
                "indexes": [
                    models.Index(condition=models.Q(("waiting", True)), fields=["article"], name="report_waiting")
                ],
            },
        ),
    ]
