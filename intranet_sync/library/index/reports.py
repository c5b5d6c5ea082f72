"""Keeps each article's profile for `events`, which places it once the import has let go of the library."""

import hashlib
from collections.abc import Mapping

from intranet_sync.library.models import Article, EventRuling, Report


def event_label(name: str) -> int:
    return int.from_bytes(hashlib.blake2b(name.encode(), digest_size=8, person=b"event").digest()) >> 1


def store_reports(profiles: Mapping[Article, bytes | None]) -> None:
    """Inside `writing()`. A notice has no profile, and so is never in an event."""
    Report.objects.filter(article__in=[article for article, profile in profiles.items() if not profile]).delete()
    packed = {article: profile for article, profile in profiles.items() if profile}
    held = dict(Report.objects.filter(article__in=list(packed)).values_list("article", "profile"))
    ruled = dict(EventRuling.objects.filter(item__in=[one.item for one in packed]).values_list("item", "event"))
    rows = [
        Report(
            article_id=article.id,
            profile=profile,
            event=ruled.get(article.item) or event_label(article.item),
            placed=article.item in ruled,
            waiting=article.item not in ruled,
        )
        for article, profile in packed.items()
        if bytes(held.get(article.id, b"")) != profile
    ]
    Report.objects.bulk_create(
        rows, update_conflicts=True, unique_fields=["article"], update_fields=["profile", "waiting"]
    )
