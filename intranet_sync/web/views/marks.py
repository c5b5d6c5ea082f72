"""A reader's own things: read marks, stars, tags and saved searches."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST, require_safe

from intranet_sync.library.reading.filters import Filters
from intranet_sync.library.reading.listing import list_stories
from intranet_sync.library.visibility import Viewer
from intranet_sync.people import briefings, personal
from intranet_sync.people.models import SavedSearch
from intranet_sync.web.access import curating_viewer, signed_in, visible_article
from intranet_sync.web.forms import page_number, posted, posted_id
from intranet_sync.web.list_query import PAGE_SIZE, ListQuery
from shared.messages import Message
from shared.web.responses import go_back, notify, reporting_refusal

_SWITCHES = {"read": personal.set_read, "star": personal.set_starred, "pick": briefings.set_picked}


@require_POST
def switch(request: HttpRequest, item: str, mark: str) -> HttpResponse:
    article = visible_article(curating_viewer(request), item)
    _SWITCHES[mark](signed_in(request), article, request.POST.get("on") == "1")
    if request.headers.get("X-In-Place"):
        return HttpResponse(status=204)
    response = go_back(request, article.link)
    response["Location"] += f"#story-{item}"
    return response


@require_POST
def read_all(request: HttpRequest) -> HttpResponse:
    for article in (
        Viewer.of(request.user).articles().filter(item__in=posted(request, "items", 2000).split()[:PAGE_SIZE])
    ):
        personal.set_read(signed_in(request), article, True)
    return go_back(request)


@require_POST
def tags(request: HttpRequest, item: str) -> HttpResponse:
    article = visible_article(curating_viewer(request), item)
    with reporting_refusal(request):
        personal.set_tags(signed_in(request), article, posted(request, "tags", 2000))
        notify(request, Message("The tags were saved.", "标签已保存。"))
    return redirect(article.link)


@require_safe
def saved(request: HttpRequest) -> HttpResponse:
    user = signed_in(request)
    viewer = Viewer.of(user)
    page = list_stories(viewer, Filters(where=personal.starred(user)), page=page_number(request))
    context = {
        "page": page,
        "entries": personal.entries(user, page.cards),
        "searches": SavedSearch.objects.filter(user=user),
        "tags": personal.tag_counts(user, viewer),
    }
    return render(request, "portal/saved.html", context)


@require_POST
def save_search(request: HttpRequest) -> HttpResponse:
    user, asked = signed_in(request), ListQuery.of(request)
    with reporting_refusal(request):
        name = posted(request, "name", 100)
        personal.save_search(user, name, asked.parameters.urlencode())
        notify(request, Message(f"Saved as “{name}”.", f"已保存为“{name}”。"))
    return go_back(request)


@require_POST
def forget(request: HttpRequest) -> HttpResponse:
    personal.forget(signed_in(request), search=posted_id(request, "search"), tag=posted(request, "tag"))
    return redirect("saved")
