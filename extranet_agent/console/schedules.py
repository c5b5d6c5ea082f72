"""Schedules in plain words, and back from the form's two boxes."""

import re
from datetime import timedelta

from extranet_agent.settings.due_times import parse_schedule
from shared.errors import InputError
from shared.messages import Message

INTERVALS = ("15m", "30m", "1h", "2h", "6h", "12h")
AT_TIMES = {
    "*": Message("Every day at", "每天"),
    "1-5": Message("Monday to Friday at", "周一至周五"),
    **{
        str(number): Message(f"Every {day}day at", f"每周{character}")
        for number, (day, character) in enumerate(
            zip(("Mon", "Tues", "Wednes", "Thurs", "Fri", "Satur", "Sun"), "一二三四五六日", strict=True), 1
        )
    },
}
_UNITS = (
    (timedelta(weeks=1), Message("week", "周")),
    (timedelta(days=1), Message("day", "天")),
    (timedelta(hours=1), Message("hour", "小时")),
    (timedelta(minutes=1), Message("minute", "分钟")),
    (timedelta(seconds=1), Message("second", "秒")),
)
_AT_TIMES = re.compile(r"(\d+) ([\d,]+) \* \* (\S+)")


def in_words(schedule: str) -> Message:
    parsed = parse_schedule(schedule)
    if interval := parsed.interval:
        count, unit = next((interval // length, unit) for length, unit in _UNITS if not interval % length)
        if count == 1:
            return Message(f"Every {unit.en}", f"每{unit.zh}")
        return Message(f"Every {count} {unit.en}s", f"每 {count} {unit.zh}")
    found = _AT_TIMES.fullmatch(parsed.cron)
    if not found or found[3] not in AT_TIMES:
        return Message(f"By the cron line {parsed.cron}", f"按 cron 表达式 {parsed.cron}")
    days, times = AT_TIMES[found[3]], [f"{int(hour):02}:{int(found[1]):02}" for hour in found[2].split(",")]
    return Message(f"{days.en} {', '.join(times)}", f"{days.zh} {'、'.join(times)}")


def from_form(repeat: str, time: str) -> str:
    """`repeat` is a schedule, or "at" and days that still need the time. Raises InputError."""
    if not repeat.startswith("at "):
        return repeat
    found = re.fullmatch(r"([0-9]{1,2})[:：]([0-9]{2})", time)
    if not found:
        raise InputError(Message("Give the time of day, such as 08:00.", "请填写时间，如 08:00。"))
    return f"{int(found[2])} {int(found[1])} * * {repeat.removeprefix('at ')}"


def choices(current: str, usual: str) -> list[tuple[str, Message]]:
    default = in_words(usual)
    kept = [current] if current and current not in INTERVALS else []
    return [
        ("", Message(f"As usual: {default.en.lower()}", f"默认（{default.zh}）")),
        *((schedule, in_words(schedule)) for schedule in (*kept, *INTERVALS)),
        *((f"at {days}", Message(f"{words.en}…", f"{words.zh}定时…")) for days, words in AT_TIMES.items()),
    ]
