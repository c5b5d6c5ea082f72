"""An article, and its retraction."""

import datetime as dt
import hashlib
from typing import ClassVar

from pydantic import AwareDatetime, Field

from bundle_format.payloads.base import BlobHash, Part, Payload
from shared.messages import Message


def article_item(canonical_url: str) -> str:
    return hashlib.sha256(canonical_url.encode()).hexdigest()[:32]


class Picture(Part):
    """The body's `<img data-picture="N">` shows the Nth of these. Without a blob, `withheld` says why."""

    url: str
    blob: BlobHash | None = None
    withheld: Message | None = None


class Attachment(Part):
    """A file that the page offered. The reader works out its type and text again, from its bytes."""

    name: str
    url: str
    blob: BlobHash | None = None
    withheld: Message | None = None
    archive: str = ""
    """For an archive's member, the archives and folders that it lay in. `url` is the archive's, with a fragment."""
    note: Message | None = None
    """What the sender's security check changed in it."""


class Finding(Part):
    """How the article was found. Holds no source address, which may be a secret."""

    source_id: str
    source_name: str
    category: str = ""
    query: str = ""
    request: str = ""
    """The portal's request that the source serves, if any."""
    places: tuple[str, ...] = ()
    """As in `SourceHealth`, with `limited`: an article may arrive before any report on its source."""
    limited: bool = False


class Revision(Part):
    """What the URL held at one fetch. The body is a blob of HTML, as `shared.disarm.markup` leaves it."""

    title: str
    body: BlobHash
    fetched_at: AwareDatetime
    pictures: tuple[Picture, ...] = ()
    attachments: tuple[Attachment, ...] = ()


class Deadline(Part):
    """A last day to act, with its sentence. `time` is by the issuer's clock."""

    date: dt.date
    text: str = ""
    time: dt.time | None = None
    counted: bool = False
    """Worked out from a number of days."""


class Article(Payload):
    kind: ClassVar[str] = "article"

    url: str
    """Canonical, as the source listed it."""
    final_url: str = ""
    """Where redirects led, if elsewhere."""
    current: Revision
    earlier: tuple[Revision, ...] = ()
    """Oldest first. They ride along, so that a revision between two ferries is not lost."""
    first_seen: AwareDatetime
    published: AwareDatetime | None = None
    author: str = ""
    origin: str = ""
    document_number: str = ""
    fields: dict[str, tuple[str, ...]] = Field(default_factory=dict)
    findings: tuple[Finding, ...] = ()
    snippet_only: Message | None = None
    """Why the page could not be had. The body is then the lead's snippet."""
    withdrawn_at: AwareDatetime | None = None
    """When the page was found to be gone from its site."""
    issuers: tuple[str, ...] = ()
    index_number: str = ""
    written: dt.date | None = None
    effective: dt.date | None = None
    lapses: dt.date | None = None
    deadlines: tuple[Deadline, ...] = ()
    translated_title: str = ""
    """The headline in Chinese, by machine, of an article in another language."""
    translated_gist: str = ""

    def item(self) -> str:
        return article_item(self.url)

    def blobs(self) -> tuple[str, ...]:
        hashes: list[str | None] = []
        for revision in (self.current, *self.earlier):
            hashes.append(revision.body)
            hashes.extend(picture.blob for picture in revision.pictures)
            hashes.extend(attachment.blob for attachment in revision.attachments)
        return tuple(dict.fromkeys(filter(None, hashes)))


class Retraction(Payload):
    """The sender takes back its copy of an article. It has the article's item id, and is kept for good."""

    kind: ClassVar[str] = "retraction"
    critical: ClassVar[bool] = True

    url: str
    reason: str = ""

    def item(self) -> str:
        return article_item(self.url)
