"""Which story each article is in: the finder's opinion, overruled by what administrators split and merged."""

import hashlib
import json
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any

from django.db import connection

from intranet_sync.library.models import Article, Fingerprint, Resemblance, Ruling, Scheme
from intranet_sync.library.transactions import in_batches
from shared.disarm.markup import body_text
from shared.duplicates.finder import StoryFinder
from shared.duplicates.fingerprints import fingerprint as fingerprints
from shared.duplicates.settings import Duplicates
from shared.duplicates.storage import Document, FingerprintRow, Placement
from shared.home import Home
from shared.messages import Message

_COLUMNS = "number, stamp, item, story, fingerprint, reason"


def open_finder(home: Home) -> StoryFinder:
    return StoryFinder(_Store(), home.settings(Duplicates), home.path / "index")


def story_label(name: str) -> int:
    """For a first copy's item, or a circle."""
    return int.from_bytes(hashlib.blake2b(name.encode(), digest_size=8).digest()) >> 1


def assign_stories(placements: Iterable[Placement]) -> None:
    """An article in a circle stays there. A later reprint joins its twin's circle, else its first copy's."""
    for batch in in_batches(placements):
        firsts = {placement.item: placement.story for placement in batch}
        ruled = Ruling.objects.filter(item__in={*firsts, *firsts.values()}).exclude(circle="")
        circles = dict(ruled.values_list("item", "circle"))
        joining = {
            item: _circle_of_twin(item, first) or circles[first]
            for item, first in firsts.items()
            if first in circles and item not in circles
        }
        put_in_circles(joining)
        circles |= joining
        for number, item, story in list(Article.objects.filter(item__in=firsts).values_list("id", "item", "story")):
            label = story_label(circles.get(item) or firsts[item])
            if label != story:
                Article.objects.filter(id=number).update(story=label)
        _note_resemblances({placement.item: placement.near for placement in batch if placement.near is not None})


def assign_afresh(items: Collection[str]) -> None:
    """As if these placed articles came now, after every ruling."""
    for batch in in_batches(items):
        leave_circles(batch)
        placed = Fingerprint.objects.filter(item__in=batch).values_list("item", "story")
        assign_stories(Placement(item, first) for item, first in placed)


def _note_resemblances(near: Mapping[str, str]) -> None:
    Resemblance.objects.filter(article__item__in=near).delete()
    if pairs := {item: other for item, other in near.items() if other}:
        ids = dict(Article.objects.filter(item__in={*pairs, *pairs.values()}).values_list("item", "id"))
        Resemblance.objects.bulk_create(
            Resemblance(article_id=ids[item], other_id=ids[other])
            for item, other in pairs.items()
            if item in ids and other in ids
        )


def wordings(items: Collection[str]) -> dict[str, tuple[bytes, bytes]]:
    """Each item's two hashes, earliest first: of its very title and text, and of its text without credits."""
    rows = Fingerprint.objects.filter(item__in=items).order_by("number").values_list("item", "fingerprint")
    unpacked = ((item, fingerprints.Fingerprint.unpack(bytes(packed))) for item, packed in rows)
    return {item: (one.content_hash, one.keys[0] if one.keys else one.content_hash) for item, one in unpacked}


def _circle_of_twin(item: str, first: str) -> str:
    """That of the earliest copy with the very same words, in a story that has been split."""
    story = Fingerprint.objects.filter(story=first).values("item")
    circles = dict(Ruling.objects.filter(item__in=story).exclude(circle="").values_list("item", "circle"))
    if len(set(circles.values())) < 2:
        return ""
    hashes = wordings([item, *circles])
    own = hashes.pop(item)
    return next((circles[other] for kind in (0, 1) for other in hashes if hashes[other][kind] == own[kind]), "")


def put_in_circles(circles: Mapping[str, str]) -> None:
    rulings = [Ruling(item=item, circle=circle) for item, circle in circles.items()]
    Ruling.objects.bulk_create(rulings, update_conflicts=True, unique_fields=["item"], update_fields=["circle"])


def leave_circles(items: Collection[str]) -> None:
    Ruling.objects.filter(item__in=items).update(circle="")


def _rows(statement: str, values: Collection[int | str]) -> list[Any]:
    """The finder asks once a document, and Django would take longer to write the query than it takes to run."""
    with connection.cursor() as cursor:
        cursor.execute(statement.replace("(...)", f"({', '.join(['%s'] * len(values)) or 'NULL'})"), list(values))
        return list(cursor.fetchall())


def _entries(where: str, values: Collection[int | str]) -> list[FingerprintRow]:
    rows = _rows(f"SELECT {_COLUMNS} FROM library_fingerprint WHERE {where}", values)
    return [
        FingerprintRow(number, stamp, item, story, bytes(fingerprint), reason and Message(**json.loads(reason)))
        for number, stamp, item, story, fingerprint, reason in rows
    ]


class _Store:
    """`shared.duplicates.storage.StoryStore` over the library's tables."""

    def entries_from(self, number: int, limit: int) -> Sequence[FingerprintRow]:
        return _entries("number >= %s ORDER BY number LIMIT %s", (number, limit))

    def entries(self, numbers: Collection[int]) -> Iterable[FingerprintRow]:
        return _entries("number IN (...)", numbers)

    def reprints(self, story: str) -> Iterable[FingerprintRow]:
        return _entries("story = %s AND reason IS NOT NULL ORDER BY number", (story,))

    def documents(self, items: Collection[str]) -> Iterable[Document]:
        rows = _rows(
            "SELECT item, revision.title, html FROM library_article article "
            "JOIN library_revision revision ON article_id = article.id WHERE shown AND item IN (...)",
            items,
        )
        return [Document(item, title, body_text(html)) for item, title, html in rows]

    def append(self, entries: Sequence[FingerprintRow], documents: Sequence[Document]) -> None:
        rows = [(*entry[:-1], json.dumps(entry.reason.to_json()) if entry.reason else None) for entry in entries]
        with connection.cursor() as cursor:
            cursor.executemany(f"INSERT INTO library_fingerprint ({_COLUMNS}) VALUES (%s, %s, %s, %s, %s, %s)", rows)

    def retire(self, numbers: Collection[int]) -> None:
        Fingerprint.objects.filter(number__in=numbers).update(item="", story="", fingerprint=b"", reason=None)

    def scheme(self) -> bytes | None:
        data = Scheme.objects.values_list("data", flat=True).first()
        return None if data is None else bytes(data)

    def restart(self, scheme: bytes) -> None:
        Fingerprint.objects.all().delete()
        Scheme.objects.all().delete()
        Scheme.objects.create(data=scheme)
