from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = (("portal", "0006_story_marks"),)
    operations = (migrations.AddField("issueitem", "reports", models.JSONField(default=dict)),)
