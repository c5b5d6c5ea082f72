"""The bars of the volume chart. The template draws them as SVG, so that it needs no script."""

from dataclasses import dataclass, replace
from datetime import date, timedelta

from django.utils import timezone

from intranet_sync.library.reading.statistics import MOST_DAYS, volume
from intranet_sync.web.list_query import ListQuery

_USUAL_DAYS = 30
_FEWEST_DAYS = 14
_MOST_DAILY_BARS = 92
_FEWEST_BARS = 4
_WEEK_DAYS = 7
_YEAR_DAYS = 52 * _WEEK_DAYS


@dataclass(frozen=True)
class Bar:
    first_day: date
    last_day: date
    count: int
    percent: int
    link: str
    chosen: bool


def volume_bars(asked: ListQuery) -> list[Bar]:
    """Articles a day, or a week over a long span. A few chosen days are shown among their neighbours."""
    filters, zone = replace(asked.filters, since=None, before=None), timezone.get_current_timezone()
    today = timezone.localdate()
    dated = filters.articles(asked.viewer).filter(date__lte=timezone.now(), date__year__gte=1900)
    newest = dated.order_by("-date").values_list("date", flat=True).first()
    if newest is None:
        return []
    last = asked.last_day or timezone.localdate(newest)
    first = asked.first_day or last - timedelta(_USUAL_DAYS - 1)
    if (last - first).days < _FEWEST_DAYS:
        last = max(last, min(last + timedelta(_FEWEST_DAYS), today))
        first = last - timedelta(_USUAL_DAYS - 1)
    days = volume(asked.viewer, filters, max(first, last - timedelta(MOST_DAYS - 1)), last, zone)
    # A slow source would show a bar or two in a month, so it gets a year. Personal filters cost too much for that.
    sparse = sum(count > 0 for _, count in days) < _FEWEST_BARS and not filters.where
    if (
        sparse
        and not (asked.first_day or asked.last_day)
        and dated.filter(date__lt=newest - timedelta(_USUAL_DAYS)).exists()
    ):
        days = volume(asked.viewer, filters, last - timedelta(_YEAR_DAYS - 1), last, zone)
    step = 1 if len(days) <= _MOST_DAILY_BARS else _WEEK_DAYS
    groups = [days[start : start + step] for start in range(0, len(days), step)]
    spans = [(group[0][0], group[-1][0], sum(count for _, count in group)) for group in groups]
    tallest = max(count for _, _, count in spans) or 1
    return [
        Bar(
            start,
            end,
            count,
            percent=max(count * 100 // tallest, 4) if count else 0,
            link=asked.changed({"from": [start.isoformat()], "to": [end.isoformat()]}),
            chosen=(asked.first_day or start) <= end and start <= (asked.last_day or end),
        )
        for start, end, count in spans
    ]
