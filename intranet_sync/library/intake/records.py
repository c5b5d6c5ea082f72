"""Takes verified records into the library, in two steps, so that slow checks happen outside the transaction.

The importer passes only a sender's newest record of each item. From there, what readers see does not depend on order:
each sender has its own copy of a URL, the latest fetch is shown, and retraction and expiry are remembered.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Self

from django.utils import timezone

from bundle_format.engine.station import Origin, ReadBlob
from bundle_format.payloads import article as crossing
from bundle_format.payloads.base import Payload
from bundle_format.payloads.health import SourceHealth
from intranet_sync.library.arrivals import number_arrivals
from intranet_sync.library.bulk_insert import insert_rows
from intranet_sync.library.contents import insert_contents
from intranet_sync.library.index import indexing
from intranet_sync.library.index.stories import open_finder, story_label
from intranet_sync.library.index.version import index_trouble, note_current_index
from intranet_sync.library.intake.amending import Amending, forget_amendments
from intranet_sync.library.intake.disarming import MAX_LABEL, MAX_URL, Disarmed, moment, reason_json
from intranet_sync.library.intake.first_reading import read_new_files
from intranet_sync.library.intake.history import History, joined, load_histories
from intranet_sync.library.intake.quarantine import hold
from intranet_sync.library.intake.sources import record_health, source_numbers
from intranet_sync.library.limits import close_unnamed
from intranet_sync.library.models import LABELS, Article, Copy, Finding, Retracted, Revision, Ruling
from intranet_sync.library.notice_facts import stated_facts
from intranet_sync.library.transactions import in_batches, storable, writing
from intranet_sync.library.unused_blobs import discard, discard_files, sweep
from shared.clocks import SLACK
from shared.disarm.disarmer import Disarmer
from shared.disarm.settings import Disarming
from shared.documents.confined import DocumentReader
from shared.documents.settings import Attachments
from shared.home import Home


@dataclass(frozen=True)
class Prepared:
    payloads: Sequence[Payload]
    disarmed: Disarmed


@dataclass(frozen=True)
class Applied:
    added: int = 0
    updated: int = 0
    retracted: int = 0
    quarantined: int = 0
    ignored: int = 0
    """Articles that their sender has retracted, or that expired here."""


class Intake:
    """One for each run of the importer, which holds the import lock throughout."""

    def __init__(self, home: Home) -> None:
        self._home = home
        self._disarmer = Disarmer(home.settings(Disarming))
        self._reader = DocumentReader(home.settings(Attachments), processes=1)
        self._finder = open_finder(home)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type[BaseException] | None, *error: object) -> None:
        self._disarmer.close()
        self._reader.close()
        if kind is None:
            self._finder.save()
            sweep(self._home)

    def prepare(self, payloads: Iterable[Payload], read_blob: ReadBlob) -> Prepared:
        """Disarm again, and store the blobs durably. Raises ScannerUnreachable. `read_blob` is called from threads."""
        listed = list(payloads)
        articles = [payload for payload in listed if isinstance(payload, crossing.Article)]
        disarmed = Disarmed(articles, read_blob, self._disarmer, self._home.blobs)
        # Those that no row comes to name, after a rollback or for an expired article, are swept away.
        discard(disarmed.stored())
        read_new_files(articles, disarmed, self._reader, self._home.blobs)
        return Prepared(listed, disarmed)

    def apply(self, prepared: Prepared, origin: Origin) -> Applied:
        """Write rows, index and fingerprints, in the caller's transaction."""
        payloads, counts = prepared.payloads, Counter[str]()
        with writing():
            # A new database is marked with the first release's version, but an empty index has nothing to renew.
            if index_trouble() and not Article.objects.exists():
                note_current_index()
            for health in payloads:
                if isinstance(health, SourceHealth):
                    record_health(origin.sender, health)
            for retractions in in_batches(one for one in payloads if isinstance(one, crossing.Retraction)):
                counts["retracted"] += self._retract(retractions, origin)
            articles = {one.item(): one for one in payloads if isinstance(one, crossing.Article)}
            for batch in in_batches(articles.items()):
                counts.update(self._take(dict(batch), prepared.disarmed, origin))
        return Applied(**counts)

    def _retract(self, retractions: list[crossing.Retraction], origin: Origin) -> int:
        rows = [
            Retracted(
                item=one.item(),
                sender=origin.sender,
                url=storable(one.url, MAX_URL),
                reason=storable(one.reason, MAX_URL),
                bundle=origin.bundle,
                at=timezone.now(),
            )
            for one in retractions
        ]
        Retracted.objects.bulk_create(rows, ignore_conflicts=True)
        copies = Copy.objects.filter(article__item__in=[row.item for row in rows], sender=origin.sender)
        articles = list(copies.values_list("article", flat=True))
        _drop_copies(articles, origin.sender)
        forget_amendments(articles)
        indexing.refresh(articles, self._finder)
        return len(articles)

    def _take(self, sent: dict[str, crossing.Article], disarmed: Disarmed, origin: Origin) -> dict[str, int]:
        known = Article.objects.in_bulk(sent, field_name="item")
        rulings = Ruling.objects.in_bulk(sent)
        retracted = set(Retracted.objects.filter(item__in=sent, sender=origin.sender).values_list("item", flat=True))
        wanted = {
            item: payload
            for item, payload in sent.items()
            if item not in retracted and not _expired(payload, rulings.get(item), held=item in known)
        }
        changed = [known[item].id for item in wanted if item in known]
        sources = source_numbers(origin.sender, (one for payload in wanted.values() for one in payload.findings))
        binding = list(Finding.objects.filter(article__in=changed, sender=origin.sender, source__limited=True))
        histories, amending = load_histories(changed, origin.sender), Amending(changed)
        _drop_copies(changed, origin.sender)
        contents = {item: disarmed.contents(payload) for item, payload in wanted.items()}
        quarantined = hold(contents, wanted, self._home.blobs, origin.sender, origin.bundle)
        copies = {item: _copy(payload, origin) for item, payload in wanted.items()}
        for item in wanted.keys() & known.keys():
            if held := histories.get(known[item].id):
                history = joined(held, History(copies[item], contents[item]))
                copies[item], contents[item] = history.copy, history.contents

        new, now = [], timezone.now()
        for item, payload in wanted.items():
            if item not in known:
                hidden = item in rulings and rulings[item].hidden
                url = storable(payload.url, MAX_URL)
                known[item] = Article(item=item, url=url, arrived_at=now, story=story_label(item), hidden=hidden)
                numbers = {sources[finding.source_id] for finding in payload.findings}
                new.append(
                    indexing.ShownArticle(known[item], copies[item], contents[item][0], numbers, contents[item][1:])
                )
                new[-1].describe()
                new[-1].content.revision.shown = True
        number_arrivals(one.article for one in new)
        insert_rows(one.article for one in new)
        for item, copy in copies.items():
            copy.article_id = known[item].id
        insert_rows(copies.values())
        for item, copy in copies.items():
            for content in contents[item]:
                content.revision.article_id, content.revision.copy_id = copy.article_id, copy.id
        insert_contents([content for revisions in contents.values() for content in revisions])
        insert_rows(
            Finding(
                article_id=known[item].id,
                sender=origin.sender,
                source_id=sources[finding.source_id],
                query=storable(finding.query, MAX_LABEL),
                request=storable(finding.request, MAX_LABEL),
            )
            for item, payload in wanted.items()
            for finding in dict.fromkeys(payload.findings)
        )
        # A sender that has forgotten a limited source must not open its articles.
        named = set(Finding.objects.filter(article__in=changed).values_list("article", "source")) if binding else ()
        Finding.objects.bulk_create(one for one in binding if (one.article_id, one.source_id) not in named)
        if unnamed := [item for item, payload in wanted.items() if not payload.findings]:
            close_unnamed(Article.objects.filter(item__in=unnamed), origin.sender)
        indexing.refresh(changed, self._finder)
        indexing.index_articles(new, self._finder)
        amending.finish([one.article.id for one in new])
        return {
            "added": len(new),
            "updated": len(changed),
            "quarantined": quarantined,
            "ignored": len(sent) - len(wanted),
        }


def _expired(payload: crossing.Article, ruling: Ruling | None, *, held: bool) -> bool:
    """An expired article comes back only as a later fetch of a changed page."""
    if ruling is None or ruling.expired_fetch is None:
        return False
    unchanged = not held and payload.current.body == ruling.expired_body
    # A fetch that a wrong clock dated ahead would shut out every true one.
    return unchanged or moment(payload.current.fetched_at) <= ruling.expired_fetch <= timezone.now() + SLACK


def _drop_copies(articles: list[int], sender: str) -> None:
    copies = Copy.objects.filter(article__in=articles, sender=sender)
    discard_files(Revision.objects.filter(copy__in=copies))
    copies.delete()
    Finding.objects.filter(article__in=articles, sender=sender).delete()


def _copy(payload: crossing.Article, origin: Origin) -> Copy:
    """The one place where an article's facts pass from its payload to a row."""
    return Copy(
        sender=origin.sender,
        sender_name=storable(origin.sender_name, MAX_LABEL),
        bundle=origin.bundle,
        key=origin.key,
        imported_at=timezone.now(),
        final_url=storable(payload.final_url, MAX_URL),
        first_seen=moment(payload.first_seen),
        published=payload.published and moment(payload.published),
        fields=[[storable(name), list(map(storable, values))] for name, values in payload.fields.items()],
        snippet_only=reason_json(payload.snippet_only),
        withdrawn_at=payload.withdrawn_at and moment(payload.withdrawn_at),
        facts=stated_facts(payload),
        **{name: storable(getattr(payload, name), MAX_LABEL) for name in LABELS},
    )
