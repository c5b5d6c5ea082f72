"""Articles keep the numbers that they had, and `doctor` asks for the `reindex` that reads their other facts."""

from django.apps.registry import Apps
from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor
from django.db.models import OuterRef, Subquery


def carry(apps: Apps, editor: BaseDatabaseSchemaEditor) -> None:
    articles, revisions, marks = (
        apps.get_model("library", name).objects.using(editor.connection.alias)
        for name in ("Article", "Revision", "Mark")
    )
    shown = revisions.filter(article=OuterRef("id"), shown=True).values("copy__document_number")
    numbered = revisions.filter(shown=True).exclude(copy__document_number="").values("article")
    articles.filter(id__in=numbered).update(document_number=Subquery(shown[:1]))
    if articles.exists():
        marks.create(name="facts", value="unread")


class Migration(migrations.Migration):
    dependencies = [("library", "0005_notice_facts")]
    operations = [migrations.RunPython(carry)]
