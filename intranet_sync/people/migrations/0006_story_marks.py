"""A story that entered a briefing twice keeps its first place, with all its remarks. Stars need no change."""

from django.apps.registry import Apps
from django.db import migrations, models
from django.db.backends.base.schema import BaseDatabaseSchemaEditor


def fold_picks(apps: Apps, editor: BaseDatabaseSchemaEditor) -> None:
    picks = apps.get_model("portal", "Pick").objects.using(editor.connection.alias)
    firsts = {}
    for pick in list(picks.select_related("article").order_by("position", "id")):
        key = pick.user_id, pick.article.story
        if key not in firsts:
            firsts[key] = pick
            continue
        first = firsts[key]
        first.remark = "\n".join(dict.fromkeys(filter(None, [first.remark, pick.remark])))
        first.save()
        pick.delete()


class Migration(migrations.Migration):
    dependencies = [("portal", "0005_join")]
    operations = [
        migrations.AddField("readmark", "through", models.BigIntegerField(default=0)),
        migrations.AlterField("dailymail", "told", models.JSONField(default=list)),
        migrations.RunPython(fold_picks),
    ]
