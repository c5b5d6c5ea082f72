"""A reader's own things: read marks, stars, tags and saved searches."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST, require_safe

from intranet_sync.library.reading.filters import Filters
from intranet_sync.library.reading.listing import list_stories
from intranet_sync.library.visibility import Viewer
from intranet_sync.people import briefings, personal
from intranet_sync.people.models import SavedSearch, Tag
from intranet_sync.web.access import curating_viewer, signed_in, visible_article
from intranet_sync.web.forms import page_number, posted, posted_id
from intranet_sync.web.list_query import PAGE_SIZE, ListQuery
from shared.messages import Message
from shared.web.questions import confirm, correcting
from shared.web.responses import go_back, notify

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
    with correcting(request, "tags", Message("My tags", "我的标签")):
        personal.set_tags(signed_in(request), article, posted(request, "tags", 2000), request.POST.get("seen-tags"))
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
            f"Take the tag “{tag}” off every article? Articles that have it: {count}.",
            f"确定从所有文章上移除标签“{tag}”？共有 {count} 篇文章带有此标签。",
        )
        confirm(request, question, Message("Remove", "移除"))
    personal.forget(user, search=number, tag=tag)
    return redirect("saved")
