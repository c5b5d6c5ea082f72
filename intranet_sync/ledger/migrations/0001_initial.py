import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = []

    operations = [
        migrations.CreateModel(
            name="Note",
            fields=[
                ("name", models.TextField(primary_key=True, serialize=False)),
                ("text", models.TextField()),
            ],
        ),
        migrations.CreateModel(
            name="OutgoingEnd",
            fields=[
                ("agent", models.TextField(primary_key=True, serialize=False)),
                ("top", models.BigIntegerField(default=0)),
            ],
        ),
        migrations.CreateModel(
            name="HeldItem",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("sender", models.TextField()),
                ("item", models.TextField()),
                ("generation", models.BigIntegerField()),
                ("sequence", models.BigIntegerField()),
                ("kind", models.TextField()),
                ("digest", models.TextField()),
                ("bundle", models.TextField()),
                ("understood", models.TextField()),
                ("line", models.TextField(null=True)),
            ],
            options={
                "indexes": [
                    models.Index(
                        condition=models.Q(("line__isnull", False)), fields=["sender", "item"], name="kept_items"
                    )
                ],
                "constraints": [models.UniqueConstraint(fields=("sender", "item"), name="one_held_item")],
            },
        ),
        migrations.CreateModel(
            name="OutgoingRecord",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("agent", models.TextField()),
                ("item", models.TextField()),
                ("sequence", models.BigIntegerField()),
                ("content", models.TextField()),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("agent", "item"), name="one_outgoing_item"),
                    models.UniqueConstraint(fields=("agent", "sequence"), name="one_outgoing_sequence"),
                ],
            },
        ),
        migrations.CreateModel(
            name="OutgoingBlob",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("blob", models.TextField(db_index=True)),
                (
                    "record",
                    models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, to="importing.outgoingrecord"),
                ),
            ],
        ),
    ]
