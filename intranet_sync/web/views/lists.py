"""Browsing and searching, which are one page with or without a query."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from intranet_sync.people import personal
from intranet_sync.web.access import reading
from intranet_sync.web.chart import volume_bars
from intranet_sync.web.facets import facets_of, narrowings
from intranet_sync.web.list_query import Selection, page_number


@reading
def stories(request: HttpRequest) -> HttpResponse:
    selection = Selection.of(request)
    page = selection.page(page_number(request))
    facets = facets_of(selection, request.user)
    bars = [] if selection.text else volume_bars(selection)
    context = {
        "selection": selection,
        "page": page,
        "entries": personal.entries(request.user, page.cards),
        "facets": facets,
        "narrowings": narrowings(selection, facets),
        "bars": bars,
        "charted": sum(bar.count for bar in bars),
    }
    return render(request, "portal/stories.html", context)
