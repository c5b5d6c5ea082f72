"""Takes verified records into the library, in two steps, so that the volume's own transaction is short.

The importer passes only a sender's newest record of each item. From there, what readers see does not depend on order:
each sender has its own copy of a URL, the latest fetch is shown, and retraction and expiry are remembered.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Self

from django.utils import timezone

from bundle_format.engine.station import Origin, ReadBlob
from bundle_format.payloads import article as crossing
from bundle_format.payloads.base import Payload
from bundle_format.payloads.health import SourceHealth
from intranet_sync.library.index import indexing
from intranet_sync.library.index.analysts import Analysts
from intranet_sync.library.index.stories import open_finder
from intranet_sync.library.intake.amending import Amending, forget_amendments, note_early_corrections
from intranet_sync.library.intake.copies import copy_of, insert_copies
from intranet_sync.library.intake.disarming import MAX_URL, Disarmed, moment
from intranet_sync.library.intake.first_reading import read_new_files
from intranet_sync.library.intake.forecast import Forecast, forecast
from intranet_sync.library.intake.history import History, joined, load_histories
from intranet_sync.library.intake.opening import announce_opened, closed_among
from intranet_sync.library.intake.quarantine import hold
from intranet_sync.library.intake.sources import record_health, source_numbers
from intranet_sync.library.intake.staging import Staged, drop_staged, keep_first, near_copies, show, stage
from intranet_sync.library.limits import close_unnamed
from intranet_sync.library.models import Article, Copy, Finding, Retracted, Revision, Ruling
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
    origin: Origin
    disarmed: Disarmed
    staged: Staged
    changed: dict[str, crossing.Article]
    """Records of articles that the library has, by item."""
    ahead: Forecast
    ignored: int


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
        self._analysts = Analysts()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type[BaseException] | None, *error: object) -> None:
        self._disarmer.close()
        self._reader.close()
        self._analysts.close()
        if kind is None:
            drop_staged(self._finder)
            self._finder.save()
            sweep(self._home)

    def prepare(self, payloads: Iterable[Payload], read_blob: ReadBlob, origin: Origin) -> Prepared:
        """Disarm again, store the blobs durably, analyse, and stage the new articles. Readers see none of it.

        Raises ScannerUnreachable. `read_blob` is called from threads.
        """
        listed = list(payloads)
        articles = [payload for payload in listed if isinstance(payload, crossing.Article)]
        drop_staged(self._finder)
        disarmed = Disarmed(articles, read_blob, self._disarmer, self._home.blobs)
        # Those that no row comes to name, after a rollback or for an expired article, are swept away.
        for blobs in in_batches(disarmed.stored()):
            with writing(unseen=True):
                discard(blobs)
        read_new_files(articles, disarmed, self._reader, self._home.blobs)
        sent = {one.item(): one for one in articles}
        taken_back = {one.item() for one in listed if isinstance(one, crossing.Retraction)}
        new, changed = _sort_out({item: one for item, one in sent.items() if item not in taken_back}, origin.sender)
        if taken_back:
            self._finder.wake()
        healths = [one for one in listed if isinstance(one, SourceHealth)]
        staged = stage(new, healths, disarmed, origin, self._finder, self._analysts)
        ahead = forecast(changed, disarmed, origin, self._finder, self._analysts)
        return Prepared(listed, origin, disarmed, staged, changed, ahead, len(sent) - len(new) - len(changed))

    def apply(self, prepared: Prepared) -> Applied:
        """Show the staged articles and change the others, in the caller's transaction. Prepare nothing else between."""
        payloads, origin, staged = prepared.payloads, prepared.origin, prepared.staged
        retracted = 0
        with writing():
            for health in payloads:
                if isinstance(health, SourceHealth):
                    record_health(origin.sender, health)
            show(staged)
            quarantined = hold(staged.withheld, staged.sent, self._home.blobs, origin.sender, origin.bundle)
            for items in in_batches((item for item, one in staged.sent.items() if one.earlier), 200):
                note_early_corrections(list(Article.objects.filter(item__in=items).values_list("id", flat=True)))
            for retractions in in_batches(one for one in payloads if isinstance(one, crossing.Retraction)):
                retracted += self._retract(retractions, origin)
            for batch in in_batches(prepared.changed.items()):
                quarantined += self._change(dict(batch), prepared)
        return Applied(len(staged.sent), len(prepared.changed), retracted, quarantined, prepared.ignored)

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

    def _change(self, sent: dict[str, crossing.Article], prepared: Prepared) -> int:
        """Returns how many parts were newly quarantined."""
        origin, known = prepared.origin, dict(Article.objects.filter(item__in=sent).values_list("item", "id"))
        changed = list(known.values())
        sources = source_numbers(origin.sender, (one for payload in sent.values() for one in payload.findings))
        binding = list(Finding.objects.filter(article__in=changed, sender=origin.sender, source__limited=True))
        held, amending = load_histories(changed, origin.sender), Amending(changed, prepared.ahead.sentences)
        closed = closed_among(changed)
        _drop_copies(changed, origin.sender)
        contents = {item: prepared.disarmed.contents(payload) for item, payload in sent.items()}
        quarantined = hold(contents, sent, self._home.blobs, origin.sender, origin.bundle)
        accounts = []
        for item, payload in sent.items():
            history = History(copy_of(payload, origin), contents[item])
            accounts.append(
                (known[item], joined(held[known[item]], history) if known[item] in held else history, payload)
            )
        insert_copies(accounts, sources)
        # A sender that has forgotten a limited source must not open its articles.
        named = set(Finding.objects.filter(article__in=changed).values_list("article", "source")) if binding else ()
        Finding.objects.bulk_create(one for one in binding if (one.article_id, one.source_id) not in named)
        if unnamed := [item for item, payload in sent.items() if not payload.findings]:
            close_unnamed(Article.objects.filter(item__in=unnamed), origin.sender)
        indexing.refresh(changed, self._finder, prepared.ahead.analyses)
        keep_first(list(sent), prepared.staged, self._finder)
        announce_opened(closed)
        amending.finish(near_copies(changed, prepared.staged))
        return quarantined


def _sort_out(
    sent: dict[str, crossing.Article], sender: str
) -> tuple[dict[str, crossing.Article], dict[str, crossing.Article]]:
    """The new articles, and those that the library has. Under the import lock, none comes or goes meanwhile."""
    new: dict[str, crossing.Article] = {}
    changed: dict[str, crossing.Article] = {}
    for items in in_batches(sent):
        known = set(Article.objects.filter(item__in=items).values_list("item", flat=True))
        rulings = Ruling.objects.in_bulk(items)
        retracted = set(Retracted.objects.filter(item__in=items, sender=sender).values_list("item", flat=True))
        for item in items:
            if item not in retracted and not _expired(sent[item], rulings.get(item), held=item in known):
                (changed if item in known else new)[item] = sent[item]
    return new, changed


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
