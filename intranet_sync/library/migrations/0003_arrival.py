"""Numbers the articles in the order in which they came."""

from itertools import groupby
from operator import itemgetter

from django.apps.registry import Apps
from django.db import migrations, models
from django.db.backends.base.schema import BaseDatabaseSchemaEditor


def number(apps: Apps, editor: BaseDatabaseSchemaEditor) -> None:
    """Ids only rise, whatever the clock did. Those that came together share a time, and go by their dates."""
    alias = editor.connection.alias
    rows = apps.get_model("library", "Article").objects.using(alias).order_by("id")
    batches = groupby(rows.values_list("arrived_at", "date", "id"), itemgetter(0))
    ids = [row[-1] for _, batch in batches for row in sorted(batch)]
    with editor.connection.cursor() as cursor:
        cursor.executemany("UPDATE library_article SET arrival = %s WHERE id = %s", list(enumerate(ids, 1)))
    if ids:
        apps.get_model("library", "Mark").objects.using(alias).create(name="arrival", value=str(len(ids)))


class Migration(migrations.Migration):
    dependencies = [("library", "0002_search_index")]
    operations = [
        migrations.RemoveIndex("article", "article_by_arrival"),
        migrations.AddField("article", "arrival", models.BigIntegerField(default=0)),
        migrations.AddIndex(
            "article", models.Index(fields=["arrival", "id", "hidden", "story"], name="article_by_arrival")
        ),
        migrations.RunPython(number),
    ]
