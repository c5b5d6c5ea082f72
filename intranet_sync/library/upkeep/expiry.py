"""Frees space by removing the articles held longest. An old stick cannot bring them back."""

from dataclasses import dataclass
from datetime import timedelta

from django.db.models import Exists, OuterRef, Subquery, Sum
from django.utils import timezone

from intranet_sync.audit.trail import record
from intranet_sync.database import IMPORT_LOCK
from intranet_sync.library.index import indexing
from intranet_sync.library.index.stories import open_finder
from intranet_sync.library.models import Article, Revision, Ruling, Star
from intranet_sync.library.transactions import in_batches, writing
from intranet_sync.library.unused_blobs import sweep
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
    """Starred articles that would otherwise have gone."""


def expire(
    home: Home,
    older_than_days: float | None = None,
    max_bytes: int | None = None,
    *,
    dry_run: bool = False,
    actor: str | None = None,
    progress: Progress = unwatched,
) -> Expired:
    """Remove what arrived more than so many days ago, and then the earliest arrivals until the rest fit `max_bytes`.

    Raises InputError without a positive limit, and HomeError while an import is running.
    """
    limits = [limit for limit in (older_than_days, max_bytes) if limit is not None]
    if not limits or not all(limit > 0 for limit in limits):
        raise InputError(
            Message(
                "Expiry needs an age or a size greater than zero. Give one, or set it under [expiry] in settings.toml.",
                "过期清理需要一个大于零的天数或容量。请指定其一，或在 settings.toml 的 [expiry] 中设置。",
            )
        )
    if dry_run:
        sizes, spared = _due(older_than_days, max_bytes)
        return Expired(len(sizes), sum(sizes.values()), spared)
    with home.lock(IMPORT_LOCK):
        sizes, spared = _due(older_than_days, max_bytes)
        finder, gone = open_finder(home), []
        for batch in in_batches(sizes):
            with writing():
                removed = _remove(batch, finder)
                record("expire", "removed", actor=actor, articles=len(removed), days=older_than_days, limit=max_bytes)
            gone += removed
            progress(len(gone), len(sizes))
        finder.save()
        sweep(home)
    return Expired(len(gone), sum(sizes[number] for number in gone), spared + len(sizes) - len(gone))


def _due(older_than_days: float | None, max_bytes: int | None) -> tuple[dict[int, int], int]:
    """The size of each article that must go, and how many are spared."""
    cutoff = older_than_days and timezone.now() - timedelta(min(older_than_days, _LONGEST_DAYS))
    excess = (Revision.objects.aggregate(total=Sum("size"))["total"] or 0) - max_bytes if max_bytes else 0
    weights = Revision.objects.filter(article=OuterRef("id")).values("article").annotate(total=Sum("size"))
    rows = Article.objects.order_by("arrived_at", "date", "id").values_list(
        "id", "arrived_at", Subquery(weights.values("total")), Exists(Star.objects.filter(article=OuterRef("id")))
    )
    sizes, spared = {}, 0
    for number, arrived_at, size, starred in rows.iterator():
        if excess <= 0 and not (cutoff and arrived_at < cutoff):
            break
        if starred:
            spared += 1
        else:
            sizes[number] = int(size)
            excess -= size
    return sizes, spared


def _remove(articles: list[int], finder: StoryFinder) -> list[int]:
    """Stars are looked at again, since readers go on starring while this runs."""
    unstarred = list(Article.objects.filter(id__in=articles, stars=None).values_list("id", flat=True))
    shown = Revision.objects.filter(article__in=unstarred, shown=True)
    Ruling.objects.bulk_create(
        [
            Ruling(item=item, expired_fetch=fetched_at, expired_body=body)
            for item, fetched_at, body in shown.values_list("article__item", "fetched_at", "original")
        ],
        update_conflicts=True,
        unique_fields=["item"],
        update_fields=["expired_fetch", "expired_body"],
    )
    indexing.remove(unstarred, finder)
    return unstarred
