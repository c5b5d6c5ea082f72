"""A reader's own things: read marks, stars, tags and saved searches."""

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST, require_safe

from intranet_sync.library.arrivals import last_arrival
from intranet_sync.library.reading.filters import Filters
from intranet_sync.library.reading.listing import list_stories
from intranet_sync.library.transactions import storable
from intranet_sync.library.visibility import Viewer
from intranet_sync.people import briefings, personal
from intranet_sync.people.models import SavedSearch, Tag
from intranet_sync.web.access import curating_viewer, signed_in, visible_article
from intranet_sync.web.forms import page_number, posted, posted_id, whole_number
from intranet_sync.web.list_query import PAGE_SIZE, ListQuery
from intranet_sync.web.paging import kept_articles, onward
from shared.messages import Message
from shared.web.questions import confirm, correcting
from shared.web.responses import go_back, notify

_MOST_REFRESHED = 200


@require_POST
def switch(request: HttpRequest, item: str, mark: str) -> HttpResponse:
    user, article = signed_in(request), visible_article(curating_viewer(request), item)
    is_on = request.POST.get("on") == "1"
    if mark == "read":
        personal.set_read(user, article, is_on, _through(request.GET.get("through", "")))
    else:
        (personal.set_starred if mark == "star" else briefings.set_picked)(user, article, is_on)
    if request.headers.get("X-In-Place"):
        return HttpResponse(status=204)
    response = go_back(request, article.link)
    response["Location"] += f"#story-{item}"
    return response


@require_POST
def read_all(request: HttpRequest) -> HttpResponse:
    """Each word is an item, then perhaps a colon and the `Marks.through` of its card."""
    listed = dict(word.partition(":")[::2] for word in posted(request, "items", 2000).split()[:PAGE_SIZE])
    for article in Viewer.of(request.user).articles().filter(item__in=listed):
        personal.set_read(signed_in(request), article, True, _through(listed[article.item]))
    return go_back(request)


def _through(text: str) -> int:
    return min(number, last_arrival()) if (number := whole_number(text)) else 0


@require_safe
def current(request: HttpRequest) -> HttpResponse:
    """For a page that the reader comes back to."""
    items = [storable(item) for item in request.GET.get("items", "").split()[:_MOST_REFRESHED]]
    articles = list(curating_viewer(request).articles().filter(item__in=items))
    return JsonResponse(
        {
            article.item: {"s": marks.starred, "b": marks.picked, "m": marks.read, "tags": marks.tags}
            for article, marks in zip(articles, personal.marks_on(signed_in(request), articles), strict=True)
        },
        headers={"Cache-Control": "no-store"},
    )


@require_POST
def tags(request: HttpRequest, item: str) -> HttpResponse:
    article = visible_article(curating_viewer(request), item)
    with correcting(request, "tags", Message("My tags", "我的标签")):
        personal.set_tags(signed_in(request), article, posted(request, "tags", 2000), request.POST.get("seen-tags"))
        notify(request, Message("The tags were saved.", "标签已保存。"))
    return redirect(article.link)


@require_safe
def saved(request: HttpRequest) -> HttpResponse:
    user = signed_in(request)
    viewer = Viewer.of(user)
    stars = Filters(where=personal.starred(user, viewer, kept_articles(request)))
    page = list_stories(viewer, stars, page=page_number(request))
    context = {
        "page": page,
        "onward": onward(request, page, personal.starred(user, viewer)),
        "entries": personal.entries(user, page.cards),
        "searches": SavedSearch.objects.filter(user=user),
        "tags": personal.tag_counts(user, viewer),
    }
    return render(request, "portal/saved.html", context)


@require_POST
def save_search(request: HttpRequest) -> HttpResponse:
    user, asked = signed_in(request), ListQuery.of(request)
    with correcting(request, "name", Message("Name", "名称")):
        wanted = " ".join(posted(request, "name", 100).split())
        name = personal.save_search(user, wanted, asked.parameters.urlencode())
    done = Message(f"Saved as “{name}”.", f"已保存为“{name}”。")
    if name != wanted:
        done += Message(f"Your other search called “{wanted}” is unchanged.", f"原有的“{wanted}”保持不变。")
    notify(request, done)
    return go_back(request)


@require_POST
def forget(request: HttpRequest) -> HttpResponse:
    user, number, tag = signed_in(request), posted_id(request, "search"), posted(request, "tag")
    if search := SavedSearch.objects.filter(user=user, id=number).first():
        question = Message(f"Delete the saved search “{search.name}”?", f"确定删除保存的搜索“{search.name}”？")
        confirm(request, question, Message("Delete", "删除"))
    if Tag.objects.filter(user=user, name=tag).exists():
        count = dict(personal.tag_counts(user, Viewer.of(user))).get(tag, 0)
        question = Message(
            f"Take the tag “{tag}” off every story? Stories that have it: {count}.",
            f"确定从所有报道上移除标签“{tag}”？共有 {count} 篇报道带有此标签。",
        )
        confirm(request, question, Message("Remove", "移除"))
    personal.forget(user, search=number, tag=tag)
    return redirect("saved")
