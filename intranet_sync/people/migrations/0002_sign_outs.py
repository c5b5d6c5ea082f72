from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("portal", "0001_initial"),
    ]

    operations = [
        migrations.AddField(
            model_name="account",
            name="sign_outs",
            field=models.IntegerField(default=0),
        ),
    ]
