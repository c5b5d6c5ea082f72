from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("library", "0010_queue_files")]
    operations = [migrations.RemoveField(model_name="attachment", name="text")]
