"""Closes the articles that name no source, where their sender has a limited one."""

from typing import Any

from django.db import migrations


def close_unnamed(apps: Any, editor: Any) -> None:
    articles, findings, sources = (
        apps.get_model("library", name).objects.db_manager(editor.connection.alias)
        for name in ("Article", "Finding", "Source")
    )
    for sender in set(sources.filter(limited=True).values_list("sender", flat=True)):
        for number in list(articles.filter(findings=None, copies__sender=sender).values_list("id", flat=True)):
            defaults = {"name": "(source not named · 未注明信息源)", "state": "removed", "limited": True}
            source, _ = sources.get_or_create(sender=sender, identifier="", defaults=defaults)
            findings.create(article_id=number, sender=sender, source=source)


class Migration(migrations.Migration):
    dependencies = [("library", "0006_unread_facts")]

    operations = [migrations.RunPython(close_unnamed, migrations.RunPython.noop)]
