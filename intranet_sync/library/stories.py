"""Which story each article is in: the finder's opinion, overruled by what administrators split and merged."""

import hashlib
from collections.abc import Collection, Iterable, Sequence

from django.db.models import QuerySet

from intranet_sync.library.models import Article, Fingerprint, Revision, Ruling, Scheme, stored_message
from intranet_sync.library.writing import in_batches
from shared.disarm.markup import body_text
from shared.duplicates.finder import StoryFinder
from shared.duplicates.settings import Duplicates
from shared.duplicates.storage import Document, Entry, Placement
from shared.home import Home


def open_finder(home: Home) -> StoryFinder:
    return StoryFinder(_Store(), home.settings(Duplicates), home.path / "index")


def story_label(name: str) -> int:
    """For a first copy's item, or a circle."""
    return int.from_bytes(hashlib.blake2b(name.encode(), digest_size=8).digest()) >> 1


def assign_stories(placements: Iterable[Placement]) -> None:
    """An article in a circle stays there. Any other goes where its first copy is, so later reprints obey rulings."""
    for batch in in_batches(placements):
        firsts = {placement.item: placement.story for placement in batch}
        ruled = Ruling.objects.filter(item__in={*firsts, *firsts.values()}).exclude(circle="")
        circles = dict(ruled.values_list("item", "circle"))
        for number, item, story in list(Article.objects.filter(item__in=firsts).values_list("id", "item", "story")):
            label = story_label(circles.get(item) or circles.get(firsts[item]) or firsts[item])
            if label != story:
                Article.objects.filter(id=number).update(story=label)


def _entries(rows: QuerySet[Fingerprint]) -> list[Entry]:
    return [
        Entry(number, stamp, item, story, bytes(fingerprint), stored_message(reason))
        for number, stamp, item, story, fingerprint, reason in rows.values_list(
            "number", "stamp", "item", "story", "fingerprint", "reason"
        )
    ]


class _Store:
    """`shared.duplicates.storage.StoryStore` over the library's tables."""

    def entries_from(self, number: int, limit: int) -> Sequence[Entry]:
        return _entries(Fingerprint.objects.filter(number__gte=number).order_by("number")[:limit])

    def entries(self, numbers: Collection[int]) -> Iterable[Entry]:
        return _entries(Fingerprint.objects.filter(number__in=numbers))

    def reprints(self, story: str) -> Iterable[Entry]:
        return _entries(Fingerprint.objects.filter(story=story, reason__isnull=False).order_by("number"))

    def documents(self, items: Collection[str]) -> Iterable[Document]:
        shown = Revision.objects.filter(article__item__in=items, shown=True)
        return [
            Document(item, title, body_text(html))
            for item, title, html in shown.values_list("article__item", "title", "html")
        ]

    def append(self, entries: Sequence[Entry], documents: Sequence[Document]) -> None:
        Fingerprint.objects.bulk_create(
            Fingerprint(**{**entry._asdict(), "reason": entry.reason and entry.reason.to_json()}) for entry in entries
        )

    def retire(self, numbers: Collection[int]) -> None:
        Fingerprint.objects.filter(number__in=numbers).update(item="", story="", fingerprint=b"", reason=None)

    def scheme(self) -> bytes | None:
        data = Scheme.objects.values_list("data", flat=True).first()
        return None if data is None else bytes(data)

    def restart(self, scheme: bytes) -> None:
        Fingerprint.objects.all().delete()
        Scheme.objects.all().delete()
        Scheme.objects.create(data=scheme)
