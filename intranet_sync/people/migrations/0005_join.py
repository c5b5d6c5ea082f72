from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("portal", "0004_digest"), ("portal", "0004_dropped_picks")]
