"""An event's page, and an operator's corrections to it."""

import re
from collections import Counter
from dataclasses import dataclass
from datetime import datetime, timedelta

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone
from django.views.decorators.http import require_POST

from intranet_sync.library.events import rulings
from intranet_sync.library.events.reading import Event, event_of
from intranet_sync.library.models import Article
from intranet_sync.library.visibility import Viewer
from intranet_sync.people.accounts.roles import Role
from intranet_sync.web.access import article_at, reading, requires, signed_in, visible_article
from intranet_sync.web.forms import posted
from intranet_sync.web.lead import gist_of, reads_chinese
from shared.errors import InputError
from shared.messages import Message, verbatim
from shared.web.questions import Question, digest
from shared.web.responses import notify, reporting_refusal
from shared.web.staleness import seen_field

_OUR_ADDRESS = re.compile(r"/(?:articles|events)/([0-9a-f]{32})")
_FEWEST_BARS, _MOST_BARS = 12, 48
_MOST_LISTED = 30
_SPLIT_ANYWAY, _MERGE_ANYWAY = Message("Split all the same", "仍然拆分"), Message("Merge all the same", "仍然合并")
_STEP_HOURS = (1, 3, 6, 24, 24 * 7, 24 * 30)


@dataclass(frozen=True)
class Bar:
    start: datetime
    count: int
    percent: int


@reading
def event(request: HttpRequest, item: str) -> HttpResponse:
    viewer = Viewer.of(request.user)
    article = visible_article(viewer, item)
    if (found := event_of(viewer, article)) is None:
        raise Http404
    if len(found.stories) < 2:
        return redirect(article.link)
    lead, copies = found.lead(reads_chinese()), Counter(report.story for report in found.reports)
    context = {
        "event": found,
        "lead": lead,
        "gist": gist_of(found, lead),
        "first": next((report for report in found.reports if report.published), None),
        "timeline": [(story, copies[story.story] - 1) for story in found.stories],
        "bars": _bars(found),
    }
    return render(request, "events/event.html", context)


def _bars(found: Event) -> list[Bar]:
    first, last = timezone.localtime(found.reports[0].date), found.reports[-1].date
    hours = (last - first) / timedelta(hours=1)
    step = next((step for step in _STEP_HOURS if hours / step < _MOST_BARS), int(hours / _MOST_BARS) + 1)
    start = first.replace(hour=first.hour - first.hour % min(step, 24), minute=0, second=0, microsecond=0)
    counts = Counter((report.date - start) // timedelta(hours=step) for report in found.reports)
    return [
        Bar(start + timedelta(hours=step * place), counts[place], counts[place] * 100 // max(counts.values()))
        for place in range(max(max(counts) + 1, _FEWEST_BARS))
    ]


@require_POST
@requires(Role.OPERATOR)
def curate(request: HttpRequest, item: str) -> HttpResponse:
    viewer, actor = Viewer.of(request.user), signed_in(request).username
    article = visible_article(viewer, item)
    is_split = request.POST.get("action") == "split"
    ticked = list(viewer.articles().filter(item__in=request.POST.getlist("report")[:500]))
    if found := event_of(viewer, article):
        _require_as_seen(request, found, ticked, _SPLIT_ANYWAY if is_split else _MERGE_ANYWAY)
    with reporting_refusal(request):
        if is_split:
            rulings.split(ticked, actor=actor)
            notify(request, Message("Those reports are now an event of their own.", "所选报道已拆分为独立的事件。"))
        else:
            rulings.merge(article, named_article(viewer, posted(request, "other", 4000)), actor=actor)
            notify(request, Message("The two are now one event.", "已合并为一个事件。"))
    return redirect("event", item=item)


def _require_as_seen(request: HttpRequest, found: Event, ticked: list[Article], button: Message) -> None:
    """A ruling binds every report of the event, so the operator should have seen them."""
    if request.POST.get(seen_field(), now := digest(found.makeup)) == now:
        return
    shown, more = found.stories[-_MOST_LISTED:], max(len(found.stories) - _MOST_LISTED, 0)
    facts = [(Message("Ticked", "已勾选"), verbatim(one.title)) for one in ticked]
    others = [(Message("In it now", "现有报道"), verbatim(one.title)) for one in shown if one not in ticked]
    if more:
        others.append((Message("Earlier", "更早"), Message(f"{more:,} more", f"另有 {more:,} 篇")))
    raise Question(
        Message("This event has changed since you opened it", "您打开页面后，该事件已有变化"),
        Message(
            "A ferry or another operator has added or removed reports. Nothing was split or merged yet.",
            "摆渡或其他操作员增减了其中的报道。尚未拆分或合并。",
        ),
        button,
        {seen_field(): now},
        facts + others,
    )


def named_article(viewer: Viewer, address: str) -> Article:
    """By its address outside, or its own or its event's here. Raises InputError."""
    ours = _OUR_ADDRESS.search(address)
    if found := article_at(viewer, address) or (ours and viewer.articles().filter(item=ours[1]).first()):
        return found
    raise InputError(
        Message(
            "No article or event has that address. Open it, and copy the address from the browser.",
            "没有找到该网址对应的文章或事件。请将其打开，从浏览器地址栏复制网址。",
        )
    )
