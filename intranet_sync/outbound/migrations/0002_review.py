from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("outbound", "0001_initial"),
    ]

    operations = [
        migrations.AddField(
            model_name="readfile",
            name="pieces",
            field=models.JSONField(null=True),
        ),
        migrations.AddField(
            model_name="submission",
            name="cleared",
            field=models.JSONField(default=dict),
        ),
    ]
