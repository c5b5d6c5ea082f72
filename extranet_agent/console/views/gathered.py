"""What gathering left for a person: failed pages, the quarantine, and taking an article back."""

from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from extranet_agent.console.pages import ROWS_A_PAGE, action, confirm, number_in, page, posted
from extranet_agent.operations import leads, quarantine, retracting
from extranet_agent.operations.agent import Agent
from shared.messages import Message

_RECENT_ARTICLES = 20


@page
def list_leads(request: HttpRequest, agent: Agent) -> HttpResponse:
    state = asked if (asked := request.GET.get("state")) in ("dropped", "waiting") else "failed"
    number = number_in(request.GET.get("page", "")) or 1
    found = leads.listing(agent, [str(state)], number * ROWS_A_PAGE + 1)
    counts = leads.counts(agent)
    context = {"state": state, "page": Paginator(found, ROWS_A_PAGE).get_page(number), "counts": counts}
    return render(request, "console/leads.html", context | {"failed": counts["retrying"] + counts["given_up"]})


@action
def retry(request: HttpRequest, agent: Agent) -> Message:
    if "every" in request.POST:
        leads.retry_failed(agent)
    else:
        leads.retry(agent, request.POST.getlist("lead"))
    return Message("Fetching begins in a moment.", "即将重新抓取。")


@page
def list_held(request: HttpRequest, agent: Agent) -> HttpResponse:
    held = Paginator(quarantine.listing(agent), ROWS_A_PAGE).get_page(request.GET.get("page"))
    return render(request, "console/quarantine.html", {"page": held})


@action
def release(request: HttpRequest, agent: Agent) -> Message:
    entry = quarantine.held_as(agent, number_in(posted(request, "number")) or 0)
    confirm(
        request,
        Message(f"Let {entry.label} cross as it is?", f"允许 {entry.label} 按原样摆渡？"),
        entry.reason + Message("The portal checks it again.", "门户仍会再次检查。"),
        Message("Let it cross", "放行"),
    )
    quarantine.release(agent, entry.number)
    return Message(f"{entry.label} goes on the next stick.", f"{entry.label} 将随下次摆渡送出。")


@action
def destroy(request: HttpRequest, agent: Agent) -> Message:
    entry = quarantine.held_as(agent, number_in(posted(request, "number")) or 0)
    confirm(
        request,
        Message(f"Destroy {entry.label}?", f"销毁 {entry.label}？"),
        Message("This cannot be undone. Its article keeps the reason.", "此操作无法撤销。文章中仍会显示原因。"),
        Message("Destroy", "销毁"),
    )
    quarantine.delete(agent, entry.number)
    return Message(f"Destroyed {entry.label}.", f"已销毁 {entry.label}。")


@page
def articles(request: HttpRequest, agent: Agent) -> HttpResponse:
    return render(request, "console/retract.html", {"recent": retracting.newest(agent, _RECENT_ARTICLES)})


@action
def retract(request: HttpRequest, agent: Agent) -> Message:
    url = retracting.logged_url(agent, posted(request, "url"))
    confirm(
        request,
        Message("Retract this article?", "撤回这篇文章？"),
        Message(
            f"{url} is taken off every portal, and can never cross again.",
            f"{url} 将从所有门户撤下，且永远不能再摆渡。",
        ),
        Message("Retract", "撤回"),
    )
    if retracting.retract(agent, url, posted(request, "reason")):
        return Message("Retracted. The next stick carries the retraction.", "已撤回。下次摆渡会带上撤回记录。")
    return Message("It was retracted before.", "它此前已被撤回。")
