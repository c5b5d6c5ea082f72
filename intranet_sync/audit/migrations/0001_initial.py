from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = []

    operations = [
        migrations.CreateModel(
            name="AuditEntry",
            fields=[
                ("number", models.BigIntegerField(primary_key=True, serialize=False)),
                ("time", models.TextField()),
                ("actor", models.TextField()),
                ("action", models.TextField()),
                ("outcome", models.TextField()),
                ("details", models.TextField()),
                ("previous", models.TextField()),
                ("hash", models.TextField()),
                ("format", models.IntegerField()),
            ],
        ),
    ]
