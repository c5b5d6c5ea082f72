"""What the library puts right by itself, in short steps: an earlier release's index, and times that cannot be true."""

import time

from django.db.models import Exists, F, OuterRef, Q
from django.utils import timezone

from intranet_sync.audit.trail import record
from intranet_sync.library import clock
from intranet_sync.library.arrivals import last_arrival
from intranet_sync.library.index.indexing import analyse_ahead, load_shown, rederive
from intranet_sync.library.index.tokens import VERSION
from intranet_sync.library.index.version import index_trouble, note_current_index
from intranet_sync.library.models import Article, Copy
from intranet_sync.library.transactions import in_steps, mark, set_mark, writing
from shared.clocks import EARLIEST, SLACK

_ARTICLES_A_STEP = 50
_REBUILT_FROM, _TIMES_CHECKED = "index rebuilt from", "times checked"


def upgrade_index(*, seconds: float) -> bool:
    """Work for about this long, and say whether the index is whole. Any process may go on where another stopped.

    Each entry is replaced where it stands, newest first, so search and imports go on meanwhile.
    """
    ends_at = time.monotonic() + seconds
    while index_trouble():
        ahead = analyse_ahead(_next_to_renew())
        with writing():
            if batch := _next_to_renew():
                rederive(load_shown(batch, ahead))
                set_mark(_REBUILT_FROM, f"{VERSION} {batch[-1]}")
            if len(batch) < _ARTICLES_A_STEP and index_trouble():
                note_current_index()
                set_mark(_REBUILT_FROM, "")
        if time.monotonic() >= ends_at:
            break
    return not index_trouble()


def _next_to_renew() -> list[int]:
    version, _, lowest = mark(_REBUILT_FROM).partition(" ")
    rest = Article.objects.filter(id__lt=int(lowest)) if version == str(VERSION) else Article.objects.all()
    return list(rest.order_by("-id").values_list("id", flat=True)[:_ARTICLES_A_STEP])


def heal_times(*, everything: bool = False) -> None:
    """Take an arrival in the future, or before its article was first seen, to be now. So expiry is never early."""
    now, newest = timezone.now(), last_arrival()
    if now < EARLIEST:
        return
    checked, is_behind = 0 if everything else int(mark(_TIMES_CHECKED) or 0), clock.is_behind()
    copies = Copy.objects.filter(article=OuterRef("id"), first_seen__gt=OuterRef("arrived_at") + SLACK)
    early = Q(arrived_at__lt=EARLIEST) | Q(Exists(copies.filter(first_seen__lte=now + SLACK)))
    # A later sender may have first seen it later.
    in_time = Copy.objects.filter(article=OuterRef("id"), first_seen__lte=OuterRef("arrived_at") + SLACK)
    early &= ~Q(Exists(in_time.filter(first_seen__gte=EARLIEST)))
    wrong = list(Article.objects.filter(early, arrival__gt=checked).values_list("id", flat=True))
    misdated = []
    if not is_behind:
        wrong += Article.objects.filter(arrived_at__gt=now + SLACK).values_list("id", flat=True)
        misdated = list(Article.objects.filter(date__gt=now + SLACK).values_list("id", flat=True))
    moved = set(wrong)
    for batch in in_steps(sorted({*moved, *misdated})):
        ahead = analyse_ahead(batch)
        with writing():
            arrivals = list(moved.intersection(batch))
            untrue = Q(imported_at__gt=now + SLACK) | Q(imported_at__lt=F("first_seen")) | Q(imported_at__lt=EARLIEST)
            Copy.objects.filter(untrue, article__in=arrivals).update(imported_at=now)
            Article.objects.filter(id__in=arrivals).update(arrived_at=now)
            rederive(load_shown(batch, ahead))
            record("clock", "times corrected", articles=len(batch))
    if not is_behind and checked != newest:
        set_mark(_TIMES_CHECKED, str(newest))
