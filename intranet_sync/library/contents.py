"""A revision together with its pictures and attachments, whether stored or about to be."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

from django.db.models import QuerySet

from intranet_sync.library.bulk_insert import insert_rows
from intranet_sync.library.models import Attachment, CheckedPart, Picture, Revision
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


def attachment_text(attachment: Attachment) -> str:
    """A PDF breaks its lines anywhere, even inside a Chinese word."""
    return f"{attachment.name}\n{_WRAPPED_LINE.sub('', attachment.text)}"


def load_contents(revisions: QuerySet[Revision]) -> list[RevisionContent]:
    """For at most a few hundred articles at a time."""
    contents = {revision.id: RevisionContent(revision) for revision in revisions}
    for picture in Picture.objects.filter(revision__in=list(contents)):
        contents[picture.revision_id].pictures.append(picture)
    for attachment in Attachment.objects.filter(revision__in=list(contents)):
        contents[attachment.revision_id].attachments.append(attachment)
    return list(contents.values())


def insert_contents(contents: Sequence[RevisionContent]) -> None:
    insert_rows(content.revision for content in contents)
    for content in contents:
        for file in content.files():
            file.revision_id = content.revision.id
    insert_rows(picture for content in contents for picture in content.pictures)
    insert_rows(attachment for content in contents for attachment in content.attachments)
