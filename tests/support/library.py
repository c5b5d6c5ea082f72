"""Puts articles into an opened portal through the real intake, with no bundle."""

import hashlib
from datetime import UTC, datetime
from html import escape

from bundle_format.engine.station import Origin
from bundle_format.payloads.article import Article, Attachment, Finding, Picture, Revision, article_item
from intranet_sync.library import models
from intranet_sync.library.intake.records import Intake

WHEN = datetime(2024, 3, 5, 9, 30, tzinfo=UTC)

_BLOBS = {}
_WEIGHTS = {}


def blob(data):
    digest = hashlib.sha256(data).hexdigest()
    _BLOBS[digest] = data
    return digest


def revision(title, text="", *, html=None, fetched_at=WHEN, pictures=(), attachments=None):
    """`text` has a paragraph a line. `pictures` are bytes, and `attachments` maps names to bytes."""
    if html is None:
        html = "".join(f"<p>{escape(line)}</p>" for line in text.splitlines())
        html += "".join(f'<img data-picture="{number}">' for number in range(len(pictures)))
    return Revision(
        title=title,
        body=blob(html.encode()),
        fetched_at=fetched_at,
        pictures=[Picture(url=f"https://news.example/{n}.png", blob=blob(data)) for n, data in enumerate(pictures)],
        attachments=[
            Attachment(name=name, url=f"https://news.example/{name}", blob=blob(data))
            for name, data in (attachments or {}).items()
        ],
    )


def article(url, title, text="", *, source="Daily", category="", query="", request="", **more):
    """`more` takes the arguments of `revision`, and the payload's own fields."""
    content = {name: more.pop(name) for name in ("html", "fetched_at", "pictures", "attachments") if name in more}
    finding = Finding(source_id=source, source_name=source, category=category, query=query, request=request)
    fields = {"first_seen": WHEN, "findings": [finding], **more}
    return Article(url=url, current=revision(title, text, **content), **fields)


def deliver(home, *payloads, sender="agent-1", bundle="bundle-1", key="key-1"):
    # Each new home would spend half a second parsing the same word table.
    if _WEIGHTS and not (home.path / "index").exists():
        (home.path / "index").mkdir()
        for name, data in _WEIGHTS.items():
            (home.path / "index" / name).write_bytes(data)
    with Intake(home) as intake:
        applied = intake.apply(intake.prepare(payloads, _BLOBS.__getitem__, Origin(sender, sender, bundle, key)))
    if not _WEIGHTS:
        _WEIGHTS.update((path.name, path.read_bytes()) for path in home.path.glob("index/weights-*"))
    return applied


def stored(url):
    return models.Article.objects.get(item=article_item(url))


def stories():
    """Each story as the sorted last parts of its articles' URLs."""
    grouped = {}
    for story, url in models.Article.objects.values_list("story", "url"):
        grouped.setdefault(story, []).append(url.rpartition("/")[2])
    return sorted(map(sorted, grouped.values()))
