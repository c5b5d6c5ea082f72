"""The ways to narrow a list, and the ways in which it has been narrowed."""

from collections.abc import Iterable
from dataclasses import dataclass

from django.contrib.auth.models import AnonymousUser, User

from intranet_sync.library.models import KIND_LABELS
from intranet_sync.library.reading.statistics import category_counts, issuer_counts, source_counts
from intranet_sync.people.personal import tag_counts
from intranet_sync.web.forms import whole_number
from intranet_sync.web.list_query import ListQuery
from shared.messages import Message
from shared.web.responses import said

_SHOWN_CHOICES = 8
_MOST_CHOICES = 300


@dataclass(frozen=True)
class Choice:
    label: str
    link: str
    """Turns the choice on, or off if it is chosen."""
    chosen: bool = True
    count: int | None = None


@dataclass(frozen=True)
class Facet:
    heading: Message
    choices: list[Choice]
    more: list[Choice]


def facets_of(asked: ListQuery, user: User | AnonymousUser) -> list[Facet]:
    # The counts are of the whole library, and would mislead beside a narrowed list.
    whole = not asked.parameters.keys() - {"order"}

    def facet(heading: Message, name: str, options: Iterable[tuple[object, str, int | None]]) -> Facet:
        chosen = asked.parameters.getlist(name)
        choices = [
            Choice(label, asked.toggled(name, str(value)), str(value) in chosen, count if whole else None)
            for place, (value, label, count) in enumerate(options)
            if place < _MOST_CHOICES or str(value) in chosen
        ]
        more = [choice for choice in choices[_SHOWN_CHOICES:] if not choice.chosen]
        return Facet(heading, choices[:_SHOWN_CHOICES] + [one for one in choices[_SHOWN_CHOICES:] if one.chosen], more)

    viewer, sources = asked.viewer, source_counts(asked.viewer)
    facets = [
        facet(Message("Category", "分类"), "category", ((name, name, n) for name, n in category_counts(sources))),
        facet(Message("Source", "信息源"), "source", ((one.id, one.name, n) for one, n in sources)),
        facet(Message("Issuer", "发文机关"), "issuer", ((name, name, n) for name, n in issuer_counts(viewer))),
        facet(Message("Type", "类型"), "type", ((kind, said(label), None) for kind, label in KIND_LABELS.items())),
    ]
    if isinstance(user, User):
        states = {"unread": Message("Unread", "未读"), "starred": Message("Starred", "已收藏")}
        facets.insert(
            0, facet(Message("Only", "只看"), "show", ((key, said(one), None) for key, one in states.items()))
        )
        facets.append(facet(Message("Tag", "标签"), "tag", ((name, name, n) for name, n in tag_counts(user, viewer))))
    return [facet for facet in facets if facet.choices]


def narrowings(asked: ListQuery, facets: list[Facet]) -> list[Choice]:
    """Each with the link that undoes it."""
    chosen = [Choice(asked.subscription.name, asked.changed({"subscription": []}))] if asked.subscription else []
    chosen += [choice for facet in facets for choice in facet.choices if choice.chosen]
    # A filter holds even when no facet offers it any more, as with a deleted tag.
    shown = {choice.link for choice in chosen}
    for name in ("category", "source", "issuer", "number", "tag"):
        for value in asked.parameters.getlist(name):
            if (link := asked.toggled(name, value)) not in shown:
                chosen.append(Choice(_source_name(asked, value) if name == "source" else value, link))
    if asked.first_day or asked.last_day:
        days = dict.fromkeys(str(day or "…") for day in (asked.first_day, asked.last_day))
        chosen.append(Choice(" ~ ".join(days), asked.changed({"from": [], "to": []})))
    return chosen


def _source_name(asked: ListQuery, number: str) -> str:
    source = asked.viewer.sources().filter(id=whole_number(number) or 0).first()
    return source.name if source else said(Message("An unknown source", "未知的信息源"))
