"""Looking after the library: curation and aliases."""

import re

from django.core.paginator import Paginator
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from intranet_sync.library.models import Article
from intranet_sync.library.reading.search.aliases import aliases_text, set_aliases
from intranet_sync.library.upkeep import curation
from intranet_sync.library.visibility import Viewer
from intranet_sync.people.accounts.roles import Role
from intranet_sync.web.access import article_at, curating_viewer, requires, signed_in, visible_article
from intranet_sync.web.forms import page_number, posted
from shared.errors import InputError
from shared.messages import Message
from shared.web.responses import go_back, notify, reporting_refusal
from shared.web.staleness import newer_text

_ROWS = 50
_LONGEST_ALIASES = 500_000
_PORTAL_ADDRESS = re.compile(r"/articles/([0-9a-f]{32})\b")


@require_POST
@requires(Role.OPERATOR)
def curate(request: HttpRequest, item: str) -> HttpResponse:
    viewer, actor = curating_viewer(request), signed_in(request).username
    article = visible_article(viewer, item)
    with reporting_refusal(request):
        match request.POST.get("action"):
            case "hide":
                curation.hide(article, True, actor=actor)
            case "show":
                curation.hide(article, False, actor=actor)
                notify(request, Message("Readers can see the article again.", "读者现在又能看到这篇文章了。"))
            case "split":
                curation.split(article, actor=actor)
                notify(request, Message("This is now a story of its own.", "已拆分为独立的报道。"))
            case "merge":
                curation.merge(article, _named_article(viewer, posted(request, "other", 4000)), actor=actor)
                notify(request, Message("The two are now one story.", "已合并为同一报道。"))
    return go_back(request, article.link)


@requires(Role.OPERATOR)
def hidden(request: HttpRequest) -> HttpResponse:
    articles = curating_viewer(request).articles().filter(hidden=True).order_by("-date", "-id")
    return render(
        request, "portal/manage/hidden.html", {"page": Paginator(articles, _ROWS).get_page(page_number(request))}
    )


@requires(Role.ADMINISTRATOR)
def aliases(request: HttpRequest) -> HttpResponse:
    if request.method == "POST":
        with reporting_refusal(request), transaction.atomic():
            typed, label = posted(request, "aliases", _LONGEST_ALIASES), Message("Aliases", "别名")
            text = newer_text(request, "aliases", label, typed, aliases_text())
            count = set_aliases(text, actor=signed_in(request).username)
            done = Message(f"Lines of aliases saved: {count}.", f"已保存 {count} 组别名。")
            if notes := len(aliases_text().splitlines()) - count:
                done += Message(
                    f"Lines kept as notes, for their #: {notes}.", f"另有 {notes} 行以 # 开头，已作为备注保留。"
                )
            notify(request, done)
            return redirect("aliases")
    saved = aliases_text()
    return render(request, "portal/manage/aliases.html", {"text": request.POST.get("aliases", saved), "saved": saved})


def _named_article(viewer: Viewer, address: str) -> Article:
    ours = _PORTAL_ADDRESS.search(address)
    if found := article_at(viewer, address) or (ours and viewer.articles().filter(item=ours[1]).first()):
        return found
    raise InputError(
        Message(
            "No article has that address. Open the other article, and copy the address from the browser.",
            "没有找到该网址对应的文章。请打开另一篇文章，从浏览器地址栏复制网址。",
        )
    )
