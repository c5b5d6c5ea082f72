import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("library", "0012_amendments"),
    ]

    operations = [
        migrations.AddField(
            model_name="amendment",
            name="split_from",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.SET_NULL, related_name="+", to="library.article"
            ),
        ),
    ]
