"""Which article a fresh fetch of a known address belongs to. Later articles there are logged as URL#2, URL#3 and on."""

import hashlib
import re
import sqlite3
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import count, takewhile
from urllib.parse import urlsplit

from bundle_format.payloads.article import Article, Retraction, article_item
from extranet_agent.gathering.articles import findings_of
from extranet_agent.model import rechecks
from extranet_agent.model.rechecks import Wording
from extranet_agent.model.stored_lead import Offer, StoredLead
from extranet_agent.pages.jobs import Content, FetchedFile
from extranet_agent.store import log, stand_ins
from shared.blobs import BlobError, BlobStore
from shared.disarm.markup import body_text

_LASTING = timedelta(days=1)
_LATER_ARTICLES_COMPARED = 5
_LINK = re.compile(r"<a [^>]*>(.*?)</a>", re.DOTALL)
_INDEX_PAGE = re.compile(r"/(?:index|default|home)\.\w+$", re.IGNORECASE)
_NUMBERED = re.compile(r"#\d+$")


@dataclass(frozen=True)
class Place:
    lead: StoredLead
    """The one that was fetched, or an unsaved one that stands for a later article at its address."""
    held: Article | None


@dataclass(frozen=True)
class Nowhere:
    look_again_at: datetime | None = None


def fetched_url(logged_url: str) -> str:
    return _NUMBERED.sub("", logged_url)


def place_of(
    db: sqlite3.Connection,
    blobs: BlobStore,
    lead: StoredLead,
    held: Article | None,
    content: Content,
    final_url: str,
    now: datetime,
) -> Place | Nowhere:
    if held is None or held.snippet_only or lead.offer.fields:
        return Place(lead, held)
    addresses = list(takewhile(lambda url: log.knows(db, article_item(url)), (f"{lead.url}#{n}" for n in count(2))))
    if not addresses and content.content_hash == lead.content_hash:
        return Place(lead, held)
    later = [log.get(db, article_item(url)) for url in reversed(addresses[-_LATER_ARTICLES_COMPARED:])]
    known = [*(one for one in later if isinstance(one, Article)), held]
    fetched = Wording(content.title, body_text(content.body), _hashes(content.pictures), _hashes(content.attachments))
    watched = bool(lead.offer.page_hash)
    wordings = [_wording(article, blobs) for article in known]
    pairs = zip(known, wordings, strict=True)
    if revised := [pair for pair in pairs if rechecks.revises(pair[1], fetched, watched=watched)]:
        article, _ = max(revised, key=lambda pair: rechecks.shared_phrases(pair[1], fetched))
        stand_ins.forget(db, lead.item)
        return Place(lead if article is held else StoredLead(article.url, Offer(), article.first_seen), article)
    # What was retracted must not cross again under the next number.
    if any(isinstance(one, Retraction) for one in later) or _is_front_page(held, content.body, final_url):
        return Nowhere()
    # A paywall adds the same words to many articles, and a correction to one.
    note = rechecks.note_after_opening(wordings[0], fetched)
    text_hash = hashlib.sha256("\n".join([note or fetched.text, *sorted(fetched.attachments)]).encode()).hexdigest()
    since, is_shared = stand_ins.note(db, lead.item, text_hash, now)
    if is_shared:
        return Nowhere()
    if not (rechecks.stands_alone(wordings[0], fetched, watched=watched) or rechecks.amends(wordings[0], fetched)):
        if not (note or rechecks.may_be_short_article(wordings[0], fetched)):
            return Nowhere()
        if now - since < _LASTING:
            return Nowhere(since + _LASTING)
    return Place(StoredLead(f"{lead.url}#{len(addresses) + 2}", Offer(), now), None)


def as_later_article(db: sqlite3.Connection, article: Article, lead: StoredLead, first: Article) -> Article:
    """It has the first one's finders, so the same limits hold, but not the date that a feed gave to that."""
    published = None if article.published == lead.offer.published else article.published
    findings = findings_of(db, lead.item, (*first.findings, *article.findings))
    return article.model_copy(update={"findings": findings, "published": published})


def _hashes(files: tuple[FetchedFile, ...]) -> frozenset[str]:
    return frozenset(hashlib.sha256(file.data).hexdigest() for file in files if file.data and not file.withheld)


def _wording(article: Article, blobs: BlobStore) -> Wording:
    current = article.current
    try:
        text = body_text(blobs.get(current.body).decode())
    except BlobError:
        return Wording(current.title, "")
    pictures = frozenset(picture.blob for picture in current.pictures if picture.blob)
    return Wording(current.title, text, pictures, frozenset(file.blob for file in current.attachments if file.blob))


def _is_front_page(held: Article, body: str, final_url: str) -> bool:
    """It was sent on to the top of the site or of a section, or it is mostly links."""
    before, after = urlsplit(held.final_url or held.url), urlsplit(final_url)
    folder = _INDEX_PAGE.sub("/", after.path).rstrip("/") + "/"
    sent_up = (after.path, after.query) != (before.path, before.query) and before.path.startswith(folder)
    return sent_up or 2 * len(body_text("".join(_LINK.findall(body)))) > len(body_text(body))
