"""The front page: what is new to this reader."""

from dataclasses import replace

from django.contrib.auth.decorators import login_not_required
from django.db.models import Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone
from django.views.decorators.http import require_POST

from intranet_sync.ferry.shortfalls import shortfalls
from intranet_sync.ferry.status import ferry_status
from intranet_sync.library.arrivals import last_arrival
from intranet_sync.library.models import Article
from intranet_sync.library.reading.cards import Card, make_cards
from intranet_sync.library.reading.filters import Filters
from intranet_sync.library.reading.listing import newest_stories
from intranet_sync.library.reading.statistics import category_counts, source_counts, totals
from intranet_sync.library.visibility import Viewer
from intranet_sync.people import personal
from intranet_sync.people.models import SavedSearch
from intranet_sync.people.news import NewStory, news_for
from intranet_sync.web import visits
from intranet_sync.web.access import reading
from intranet_sync.web.application import current_home
from intranet_sync.web.forms import page_number, posted_id, whole_number
from intranet_sync.web.lead import lead_of
from intranet_sync.web.list_query import PAGE_SIZE
from intranet_sync.web.paging import Onward

_SIDE_LINKS = 8


@reading
def front(request: HttpRequest) -> HttpResponse:
    viewer, number, now, newest = Viewer.of(request.user), page_number(request), timezone.now(), last_arrival()
    before, by_time = visits.last_visit(request), request.GET.get("view") == "time"
    visit = before.within(newest).continued(now, is_paging=number > 1)
    news = news_for(request.user, viewer, visit, newest)
    lead = None if by_time else lead_of(request.user, viewer, news, newest)
    led = lead.stories if lead else set()
    rest = [one for one in news.stories if one.story not in led]
    start = _start(request, rest, number)
    if number > 1 and start >= len(rest):
        return redirect("/?view=time" if by_time else "/")
    listed, has_next = rest[start : start + PAGE_SIZE], start + PAGE_SIZE < len(rest)
    shown = listed if number > 1 else [*(one for one in news.stories if one.story in led), *listed]
    visit = visit.showing(arrival for one in shown for arrival in one.arrivals)
    visit = (visit if news.capped else visit.past(news.since)).within(newest)

    earlier = []
    if number == 1 and (room := PAGE_SIZE - len(listed)):
        above = ~Q(story__in={*led, *(one.story for one in listed)})
        earlier = make_cards(viewer, newest_stories(viewer, Filters(where=above), "news", room))
    ferry, sources = ferry_status(current_home()), source_counts(viewer)
    changed = sum(one.is_amended for one in news.stories)
    context = {
        "now": now,
        "is_first": visit.is_first,
        # Not `newest`, which would show how much a limited source has brought.
        "through": news.stories[0].arrivals[0] if news.stories else 0,
        "news": news,
        "new": len(news.stories) - changed,
        "changed": changed,
        "unshown": sum(not visit.shown.issuperset(one.arrivals) for one in news.stories),
        "page": {"number": number, "has_next": has_next},
        "onward": Onward(number + 1, str(listed[-1].arrivals[0])) if has_next else None,
        "lead": lead if number == 1 else None,
        "by_time": by_time,
        "changes": _entries(request, viewer, lead.changed) if lead and number == 1 else [],
        "fresh": _entries(request, viewer, listed),
        "earlier": personal.entries(request.user, earlier),
        "latest_ferry": ferry.latest_crossing
        or Article.objects.order_by("-arrival").values_list("arrived_at", flat=True).first(),
        "ferry_needs_attention": bool(ferry.warnings),
        "shortfalls": shortfalls(current_home(), viewer, status=ferry),
        "totals": totals(viewer),
        "categories": category_counts(sources)[:_SIDE_LINKS],
        "sources": sources[:_SIDE_LINKS],
        "searches": SavedSearch.objects.filter(user=request.user.pk or 0)[:_SIDE_LINKS],
    }
    response = render(request, "portal/front.html", context)
    if visit != before and _is_looked_at(request):
        visits.remember(request, response, visit)
    return response


def _start(request: HttpRequest, stories: list[NewStory], number: int) -> int:
    """The link to the next page names the last arrival of its own, so that nothing is skipped if the list has moved."""
    if number > 1 and (last := whole_number(request.GET.get("after", ""))):
        return sum(one.arrivals[0] >= last for one in stories)
    return (number - 1) * PAGE_SIZE


def _entries(request: HttpRequest, viewer: Viewer, stories: list[NewStory]) -> list[tuple[Card, personal.Marks]]:
    """Here a card tells of each amendment that is new, whether or not the reader follows its story."""
    new = {arrival for one in stories for arrival in one.amendments}
    cards = make_cards(viewer, [one.article for one in stories]) if stories else []
    return [
        (
            card,
            replace(
                marks, unheard=tuple(one for one in marks.amendments if one.arrival in new or one in marks.unheard)
            ),
        )
        for card, marks in personal.entries(request.user, cards)
    ]


def _is_looked_at(request: HttpRequest) -> bool:
    """A browser may fetch the page while its address is still being typed."""
    purposes = (request.headers.get(name, "") for name in ("Sec-Purpose", "Purpose", "X-Moz"))
    return request.method == "GET" and not any("prefetch" in purpose for purpose in purposes)


@require_POST
@login_not_required
def caught_up(request: HttpRequest) -> HttpResponse:
    """Dismisses what had arrived when the page was drawn, and nothing later."""
    visit, response = visits.last_visit(request), redirect("front")
    through = posted_id(request, "through") or max(visit.shown, default=0)
    visits.remember(request, response, replace(visit.past(through), is_first=False).within(last_arrival()))
    return response
