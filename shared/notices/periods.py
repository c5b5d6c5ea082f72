"""The last day of a period that a notice gives only by its length."""

from datetime import date, timedelta

from shared.notices.spelling import months_after

_WORKING = ("工作日", "working day", "business day")


def period_end(start: date, count: int, unit: str) -> date:
    """`start` is not counted (民法典第201条). Working days are Monday to Friday, as holidays are unknown."""
    if unit in ("月", "month", "年"):
        return months_after(start, count * (12 if unit == "年" else 1))
    if unit not in _WORKING:
        return start + timedelta(days=count * (7 if unit in ("周", "星期", "week") else 1))
    day = start
    for _ in range(count):
        day += timedelta(days={4: 3, 5: 2}.get(day.weekday(), 1))
    return day
