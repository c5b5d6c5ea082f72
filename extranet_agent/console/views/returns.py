"""What comes from inside: requests, the alerts that they need, and releases."""

from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render

from extranet_agent.console.pages import ROWS_A_PAGE, action, page
from extranet_agent.model.request_words import STATE_WORDS
from extranet_agent.operations import requests
from extranet_agent.operations.agent import Agent
from shared.errors import InputError
from shared.messages import Message
from shared.web.responses import download

_TONES = {"failed": "bad", "partly failed": "warn", "paused": "", "expired": "", "ended": ""}


def _state(name: str) -> tuple[str, Message]:
    return _TONES.get(name, "good"), STATE_WORDS.get(name, Message(name, name))


@page
def list_requests(request: HttpRequest, agent: Agent) -> HttpResponse:
    rows = [(taken.request.wish, report, _state(report.state)) for taken, report in reversed(requests.listing(agent))]
    shown = Paginator(rows, ROWS_A_PAGE).get_page(request.GET.get("page"))
    return render(request, "console/requests.html", {"page": shown, "alerts": requests.alerts_to_do(agent)})


@action
def alerts_done(request: HttpRequest, agent: Agent) -> Message:
    registered, deleted = request.POST.getlist("register"), request.POST.getlist("delete")
    if not (registered or deleted):
        raise InputError(Message("Tick what you have done first.", "请先勾选已办理的项目。"))
    requests.mark_shown_alerts_done(agent, registered, deleted)
    return Message(
        "Recorded as done. The portal hears of it with the next stick.", "已记录为办理完毕。下次摆渡后门户即可得知。"
    )


@page
def outbox(request: HttpRequest, agent: Agent) -> HttpResponse:
    rows = [(one, _state(one.state)) for one in reversed(requests.list_releases(agent))]
    shown = Paginator(rows, ROWS_A_PAGE).get_page(request.GET.get("page"))
    return render(request, "console/outbox.html", {"page": shown})


@action
def retry_releases(request: HttpRequest, agent: Agent) -> Message | None:
    requests.retry_releases(agent)
    return None if requests.release_problems(agent) else Message("They have all gone through.", "已全部处理成功。")


@page
def released_file(request: HttpRequest, agent: Agent, release: str, number: int) -> HttpResponse:
    if not (found := requests.released_file(agent, release, number)):
        raise Http404
    return download(found[1], found[0], "application/octet-stream")
