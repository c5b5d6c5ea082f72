"""What an import reads at once: the text of its attachments. Scans are left to `upkeep.backlog`."""

from collections.abc import Sequence

from bundle_format.payloads import article as crossing
from intranet_sync.library import file_texts
from intranet_sync.library.intake.disarming import Disarmed
from intranet_sync.library.models import FileText
from shared.blobs import BlobStore
from shared.documents.confined import TOO_COSTLY, DocumentReader


def read_new_files(
    articles: Sequence[crossing.Article], disarmed: Disarmed, reader: DocumentReader, blobs: BlobStore
) -> None:
    """Before the articles' rows are written. What no row comes to name is swept away with its file."""
    contents = [
        content
        for article in articles
        if any(revision.pictures or revision.attachments for revision in (article.current, *article.earlier))
        for content in disarmed.contents(article)
    ]
    attached = {file.blob: file.media_type for content in contents for file in content.attachments if file.blob}
    for blob in attached.keys() - file_texts.known(attached):
        document = reader.read(blobs.get(blob), attached[blob])
        if document.shortfall == TOO_COSTLY:
            # The machine may only have been busy.
            file_texts.queue([(blob, attached[blob])])
        else:
            FileText.objects.bulk_create([file_texts.row_of(blob, document)], ignore_conflicts=True)
    current = (content for content in contents if not content.revision.age)
    file_texts.queue((picture.blob, picture.media_type) for content in current for picture in content.scans())
