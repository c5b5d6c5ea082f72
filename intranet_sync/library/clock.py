"""Whether this machine's clock can be believed. The only other witness is the time on the latest bundle."""

from datetime import datetime

from django.utils import timezone

from intranet_sync.library.models import Copy
from intranet_sync.library.transactions import mark, set_mark
from shared.clocks import EARLIEST, LEAP, SLACK
from shared.errors import HomeError
from shared.messages import Message

_MARK = "outside time"


def note_outside_time(sent_at: datetime) -> None:
    set_mark(_MARK, sent_at.isoformat())


def is_behind() -> bool:
    """Or else the agent's clock was ahead, which its next bundle settles."""
    return timezone.now() + SLACK < max(_outside_time() or EARLIEST, EARLIEST)


def require_clock_for_ages() -> None:
    """Before anything is deleted for its age. Raises HomeError."""
    now, outside = timezone.now(), _outside_time()
    if outside and now - outside > LEAP:
        raise HomeError(
            Message(
                f"This machine's clock says {now:%Y-%m-%d}, but the latest stick was written on {outside:%Y-%m-%d}. "
                "Nothing was removed. Set the clocks right, or import a new stick, and try again.",
                f"本机时钟为 {now:%Y-%m-%d}，而最近一次摆渡包写于 {outside:%Y-%m-%d}。未删除任何内容。"
                "请校准两端的时钟或导入新的 U 盘，然后重试。",
            )
        )


def date_of(copy: Copy, fetched_at: datetime, arrived_at: datetime) -> datetime:
    """When it was published; failing that, first seen. A date in the future would hold the top of every listing."""
    latest = timezone.now() + SLACK
    claims = [at for at in (copy.published, copy.first_seen if copy.first_seen >= EARLIEST else None) if at]
    if claims and claims[0] > latest and is_behind():
        latest = fetched_at + SLACK
    return next((at for at in claims if at <= latest), arrived_at)


def believed_fetch(fetched_at: datetime, imported_at: datetime) -> datetime:
    """Nothing was fetched after it arrived."""
    return min(fetched_at, imported_at + SLACK) if imported_at >= EARLIEST else fetched_at


def _outside_time() -> datetime | None:
    return datetime.fromisoformat(noted) if (noted := mark(_MARK)) else None
