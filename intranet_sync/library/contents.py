"""A revision together with its pictures and attachments, whether stored or about to be."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

from django.db.models import QuerySet

from intranet_sync.library.bulk_insert import insert_rows
from intranet_sync.library.file_texts import COVER_NOTE_CHARACTERS, is_scan
from intranet_sync.library.models import Attachment, CheckedPart, FileText, Picture, Revision
from intranet_sync.library.statements import given, statement
from shared.disarm.markup import body_text
from shared.text.normalising import HAN

_WRAPPED_LINE = re.compile(f"(?<=[{HAN}]) *\r?\n *(?=[{HAN}])")


@dataclass
class RevisionContent:
    revision: Revision
    pictures: list[Picture] = field(default_factory=list)
    attachments: list[Attachment] = field(default_factory=list)

    @cached_property
    def text(self) -> str:
        return body_text(self.revision.html)

    def parts(self) -> list[CheckedPart]:
        return [self.revision, *self.pictures, *self.attachments]

    def files(self) -> list[Picture | Attachment]:
        return [*self.pictures, *self.attachments]

    def scans(self) -> list[Picture]:
        """The pages of a body that is only pictures."""
        large = list(filter(is_scan, self.pictures))
        return large if large and len(self.text) < COVER_NOTE_CHARACTERS else []

    def read_files(self) -> list[tuple[Picture | Attachment, FileText]]:
        """Its scans and attachments, each with what has been read of it so far."""
        files: list[Picture | Attachment] = [*self.scans(), *self.attachments]
        texts = FileText.objects.in_bulk({file.blob for file in files}) if files else {}
        return [(file, texts[file.blob]) for file in files if file.blob in texts]

    @cached_property
    def file_texts(self) -> list[str]:
        """One for all its scans, which are the pages of one document, and one for each attachment."""
        read = self.read_files()
        scanned = "\n".join(text.text for file, text in read if isinstance(file, Picture))
        attached = (
            "\n".join([*filter(None, text.titles), *text.pages]) for file, text in read if isinstance(file, Attachment)
        )
        return list(filter(None, [scanned, *attached]))

    def searched_texts(self) -> list[str]:
        """Its files' names and words. A PDF or a scan breaks its lines anywhere, even inside a Chinese word."""
        return [*map(attachment_label, self.attachments), *(_WRAPPED_LINE.sub("", text) for text in self.file_texts)]


def attachment_label(attachment: Attachment) -> str:
    return f"{attachment.archive}/{attachment.name}" if attachment.archive else attachment.name


def load_contents(revisions: QuerySet[Revision]) -> list[RevisionContent]:
    """For at most a few hundred articles at a time."""
    contents = {revision.id: RevisionContent(revision) for revision in revisions}
    for picture in statement(_pictures).objects(contents):
        contents[picture.revision_id].pictures.append(picture)
    for attachment in statement(_attachments).objects(contents):
        contents[attachment.revision_id].attachments.append(attachment)
    return list(contents.values())


def _pictures() -> QuerySet[Picture]:
    return Picture.objects.filter(revision__in=given())


def _attachments() -> QuerySet[Attachment]:
    return Attachment.objects.filter(revision__in=given())


def insert_contents(contents: Sequence[RevisionContent]) -> None:
    insert_rows(content.revision for content in contents)
    for content in contents:
        for file in content.files():
            file.revision_id = content.revision.id
    insert_rows(picture for content in contents for picture in content.pictures)
    insert_rows(attachment for content in contents for attachment in content.attachments)
