"""Every attachment, and each body that is only pictures, joins the backlog. Until its turn a file keeps its text."""

import re

from django.apps.registry import Apps
from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor

_BATCH = 50
_LEAST_SIDE = 300
_COVER_NOTE_CHARACTERS = 300


def queue(apps: Apps, editor: BaseDatabaseSchemaEditor) -> None:
    attachments, pictures, texts = (
        apps.get_model("library", name).objects.using(editor.connection.alias)
        for name in ("Attachment", "Picture", "FileText")
    )
    columns = ("blob", "media_type", "revision__fetched_at")
    for blob, media_type, at, text in attachments.exclude(blob="").values_list(*columns, "text").iterator(_BATCH):
        row = texts.model(file=blob, media_type=media_type, queued_at=at, text=text, has_words=bool(text))
        texts.bulk_create([row], ignore_conflicts=True)
    large = pictures.exclude(blob="").filter(revision__age=0, width__gte=_LEAST_SIDE, height__gte=_LEAST_SIDE)
    for blob, media_type, at, html in large.values_list(*columns, "revision__html").iterator(_BATCH):
        if len(re.sub(r"<[^>]*>|&\w+;|\s", "", html)) < _COVER_NOTE_CHARACTERS:
            texts.bulk_create([texts.model(file=blob, media_type=media_type, queued_at=at)], ignore_conflicts=True)


class Migration(migrations.Migration):
    dependencies = [("library", "0009_file_texts")]
    operations = [migrations.RunPython(queue)]
