"""The briefing that a reader is putting together."""

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Exists, OuterRef

from intranet_sync.library.models import Article
from intranet_sync.library.visibility import Viewer
from intranet_sync.people.models import Pick
from shared.errors import InputError
from shared.messages import Message

_MOST_PICKS = 100


def picks_of(user: User) -> list[Pick]:
    """In order, without those that have since been hidden or limited."""
    visible = Exists(Viewer.of(user).articles().filter(id=OuterRef("article")))
    return list(Pick.objects.filter(visible, user=user).select_related("article"))


@transaction.atomic
def set_picked(user: User, article: Article, picked: bool) -> None:
    if not picked:
        Pick.objects.filter(user=user, article=article).delete()
        return
    picks = picks_of(user)
    if len(picks) >= _MOST_PICKS:
        raise InputError(
            Message(
                f"A briefing holds up to {_MOST_PICKS} stories. Remove one first.",
                f"一份简报最多 {_MOST_PICKS} 篇报道。请先移除一篇。",
            )
        )
    Pick.objects.get_or_create(
        user=user, article=article, defaults={"position": picks[-1].position + 1 if picks else 1}
    )


def move(user: User, number: int, places: int) -> None:
    picks = picks_of(user)
    for place, pick in enumerate(picks):
        if pick.id == number:
            picks.insert(max(place + places, 0), picks.pop(place))
            break
    for position, pick in enumerate(picks, 1):
        pick.position = position
    Pick.objects.bulk_update(picks, ["position"])
