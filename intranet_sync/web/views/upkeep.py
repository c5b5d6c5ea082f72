"""Looking after the library: curation, who may see a source, aliases and expiry."""

import re
import unicodedata

from django.contrib.auth.models import Group
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from intranet_sync.library.models import Article, Source
from intranet_sync.library.reading.search.aliases import aliases_text, set_aliases
from intranet_sync.library.reading.statistics import totals
from intranet_sync.library.upkeep import curation
from intranet_sync.library.upkeep.expiry import expire
from intranet_sync.library.visibility import Viewer
from intranet_sync.people.accounts.roles import Role
from intranet_sync.settings.expiry import Expiry
from intranet_sync.web import background
from intranet_sync.web.access import article_at, curating_viewer, requires, signed_in, visible_article
from intranet_sync.web.application import current_home
from intranet_sync.web.forms import page_number, posted, posted_id
from shared.errors import InputError
from shared.messages import Message
from shared.web.responses import go_back, notify, reporting_refusal

_ROWS = 50
_LONGEST_ALIASES = 500_000
_PORTAL_ADDRESS = re.compile(r"/articles/([0-9a-f]{32})\b")
_AMOUNT = re.compile(r"\d{1,9}(\.\d{1,9})?")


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
def sources(request: HttpRequest) -> HttpResponse:
    if request.method == "POST":
        source = get_object_or_404(Source, id=posted_id(request, "source"))
        chosen = request.POST.getlist("groups")
        groups = [group for group in Group.objects.all() if str(group.id) in chosen]
        # A ticked group that has just been deleted must not open the source.
        curation.limit_source(source, groups if chosen else None, actor=signed_in(request).username)
        notify(request, Message(f"Saved who may see {source.name}.", f"已保存“{source.name}”的可见范围。"))
        return redirect("limits")
    context = {
        "sources": Source.objects.order_by("name").prefetch_related("groups"),
        "groups": Group.objects.order_by("name"),
    }
    return render(request, "portal/manage/sources.html", context)


@requires(Role.ADMINISTRATOR)
def aliases(request: HttpRequest) -> HttpResponse:
    if request.method == "POST":
        with reporting_refusal(request):
            count = set_aliases(posted(request, "aliases", _LONGEST_ALIASES), actor=signed_in(request).username)
            notify(request, Message(f"Lines of aliases saved: {count}.", f"已保存 {count} 组别名。"))
            return redirect("aliases")
    return render(request, "portal/manage/aliases.html", {"text": request.POST.get("aliases", aliases_text())})


@requires(Role.ADMINISTRATOR)
def expiry(request: HttpRequest) -> HttpResponse:
    """Always shows what would go before it removes anything."""
    home, due = current_home(), None
    usual = home.settings(Expiry)
    typed = {"days": f"{usual.older_than_days or ''}", "gigabytes": f"{usual.max_gigabytes or ''}"}
    if request.method == "POST":
        with reporting_refusal(request):
            typed = {name: posted(request, name) for name in typed}
            days, gigabytes = map(_amount, typed.values())
            max_bytes = None if gigabytes is None else int(gigabytes * 10**9)
            due = expire(home, days, max_bytes, dry_run=True)
            if "confirmed" in request.POST:
                actor = signed_in(request).username
                background.start(
                    home, background.PortalWork(task="expire", actor=actor, older_than_days=days, max_bytes=max_bytes)
                )
                return redirect("expiry")
    work = None if due else background.PortalWork.latest(home)
    context = {"typed": typed, "due": due, "totals": totals(), "work": work if work and work.task == "expire" else None}
    return render(request, "portal/manage/expiry.html", context)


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


def _amount(typed: str) -> float | None:
    if not typed:
        return None
    if not _AMOUNT.fullmatch(plain := unicodedata.normalize("NFKC", typed)):
        raise InputError(
            Message(
                f"“{typed}” is not a number. Write it like 90 or 2.5.", f"“{typed}”不是数字。请写成 90 或 2.5 的形式。"
            )
        )
    return float(plain)
