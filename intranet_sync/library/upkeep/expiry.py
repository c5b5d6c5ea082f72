"""Frees space by removing the articles held longest. An old stick cannot bring them back.

A row of any model that sets `holds_article = True` spares the article that it names, by a foreign key called
`article` or else by a field called `item`. Set to a `Q`, it says which rows do. If the model also sets
`marks_story`, the row spares that article's whole story.
"""

import hashlib
from dataclasses import dataclass
from datetime import timedelta

from django.apps import apps
from django.db.models import BooleanField, Exists, ExpressionWrapper, OuterRef, Q, Subquery, Sum
from django.utils import timezone

from intranet_sync.audit.trail import record
from intranet_sync.database import IMPORT_LOCK
from intranet_sync.library.clock import require_clock_for_ages
from intranet_sync.library.index import indexing
from intranet_sync.library.index.stories import open_finder
from intranet_sync.library.intake.staging import drop_staged
from intranet_sync.library.models import Article, Revision, Ruling
from intranet_sync.library.transactions import in_steps, writing
from intranet_sync.library.unused_blobs import sweep
from intranet_sync.library.upkeep.catching_up import heal_times
from intranet_sync.library.waiting_writes import make_waiting
from shared.duplicates.finder import StoryFinder
from shared.errors import InputError
from shared.home import Home
from shared.messages import Message
from shared.progress import Progress, unwatched

_LONGEST_DAYS = 365_000


@dataclass(frozen=True)
class Expired:
    articles: int
    freed_bytes: int
    """Of bodies, pictures and attachments. A file that several articles share counts for each."""
    spared: int
    """Articles that would have gone but for a star, a briefing or a digest."""


@dataclass(frozen=True)
class Due:
    sizes: dict[int, int]
    """Of each article that would go, by its id, the earliest arrival first."""
    spared: int
    digest: str
    """Names exactly these articles and limits."""

    @property
    def outcome(self) -> Expired:
        return Expired(len(self.sizes), sum(self.sizes.values()), self.spared)


def library_bytes() -> int:
    """What a limit on size is measured against."""
    return int(Revision.objects.aggregate(total=Sum("size"))["total"] or 0)


def expire(
    home: Home,
    older_than_days: float | None = None,
    max_bytes: int | None = None,
    *,
    shown: str | None = None,
    actor: str | None = None,
    progress: Progress = unwatched,
) -> Expired:
    """Remove what arrived more than so many days ago, and then the earliest arrivals until the rest fit `max_bytes`.

    `shown` is the digest of the `due` that was agreed to. Raises InputError if anything else would go now, or without
    a positive limit, and HomeError while an import is running.
    """
    with home.lock(IMPORT_LOCK):
        now = due(older_than_days, max_bytes)
        if shown not in (None, now.digest):
            raise InputError(
                Message(
                    "What would go has changed since it was shown. Nothing was removed. Look again.",
                    "将删除的内容在显示之后有了变化。未删除任何内容。请重新查看。",
                )
            )
        sizes, spared = now.sizes, now.spared
        finder, gone = open_finder(home), []
        drop_staged(finder)
        finder.wake()
        for batch in in_steps(sizes):
            with writing():
                removed = _remove(batch, finder)
                record("expire", "removed", actor=actor, articles=len(removed), days=older_than_days, limit=max_bytes)
            gone += removed
            progress(len(gone), len(sizes))
        finder.save()
        sweep(home)
    return Expired(len(gone), sum(sizes[number] for number in gone), spared + len(sizes) - len(gone))


def due(older_than_days: float | None = None, max_bytes: int | None = None) -> Due:
    """What `expire` would remove now. Raises InputError without a positive limit, and HomeError for a wild clock."""
    limits = [limit for limit in (older_than_days, max_bytes) if limit is not None]
    if not limits or not all(limit > 0 for limit in limits):
        raise InputError(
            Message(
                "Expiry needs an age or a size greater than zero. Give one, or set it under [expiry] in settings.toml.",
                "过期清理需要一个大于零的天数或容量。请指定其一，或在 settings.toml 的 [expiry] 中设置。",
            )
        )
    if older_than_days:
        require_clock_for_ages()
    heal_times()
    cutoff = older_than_days and timezone.now() - timedelta(min(older_than_days, _LONGEST_DAYS))
    excess = library_bytes() - max_bytes if max_bytes else 0
    weights = Revision.objects.filter(article=OuterRef("id")).values("article").annotate(total=Sum("size"))
    rows = Article.objects.order_by("arrived_at", "date", "id").values_list(
        "id", "arrived_at", Subquery(weights.values("total")), ExpressionWrapper(_held(), BooleanField())
    )
    sizes, spared = {}, 0
    for number, arrived_at, size, held in rows.iterator():
        if excess <= 0 and not (cutoff and arrived_at < cutoff):
            break
        if held:
            spared += 1
        else:
            sizes[number] = int(size)
            excess -= size
    return Due(sizes, spared, hashlib.sha256(repr((older_than_days, max_bytes, sizes)).encode()).hexdigest())


def _held() -> Q:
    held = Q()
    for model in apps.get_models():
        if holding := getattr(model, "holds_article", False):
            by_key = any(field.name == "article" for field in model._meta.fields)
            named = Q(article=OuterRef("id")) if by_key else Q(item=OuterRef("item"))
            holders = Exists(model._default_manager.filter(named if holding is True else named & holding))
            if getattr(model, "marks_story", False):
                holders = Exists(Article.objects.filter(holders, story=OuterRef("story")))
            held |= Q(holders)
    return held


def _remove(articles: list[int], finder: StoryFinder) -> list[int]:
    """Holders are looked at again, since readers go on starring and picking while this runs."""
    while not make_waiting():
        pass
    free = list(Article.objects.filter(~_held(), id__in=articles).values_list("id", flat=True))
    shown = Revision.objects.filter(article__in=free, shown=True)
    Ruling.objects.bulk_create(
        [
            Ruling(item=item, expired_fetch=fetched_at, expired_body=body)
            for item, fetched_at, body in shown.values_list("article__item", "fetched_at", "original")
        ],
        update_conflicts=True,
        unique_fields=["item"],
        update_fields=["expired_fetch", "expired_body"],
    )
    indexing.remove(free, finder)
    return free
