"""The briefing that a reader is putting together."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet

from intranet_sync.library.models import Article, Uncorrected
from intranet_sync.library.visibility import Viewer
from intranet_sync.people.models import Briefing, DroppedPick, Pick
from intranet_sync.people.personal import marks_of_stories
from shared.errors import InputError
from shared.messages import Message

_MOST_PICKS = 100
_RETURNING = ("id", "position", "remark")


def picks_of(user: User) -> list[Pick]:
    """In order, and one a story. If its copy was hidden or limited, a pick has another, or is left out."""
    picks = [first for first, *_ in _by_story(user)]
    copies = Viewer.of(user).articles().filter(story__in=[pick.article.story for pick in picks])
    visible: dict[int, list[int]] = {}
    for story, article in copies.order_by("id").values_list("story", "id"):
        visible.setdefault(story, []).append(article)
    picks = [pick for pick in picks if pick.article.story in visible]
    for pick in picks:
        if pick.article_id not in visible[pick.article.story]:
            pick.article = copies.get(id=visible[pick.article.story][0])
    return picks


def _by_story(user: User) -> list[list[Pick]]:
    """Two picks may have become one story. The first then has both remarks, but is not yet saved so."""
    stories: dict[int, list[Pick]] = {}
    for pick in Pick.objects.filter(user=user).select_related("article"):
        stories.setdefault(pick.article.story, []).append(pick)
    for picks in stories.values():
        picks[0].remark = _joined(*(pick.remark for pick in picks))
    return list(stories.values())


def _joined(*remarks: str) -> str:
    return "\n".join(dict.fromkeys(filter(None, remarks)))


def _fold(user: User) -> None:
    for first, *others in _by_story(user):
        if others:
            first.save(update_fields=["remark"])
            _drop(Pick.objects.filter(id__in=[other.id for other in others]))


@transaction.atomic
def set_picked(user: User, article: Article, picked: bool) -> None:
    _fold(user)
    own = marks_of_stories(Pick, user, [article.story])
    if not picked:
        _drop(own)
        return
    if own.exists():
        return
    # A correction may have parted it from the reprint that was picked. It takes that one's place and remark.
    lacking = Uncorrected.objects.filter(amendment__article__story=article.story).values("article")
    if outdated := Pick.objects.filter(user=user, article__in=lacking).first():
        outdated.article = article
        outdated.save(update_fields=["article"])
        return
    picks = picks_of(user)
    if len(picks) >= _MOST_PICKS:
        raise InputError(
            Message(
                f"A briefing holds up to {_MOST_PICKS} stories. Remove one first.",
                f"一份简报最多 {_MOST_PICKS} 篇报道。请先移除一篇。",
            )
        )
    dropped = marks_of_stories(DroppedPick, user, [article.story]).order_by("position", "id")
    last = {"position": picks[-1].position + 1 if picks else 1}
    Pick.objects.get_or_create(user=user, article=article, defaults=dropped.values(*_RETURNING).first() or last)
    dropped.delete()


def _drop(picks: QuerySet[Pick]) -> None:
    rows = picks.values("user_id", "article_id", *_RETURNING)
    DroppedPick.objects.bulk_create([DroppedPick(**row) for row in rows], ignore_conflicts=True)
    picks.delete()


def remarks_of(user: User) -> dict[int, str]:
    """By the id of a pick, the dropped ones too."""
    dropped = dict(DroppedPick.objects.filter(user=user).values_list("id", "remark"))
    return dropped | {pick.id: pick.remark for picks in _by_story(user) for pick in picks}


@dataclass(frozen=True)
class Typed:
    title: str = ""
    introduction: str = ""
    full_text: bool = True
    remarks: Mapping[int, str] = field(default_factory=dict)
    """By the id of a pick."""


def briefing_of(user: User) -> Briefing:
    return Briefing.objects.filter(user=user).first() or Briefing()


@transaction.atomic
def edit(user: User, typed: Typed, action: str = "", pick: int = 0) -> Briefing:
    """Save what was typed. Then move a pick "up" or "down", "remove" it, or "clear" the whole briefing."""
    picks, dropped = Pick.objects.filter(user=user), DroppedPick.objects.filter(user=user)
    _fold(user)
    for number, remark in typed.remarks.items():
        picks.filter(id=number).update(remark=remark)
    for old in dropped.filter(id__in=typed.remarks).select_related("article"):
        if (remark := typed.remarks[old.id]) != old.remark:
            dropped.filter(id=old.id).update(remark=remark)
            # The page was opened before this pick became one with another.
            for heir in marks_of_stories(Pick, user, [old.article.story]):
                picks.filter(id=heir.id).update(remark=_joined(heir.remark, remark))
    heading = {"title": typed.title, "introduction": typed.introduction, "full_text": typed.full_text}
    briefing, _ = Briefing.objects.update_or_create(user=user, defaults=heading)
    if action in ("up", "down"):
        _move(user, pick, -1 if action == "up" else 1)
    elif action == "remove":
        _drop(picks.filter(id=pick))
    elif action == "clear":
        picks.delete()
        dropped.delete()
        briefing.delete()
    return briefing


def _move(user: User, number: int, places: int) -> None:
    picks = picks_of(user)
    for place, pick in enumerate(picks):
        if pick.id == number:
            picks.insert(max(place + places, 0), picks.pop(place))
            break
    for position, pick in enumerate(picks, 1):
        pick.position = position
    Pick.objects.bulk_update(picks, ["position"])
