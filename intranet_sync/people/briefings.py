"""The briefing that a reader is putting together."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet

from intranet_sync.library.models import Article
from intranet_sync.library.visibility import Viewer
from intranet_sync.people.models import Briefing, DroppedPick, Pick
from shared.errors import InputError
from shared.messages import Message

_MOST_PICKS = 100
_RETURNING = ("id", "position", "remark")


def picks_of(user: User) -> list[Pick]:
    """In order, without those that have since been hidden or limited."""
    visible = Exists(Viewer.of(user).articles().filter(id=OuterRef("article")))
    return list(Pick.objects.filter(visible, user=user).select_related("article"))


@transaction.atomic
def set_picked(user: User, article: Article, picked: bool) -> None:
    if not picked:
        _drop(Pick.objects.filter(user=user, article=article))
        return
    if Pick.objects.filter(user=user, article=article).exists():
        return
    picks = picks_of(user)
    if len(picks) >= _MOST_PICKS:
        raise InputError(
            Message(
                f"A briefing holds up to {_MOST_PICKS} stories. Remove one first.",
                f"一份简报最多 {_MOST_PICKS} 篇报道。请先移除一篇。",
            )
        )
    dropped = DroppedPick.objects.filter(user=user, article=article)
    last = {"position": picks[-1].position + 1 if picks else 1}
    Pick.objects.get_or_create(user=user, article=article, defaults=dropped.values(*_RETURNING).first() or last)
    dropped.delete()


def _drop(picks: QuerySet[Pick]) -> None:
    rows = picks.values("user_id", "article_id", *_RETURNING)
    DroppedPick.objects.bulk_create([DroppedPick(**row) for row in rows], ignore_conflicts=True)
    picks.delete()


def remarks_of(user: User) -> dict[int, str]:
    """By the id of a pick, the dropped ones too."""
    return {
        number: remark
        for model in (Pick, DroppedPick)
        for number, remark in model.objects.filter(user=user).values_list("id", "remark")
    }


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
    for number, remark in typed.remarks.items():
        if not picks.filter(id=number).update(remark=remark):
            dropped.filter(id=number).update(remark=remark)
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
