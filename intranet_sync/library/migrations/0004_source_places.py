from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("library", "0003_arrival"),
    ]

    operations = [
        migrations.AddField(
            model_name="source",
            name="declared_limited",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="source",
            name="places",
            field=models.JSONField(default=list),
        ),
    ]
