"""One reader's marks on the library: what is read, starred and tagged, saved searches, and the last visit."""

import itertools
import re
from collections.abc import Sequence
from dataclasses import dataclass

from django.contrib.auth.models import AnonymousUser, User
from django.db import transaction
from django.db.models import Count, Exists, OuterRef, Q

from intranet_sync.library.models import Article, Star
from intranet_sync.library.reading.cards import Card
from intranet_sync.library.visibility import Viewer
from intranet_sync.people.deferred_writes import write_when_free
from intranet_sync.people.models import Account, Pick, ReadMark, SavedSearch, Tag
from shared.errors import InputError
from shared.messages import Message

_MOST_SEARCHES = 200
_MOST_TAGS = 20
_LONGEST_TAG = 40
_BETWEEN_TAGS = re.compile(r"[,，;；、\n]")


@dataclass(frozen=True)
class Marks:
    read: bool = False
    starred: bool = False
    picked: bool = False
    tags: tuple[str, ...] = ()


def marks_on(user: User | AnonymousUser, articles: Sequence[Article]) -> list[Marks]:
    """Whoever has read one copy of a story has read the story."""
    if not isinstance(user, User) or not articles:
        return [Marks()] * len(articles)
    ids = [article.id for article in articles]
    copies = Article.objects.filter(story__in={article.story for article in articles})
    read = set(
        copies.filter(Exists(ReadMark.objects.filter(user=user, article=OuterRef("id")))).values_list(
            "story", flat=True
        )
    )
    stars = set(Star.objects.filter(user=user, article__in=ids).values_list("article", flat=True))
    picks = set(Pick.objects.filter(user=user).values_list("article", flat=True))
    tags = list(Tag.objects.filter(user=user, article__in=ids).order_by("name").values_list("article", "name"))
    return [
        Marks(
            read=article.story in read,
            starred=article.id in stars,
            picked=article.id in picks,
            tags=tuple(name for number, name in tags if number == article.id),
        )
        for article in articles
    ]


def entries(user: User | AnonymousUser, cards: Sequence[Card]) -> list[tuple[Card, Marks]]:
    """What portal/parts/cards.html shows."""
    return list(zip(cards, marks_on(user, [card.article for card in cards]), strict=True))


def unread(user: User) -> Q:
    return ~Q(story__in=ReadMark.objects.filter(user=user).values("article__story"))


def starred(user: User) -> Q:
    return Q(id__in=Star.objects.filter(user=user).values("article"))


def tagged(user: User, name: str) -> Q:
    return Q(id__in=Tag.objects.filter(user=user, name=name).values("article"))


def set_read(user: User, article: Article, read: bool) -> None:
    def write() -> None:
        if read:
            ReadMark.objects.bulk_create([ReadMark(user=user, article=article)], ignore_conflicts=True)
        else:
            ReadMark.objects.filter(user=user, article__story=article.story).delete()

    write_when_free(("read", user.pk, article.story), write)


def set_starred(user: User, article: Article, wanted: bool) -> None:
    """Never put off, as a read mark may be: a star is what saves an article from expiry."""
    if wanted:
        Star.objects.get_or_create(user=user, article=article)
    else:
        Star.objects.filter(user=user, article=article).delete()


@transaction.atomic
def set_tags(user: User, article: Article, typed: str, shown: str | None = None) -> None:
    """`shown` is what the box held before the typing. Tags that were added or removed elsewhere since then stay so."""
    tags, names = Tag.objects.filter(user=user, article=article), _tag_names(typed)
    if shown is not None:
        saved, before = set(tags.values_list("name", flat=True)), _tag_names(shown)
        names = (names - (before - saved)) | (saved - before)
    if long := [name for name in sorted(names) if len(name) > _LONGEST_TAG]:
        raise InputError(
            Message(
                f"“{long[0][:20]}…” is longer than {_LONGEST_TAG} characters. Shorten it, or put commas between tags.",
                f"“{long[0][:20]}…”超过了 {_LONGEST_TAG} 个字符。请缩短，或用逗号分隔各个标签。",
            )
        )
    if len(names) > _MOST_TAGS:
        raise InputError(
            Message(
                f"An article takes up to {_MOST_TAGS} tags, and this would have {len(names)}. Remove some.",
                f"每篇文章最多 {_MOST_TAGS} 个标签，现有 {len(names)} 个。请删去一些。",
            )
        )
    tags.delete()
    Tag.objects.bulk_create([Tag(user=user, article=article, name=name) for name in names], ignore_conflicts=True)


def _tag_names(typed: str) -> set[str]:
    return set(filter(None, (" ".join(name.split()) for name in _BETWEEN_TAGS.split(typed))))


def tag_counts(user: User, viewer: Viewer) -> list[tuple[str, int]]:
    tags = Tag.objects.filter(Exists(viewer.articles().filter(id=OuterRef("article"))), user=user)
    return list(tags.values_list("name").annotate(Count("id")).order_by("name"))


@transaction.atomic
def save_search(user: User, name: str, parameters: str) -> str:
    """Returns its name, numbered if another search has it. `parameters` is the search page's query string.

    Raises InputError.
    """
    if not name:
        raise InputError(Message("Give the search a name.", "请为此搜索命名。"))
    taken = dict(SavedSearch.objects.filter(user=user).values_list("name", "parameters"))
    choices = itertools.chain([name], (f"{name} ({number})" for number in itertools.count(2)))
    free = next(choice for choice in choices if taken.get(choice, parameters) == parameters)
    if free not in taken and len(taken) >= _MOST_SEARCHES:
        raise InputError(
            Message(
                f"You have {_MOST_SEARCHES} saved searches. Delete one first.",
                f"您已保存 {_MOST_SEARCHES} 个搜索。请先删除一个。",
            )
        )
    SavedSearch.objects.get_or_create(user=user, name=free, defaults={"parameters": parameters})
    return free


def forget(user: User, *, search: int = 0, tag: str = "") -> None:
    """Delete a saved search, or take a tag off every article."""
    SavedSearch.objects.filter(user=user, id=search).delete()
    Tag.objects.filter(user=user, name=tag).delete()


def set_visit(user: User, visit: str) -> None:
    write_when_free(("visit", user.pk), lambda: Account.objects.filter(user=user).update(visit=visit))
