"""One reader's marks on the library: what is read, starred and tagged, and saved searches."""

import itertools
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

from django.contrib.auth.models import AnonymousUser, User
from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet

from intranet_sync.library.models import Article, Star, Uncorrected
from intranet_sync.library.reading.amendments import Told, copies_concerned, lacked_by, of_stories, visible_amendments
from intranet_sync.library.reading.cards import Card
from intranet_sync.library.statements import given, statement
from intranet_sync.library.visibility import Viewer
from intranet_sync.library.waiting_writes import may_wait
from intranet_sync.people.deferred_writes import write_when_free
from intranet_sync.people.models import DroppedPick, Pick, ReadMark, SavedSearch, Tag
from shared.errors import InputError
from shared.messages import Message

_MOST_SEARCHES = 200
_MOST_TAGS = 20
_LONGEST_TAG = 40
_BETWEEN_TAGS = re.compile(r"[,，;；、\n]")


_Mark = TypeVar("_Mark", ReadMark, Star, Pick, DroppedPick, Tag)


@dataclass(frozen=True)
class Marks:
    """How a story stands with one reader."""

    read: bool = False
    starred: bool = False
    picked: bool = False
    tags: tuple[str, ...] = ()
    amendments: tuple[Told, ...] = ()
    """The story's, the latest first."""
    unheard: tuple[Told, ...] = ()
    """Those of them that are news to the reader."""
    lacked: tuple[Told, ...] = ()
    """Those of other copies that this one lacks."""

    @property
    def through(self) -> int:
        """What a page that shows all this lets the reader know of."""
        return max((one.arrival for one in (*self.amendments, *self.lacked)), default=0)


def marks_of_stories(model: type[_Mark], user: User, stories: Collection[int]) -> QuerySet[_Mark]:
    return model.objects.filter(user=user, article__in=Article.objects.filter(story__in=stories).values("id"))


def marks_on(user: User | AnonymousUser, articles: Sequence[Article]) -> list[Marks]:
    """A mark on any copy is on the story. A story is unread again once it is amended, or lacks an amendment."""
    if not articles:
        return []
    viewer, stories = Viewer.of(user), {article.story for article in articles}
    amended, lacked = of_stories(viewer, stories), lacked_by(viewer, [article.id for article in articles])
    read: dict[int, int] = {}
    stars: set[int] = set()
    picks: set[int] = set()
    tags: dict[int, set[str]] = defaultdict(set)
    if isinstance(user, User):
        read = read_through(user, stories)
        stars, picks = (
            {story for (story,) in statement(_on_stories, one, user.pk).rows(stories)} for one in (Star, Pick)
        )
        for story, name in statement(_on_stories, Tag, user.pk, "name").rows(stories):
            tags[story].add(name)

    def marks(article: Article) -> Marks:
        story = article.story
        later = tuple(one for one in amended.get(story, ()) if one.arrival > read.get(story, 0))
        return Marks(
            read=story in read and all(one.arrival <= read[story] for one in (*later, *lacked.get(article.id, ()))),
            starred=story in stars,
            picked=story in picks,
            tags=tuple(sorted(tags.get(story, ()))),
            amendments=tuple(amended.get(story, ())),
            unheard=later if any(story in marked for marked in (read, stars, picks, tags)) else (),
            lacked=tuple(lacked.get(article.id, ())),
        )

    return list(map(marks, articles))


def read_through(user: User, stories: Collection[int]) -> dict[int, int]:
    """For each of the stories that the reader has read, the last amendment that they knew of."""
    return dict(sorted(statement(_on_stories, ReadMark, user.pk, "through").rows(stories)))


def _on_stories(model: type[_Mark], user: int, *columns: str) -> QuerySet[_Mark, Any]:
    copies = Article.objects.filter(story__in=given()).values("id")
    return model.objects.filter(user=user, article__in=copies).values_list("article__story", *columns)


def entries(user: User | AnonymousUser, cards: Sequence[Card]) -> list[tuple[Card, Marks]]:
    """What portal/parts/cards.html shows."""
    return list(zip(cards, marks_on(user, [card.article for card in cards]), strict=True))


def unread(user: User, viewer: Viewer, kept: Collection[int] = ()) -> Q:
    """This and the next two also let the `kept` articles pass, whatever has been marked since they were listed."""
    # Each step names one row or story, so that the database never walks all of a reader's marks. The three tests
    # stand side by side because SQLite's parser takes few levels, and a limited reader's visibility uses some.
    marked = Exists(ReadMark.objects.filter(user=user, article=OuterRef("id")))
    copies = Article.objects.filter(story=OuterRef(OuterRef(OuterRef("story")))).values("id")
    heard = ReadMark.objects.filter(user=user, article__in=copies, through__gte=OuterRef("arrival"))
    unheard = visible_amendments(viewer).filter(~Exists(heard))
    amended = Article.objects.filter(story=OuterRef(OuterRef("story"))).values("id")
    lacked = Uncorrected.objects.filter(article=OuterRef(OuterRef("id"))).values("amendment")
    return (
        ~Q(Exists(Article.objects.filter(marked, story=OuterRef("story"))))
        | Q(Exists(unheard.filter(article__in=amended)))
        | Q(Exists(unheard.filter(id__in=lacked)))
        | Q(id__in=kept)
    )


def starred(user: User, viewer: Viewer, kept: Collection[int] = ()) -> Q:
    return _in_stories_of(Star.objects.filter(user=user), viewer, kept)


def tagged(user: User, name: str, viewer: Viewer, kept: Collection[int] = ()) -> Q:
    return _in_stories_of(Tag.objects.filter(user=user, name=name), viewer, kept)


def _in_stories_of(marks: QuerySet[Star] | QuerySet[Tag], viewer: Viewer, kept: Collection[int]) -> Q:
    stories = marks.values("article__story")
    return Q(story__in=stories.union(viewer.articles().filter(id__in=kept).values("story")) if kept else stories)


def followed(user: User, amendments: Collection[int], *, or_read: bool) -> set[int]:
    """Of the amendments with these arrivals, those to a story that the reader has marked, or to its corrected copy."""
    copies = copies_concerned(amendments)
    stories, models = {story for *_, story in copies}, (Star, Pick, Tag, ReadMark) if or_read else (Star, Pick, Tag)
    marked = {story for model in models for (story,) in statement(_on_stories, model, user.pk).rows(stories)}
    return {arrival for arrival, _, story in copies if story in marked}


def starred_stories(user: User) -> set[int]:
    """With the corrected copies that were parted from them."""
    stories = Star.objects.filter(user=user).values_list("article__story", flat=True)
    lacking = Uncorrected.objects.filter(article__in=Article.objects.filter(story__in=stories).values("id"))
    return {*stories, *lacking.values_list("amendment__article__story", flat=True)}


def set_read(user: User, article: Article, read: bool, through: int = 0) -> None:
    """`through` is that of the `Marks` that the reader was shown. A later amendment leaves the story unread."""
    write_when_free(_set_read, user, article, read, through)


@may_wait
def _set_read(user: User, article: Article, read: bool, through: int) -> None:
    if read:
        ReadMark.objects.bulk_create([ReadMark(user=user, article=article, through=through)], ignore_conflicts=True)
        if through:
            ReadMark.objects.filter(user=user, article=article, through__lt=through).update(through=through)
    else:
        marks_of_stories(ReadMark, user, [article.story]).delete()


def set_starred(user: User, article: Article, wanted: bool) -> None:
    """One that has to wait still saves its story, since expiry makes the waiting writes first."""
    write_when_free(_set_starred, user, article, wanted, asked_for=True)


@may_wait
def _set_starred(user: User, article: Article, wanted: bool) -> None:
    if wanted:
        Star.objects.get_or_create(user=user, article=article)
    else:
        marks_of_stories(Star, user, [article.story]).delete()


@transaction.atomic
def set_tags(user: User, article: Article, typed: str, shown: str | None = None) -> None:
    """`shown` is what the box held before the typing. Tags that were added or removed elsewhere since then stay so."""
    tags, names = marks_of_stories(Tag, user, [article.story]), _tag_names(typed)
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
                f"A story takes up to {_MOST_TAGS} tags, and this would have {len(names)}. Remove some.",
                f"每篇报道最多 {_MOST_TAGS} 个标签，现有 {len(names)} 个。请删去一些。",
            )
        )
    tags.exclude(name__in=names).delete()
    Tag.objects.bulk_create([Tag(user=user, article=article, name=name) for name in names], ignore_conflicts=True)


def _tag_names(typed: str) -> set[str]:
    return set(filter(None, (" ".join(name.split()) for name in _BETWEEN_TAGS.split(typed))))


def tag_counts(user: User, viewer: Viewer) -> list[tuple[str, int]]:
    """In stories."""
    return sorted(Counter(name for name, _ in set(statement(_seen_tags, user.pk, viewer).rows())).items())


def _seen_tags(user: int, viewer: Viewer) -> QuerySet[Tag, tuple[str, int]]:
    tags = Tag.objects.filter(Exists(viewer.articles().filter(story=OuterRef("article__story"))), user=user)
    return tags.values_list("name", "article__story")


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
    """Delete a saved search, or take a tag off every story."""
    SavedSearch.objects.filter(user=user, id=search).delete()
    Tag.objects.filter(user=user, name=tag).delete()
