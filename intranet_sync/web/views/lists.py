"""Browsing and searching, which are one page with or without a query."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from intranet_sync.ferry.shortfalls import Shortfalls, shortfalls
from intranet_sync.library.reading.cards import CardPage
from intranet_sync.people import personal
from intranet_sync.web.access import reading
from intranet_sync.web.application import current_home
from intranet_sync.web.chart import volume_bars
from intranet_sync.web.facets import facets_of, narrowings
from intranet_sync.web.forms import page_number
from intranet_sync.web.list_query import ListQuery
from intranet_sync.web.paging import onward


@reading
def stories(request: HttpRequest) -> HttpResponse:
    asked = ListQuery.of(request)
    page = asked.page(page_number(request))
    facets = facets_of(asked, request.user)
    bars = [] if asked.text else volume_bars(asked)
    context = {
        "asked": asked,
        "page": page,
        "entries": personal.entries(request.user, page.cards),
        "onward": onward(request, page, asked.marked) if asked.marked else None,
        "facets": facets,
        "narrowings": narrowings(asked, facets),
        "shortfalls": _shortfalls(asked, page),
        "bars": bars,
        "charted": sum(bar.count for bar in bars),
    }
    return render(request, "portal/stories.html", context)


def _shortfalls(asked: ListQuery, page: CardPage) -> Shortfalls | None:
    """Where a reader could take the list for all that was published: of chosen sources, or when it is empty."""
    sources = asked.source_ids
    return shortfalls(current_home(), asked.viewer, sources) if sources or not page.total else None
