"""How a limit spreads. Everything here only closes: opening is an administrator's decision, in `curation`."""

from collections.abc import Iterable, Sequence

from django.contrib.auth.models import Group
from django.db.models import Exists, OuterRef, QuerySet

from intranet_sync.audit.trail import record
from intranet_sync.library.models import Article, Finding, Source
from intranet_sync.library.restored import is_catching_up, note_closed

UNNAMED = "(source not named · 未注明信息源)"
_ACTOR = "(portal)"
_MOST_PLACES = 200


def admit(source: Source, places: Sequence[str], declared: bool, *, is_new: bool) -> None:
    """Take in what a sender says of a source, before any of its articles can be seen."""
    gained = [place for place in dict.fromkeys(places) if place not in source.places]
    newly_declared = declared and not source.declared_limited
    if not (gained or newly_declared or is_new):
        return
    source.places, source.declared_limited = (
        [*source.places, *gained][-_MOST_PLACES:],
        declared or source.declared_limited,
    )
    source.save(update_fields=("places", "declared_limited"))
    was_limited = source.limited
    twins = _twins(source, source.places if newly_declared else gained, by_name=is_new)
    if limited := [twin for twin in twins if twin.limited]:
        binding = [*limited, source] if was_limited else limited
        close(source, set.intersection(*(set(one.groups.all()) for one in binding)), "address")
    elif newly_declared and not was_limited:
        close(source, (), "declared")
    elif is_new and is_catching_up():
        close(source, (), "restore")
        note_closed(source)
    # Beside a limited twin, an open one is open because an administrator said so.
    if source.limited and (was_limited or not limited):
        for twin in twins:
            if not twin.limited:
                close(twin, source.groups.all(), "address")
    if source.limited and not was_limited:
        close_unnamed(Article.objects.all(), source.sender)


def spread(source: Source) -> None:
    """An administrator has limited it, and so every open source at one of its addresses."""
    for twin in _twins(source, source.places, by_name=True):
        if not twin.limited:
            close(twin, source.groups.all(), "address")
            spread(twin)
    close_unnamed(Article.objects.all(), source.sender)


def close(source: Source, groups: Iterable[Group], because: str) -> None:
    chosen = set(groups)
    if source.limited and chosen == set(source.groups.all()):
        return
    source.limited = True
    source.save(update_fields=["limited"])
    source.groups.set(chosen)
    names = sorted(group.name for group in chosen)
    record("source", "limited", actor=_ACTOR, source=source.name, groups=names, because=because)


def close_unnamed(articles: QuerySet[Article], sender: str) -> None:
    """An article that names no source may be any source's. Where one is limited, it gets a closed source of its own."""
    if not Source.objects.filter(sender=sender, limited=True).exists():
        return
    unnamed = articles.filter(~Exists(Finding.objects.filter(article=OuterRef("id"))), copies__sender=sender)
    if numbers := list(unnamed.values_list("id", flat=True)):
        defaults = {"name": UNNAMED, "state": "removed"}
        source, is_new = Source.objects.get_or_create(sender=sender, identifier="", defaults=defaults)
        if is_new:
            close(source, (), "unnamed")
        Finding.objects.bulk_create(Finding(article_id=number, sender=sender, source=source) for number in numbers)


def _twins(source: Source, places: Sequence[str], *, by_name: bool) -> list[Source]:
    """Release 1.0 sends no places, and then the name must do."""
    rows = Source.objects.exclude(id=source.id).values_list("id", "places", "sender", "name")
    return [
        Source.objects.get(id=number)
        for number, theirs, *name in list(rows)
        if not set(places).isdisjoint(theirs)
        or (by_name and not (theirs and source.places) and name == [source.sender, source.name])
    ]
