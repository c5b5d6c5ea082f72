"""The article that crosses, made from what was just gathered and what the log already holds."""

import sqlite3
from collections.abc import Sequence
from datetime import datetime

from bundle_format.payloads.article import Article, Attachment, Finding, Picture, Revision
from extranet_agent.model.stored_lead import StoredLead
from extranet_agent.pages.documents import entry_body, paragraphs
from extranet_agent.pages.files import MEMBER
from extranet_agent.pages.jobs import Content, FetchedFile
from extranet_agent.store import leads, quarantine, sources
from shared.blobs import BlobStore
from shared.clocks import EARLIEST
from shared.disarm.markup import clean_body
from shared.messages import Message

_MOST_EARLIER_REVISIONS = 20
_MOST_FINDINGS = 200
_TITLE_CHARACTERS = 1_000


def findings_of(db: sqlite3.Connection, item: str, held: Sequence[Finding] = ()) -> tuple[Finding, ...]:
    """Those that crossed before stay. A source that has been removed is named all the same."""
    found = {(finding.source_id, finding.query): finding for finding in held}
    for source_id, query in leads.findings(db, item, with_refused=False):
        if (source_id, query) not in found and (named := sources.finding_by(db, source_id)):
            found[source_id, query] = named.model_copy(update={"query": query})
    return tuple(found.values())[:_MOST_FINDINGS]


class Composer:
    """Stores one lead's blobs, quarantines what was withheld, and gives the article to log."""

    def __init__(
        self, db: sqlite3.Connection, blobs: BlobStore, lead: StoredLead, held: Article | None, now: datetime
    ) -> None:
        self._db = db
        self._blobs = blobs
        self._lead = lead
        self._held = held
        self._now = now
        self.quarantined = 0

    def snippet(self, reason: Message, text: str, final_url: str) -> Article:
        """For a page that could not be had."""
        offer = self._lead.offer
        body = self._blobs.put(clean_body(entry_body(offer.content, self._lead.url) or paragraphs(text)).encode())
        fetched_at = self._held.current.fetched_at if self._held else self._now
        current = Revision(title=offer.title[:_TITLE_CHARACTERS] or self._lead.url, body=body, fetched_at=fetched_at)
        return self._article(current, final_url).model_copy(update={"snippet_only": reason})

    def whole(self, content: Content, final_url: str, *, is_revision: bool) -> Article:
        """Unless `is_revision`, the content only completes the held article, and takes its place."""
        held = self._held
        body = FetchedFile(
            url=self._lead.url, name=content.title, data=content.body.encode(), withheld=content.body_withheld
        )
        body_blob, objection = self._stored("body", body, {})
        had = {file.url: file.blob for file in held.current.pictures} if held else {}
        pictures = [(file, *self._stored("picture", file, had)) for file in content.pictures]
        current = Revision(
            title=content.title[:_TITLE_CHARACTERS] or self._lead.url,
            body=body_blob or self._blobs.put(b""),
            fetched_at=self._now,
            pictures=tuple(Picture(url=file.url, blob=blob, withheld=why) for file, blob, why in pictures),
            attachments=self.attachments(content.attachments),
        )
        earlier = held.earlier if held else ()
        if held and current.model_copy(update={"fetched_at": held.current.fetched_at}) == held.current:
            current = held.current
        elif held and is_revision:
            earlier = (*earlier, held.current)[-_MOST_EARLIER_REVISIONS:]
        facts = content.particulars.stated() | {"earlier": earlier, "snippet_only": objection}
        return self._article(current, final_url).model_copy(update=facts)

    def attachments(self, files: Sequence[FetchedFile]) -> tuple[Attachment, ...]:
        before = self._held.current.attachments if self._held else ()
        attachments = []
        for file in files:
            had = [one for one in before if one.url == file.url or one.url.startswith(file.url + MEMBER)]
            if file.data is None and any(one.blob or one.archive for one in had):
                # What was had before is not lost to a failed download.
                attachments += had
            else:
                blob, why = self._stored("attachment", file, {})
                attachments.append(
                    Attachment(
                        name=file.name, url=file.url, blob=blob, withheld=why, archive=file.archive, note=file.note
                    )
                )
        return tuple(attachments)

    def _article(self, current: Revision, final_url: str) -> Article:
        lead, held = self._lead, self._held
        same_words = held if held and (held.current.title, held.current.body) == (current.title, current.body) else None
        return Article(
            url=lead.url,
            final_url="" if final_url == lead.url else final_url,
            current=current,
            first_seen=min(lead.first_seen, self._now) if self._now >= EARLIEST else lead.first_seen,
            published=lead.offer.published,
            author=lead.offer.author,
            origin=lead.offer.publisher,
            fields=lead.offer.fields or (held.fields if held else {}),
            findings=findings_of(self._db, lead.item, held.findings if held else ()),
            translated_title=same_words.translated_title if same_words else "",
            translated_gist=same_words.translated_gist if same_words else "",
        )

    def _stored(
        self, part: quarantine.Part, file: FetchedFile, had: dict[str, str | None]
    ) -> tuple[str | None, Message | None]:
        """The file's blob, or why it does not cross."""
        if file.data is None:
            # A file that was had before is not lost to a failed download.
            return (blob, None) if (blob := had.get(file.url)) else (None, file.withheld)
        if file.withheld is None:
            return self._blobs.put(file.data), None
        name = f"{file.archive}/{file.name}" if file.archive else file.name
        entry, is_new = quarantine.hold(
            self._db, self._blobs, self._lead.item, part, file.url, name, file.data, file.withheld, self._now
        )
        self.quarantined += is_new
        return (self._blobs.put(file.data), None) if entry.state == "released" else (None, file.withheld)
