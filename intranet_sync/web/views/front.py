"""The front page: what has arrived since the last visit."""

from dataclasses import replace

from django.contrib.auth.decorators import login_not_required
from django.db.models import Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone
from django.views.decorators.http import require_POST

from intranet_sync.ferry.status import ferry_status
from intranet_sync.library.arrivals import last_arrival
from intranet_sync.library.events.ranking import before_last_day
from intranet_sync.library.models import Article
from intranet_sync.library.reading.filters import Filters
from intranet_sync.library.reading.listing import list_stories
from intranet_sync.library.reading.statistics import category_counts, source_counts, totals
from intranet_sync.library.visibility import Viewer
from intranet_sync.people import personal
from intranet_sync.people.models import SavedSearch
from intranet_sync.web import visits
from intranet_sync.web.access import reading
from intranet_sync.web.application import current_home
from intranet_sync.web.forms import page_number
from intranet_sync.web.lead import lead_of
from intranet_sync.web.list_query import PAGE_SIZE

_SIDE_LINKS = 8


@reading
def front(request: HttpRequest) -> HttpResponse:
    viewer, number, now = Viewer.of(request.user), page_number(request), timezone.now()
    newest = Article.objects.order_by("-arrival").values_list("arrived_at", flat=True).first()
    before = visits.last_visit(request)
    visit = before.continued(last_arrival(), now)
    new, by_time = Filters(arrived_after=visit.since), request.GET.get("view") == "time"
    everything = page = list_stories(viewer, new, order="arrival", page=number)
    # With nothing new, the page still leads with the last day.
    after = visit.since if visit.since and everything.total else before_last_day()
    lead = None if by_time else lead_of(request.user, viewer, after)
    if led := lead.stories if lead else []:
        page = list_stories(viewer, replace(new, where=~Q(story__in=led)), order="arrival", page=number)
    earlier = []
    if visit.since and number == 1 and (room := PAGE_SIZE - len(page.cards)):
        others = Q(arrival__lte=visit.since) & ~Q(story__in=[*led, *(card.article.story for card in page.cards)])
        earlier = list_stories(viewer, Filters(where=others), order="arrival", size=room).cards
    entries = personal.entries(request.user, page.cards + earlier)
    ferry = ferry_status(current_home())
    sources = source_counts(viewer)
    context = {
        "now": now,
        "since": visit.since,
        "page": page,
        "new": everything,
        "lead": lead if number == 1 else None,
        "by_time": by_time,
        "fresh": entries[: len(page.cards)],
        "earlier": entries[len(page.cards) :],
        "latest_ferry": ferry.latest_crossing or newest,
        "ferry_needs_attention": bool(ferry.warnings),
        "totals": totals(viewer),
        "categories": category_counts(sources)[:_SIDE_LINKS],
        "sources": sources[:_SIDE_LINKS],
        "searches": SavedSearch.objects.filter(user=request.user.pk or 0)[:_SIDE_LINKS],
    }
    response = render(request, "portal/front.html", context)
    if visit != before:
        visits.remember(request, response, visit)
    return response


@require_POST
@login_not_required
def caught_up(request: HttpRequest) -> HttpResponse:
    visit, response = visits.last_visit(request), redirect("front")
    visits.remember(request, response, replace(visit, since=visit.seen))
    return response
