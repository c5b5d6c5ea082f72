"""When something is next due: an interval such as `30m`, or a cron line."""

import re
import unicodedata
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta, tzinfo

from cronsim import CronSim, CronSimError

from shared.errors import InputError
from shared.messages import Message

_UNIT_SECONDS = {
    **dict.fromkeys(("s", "sec", "second", "seconds", "秒"), 1),
    **dict.fromkeys(("m", "min", "minute", "minutes", "分", "分钟"), 60),
    **dict.fromkeys(("h", "hour", "hours", "小时"), 3_600),
    **dict.fromkeys(("d", "day", "days", "天"), 86_400),
    **dict.fromkeys(("w", "week", "weeks", "周"), 604_800),
}
_NAMED = {"hourly": "1h", "daily": "1d", "weekly": "1w"}
_INTERVAL = re.compile(r"(?:every|每)?\s*([0-9]{1,5})\s*(\w+)")


@dataclass(frozen=True)
class Schedule:
    interval: timedelta | None = None
    cron: str = ""

    def next_after(self, last: datetime, zone: tzinfo) -> datetime:
        """Counted from the last run, so that any length of downtime is made good by one run."""
        if self.interval:
            return last + self.interval
        return next(CronSim(self.cron, last.astimezone(zone))).astimezone(UTC)

    def is_due(self, last: datetime | None, now: datetime, zone: tzinfo) -> bool:
        # A last run in the future means that the clock was put back.
        return last is None or last > now + timedelta(minutes=5) or self.next_after(last, zone) <= now


def parse_schedule(text: str) -> Schedule:
    """Raises InputError."""
    plain = " ".join(unicodedata.normalize("NFKC", text).lower().split())
    found = _INTERVAL.fullmatch(_NAMED.get(plain.lstrip("@"), plain))
    if found and found[2] in _UNIT_SECONDS and int(found[1]):
        return Schedule(interval=timedelta(seconds=int(found[1]) * _UNIT_SECONDS[found[2]]))
    try:
        if len(plain.split()) == 5:
            next(CronSim(plain, datetime.now(UTC)))
            return Schedule(cron=plain)
    except (CronSimError, StopIteration):
        pass
    raise InputError(
        Message(
            f'"{text}" is not a schedule. Give an interval such as 30m, 2h or 1d, '
            'or a cron line such as "0 8 * * 1-5".',
            f"“{text}”不是有效的计划。请填写时间间隔（如 30m、2h、1d）或 cron 表达式（如“0 8 * * 1-5”）。",
        )
    )
