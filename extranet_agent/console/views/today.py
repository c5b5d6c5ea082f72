"""Today: whether all is well, what needs a person, and the one button."""

from dataclasses import dataclass
from datetime import timedelta

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from extranet_agent.console import work
from extranet_agent.console.pages import action, number_in, page, posted, posted_folder
from extranet_agent.console.site import current_site
from extranet_agent.console.work import ConsoleWork
from extranet_agent.model.naming import without_host
from extranet_agent.operations import ferry, gathering, source_lists
from extranet_agent.operations.agent import Agent
from extranet_agent.operations.status import Status
from shared.errors import InputError
from shared.messages import Message

_FAILING_NAMED = 5
# After that, the stick that is in may be another.
_SAFE_TO_REMOVE_LASTS = timedelta(minutes=30)


@dataclass(frozen=True)
class Need:
    tone: str
    text: Message
    link: str = ""
    button: Message | None = None


@page
def today(request: HttpRequest, agent: Agent) -> HttpResponse:
    latest = ConsoleWork.latest(agent.home)
    status = current_site().status.read(agent, latest.finished_at if latest else None)
    trip = latest if latest and latest.task == "ferry" else None
    needs = _needs(status)
    context = {
        "status": status,
        "needs": needs,
        "is_well": not any(need.tone for need in needs),
        "sticks": ferry.offered_sticks(agent),
        "work": latest,
        "trip": trip,
        "is_fresh": trip and trip.finished_at and agent.clock() - trip.finished_at < _SAFE_TO_REMOVE_LASTS,
        "stick_in_use": ferry.is_busy(agent),
        "gathering": gathering.is_gathering(agent),
        "last_sent": max((one.last_sent.sent_at for one in status.portals if one.last_sent), default=None),
    }
    return render(request, "console/today.html", context)


def _needs(status: Status) -> list[Need]:
    needs = [Need("warn", problem) for problem in status.problems]
    failing = [health for health in status.sources if health.state == "failing"]
    for health in failing[:_FAILING_NAMED]:
        cause = without_host(health.detail or Message("", ""), health.name)
        text = Message(f"{health.name}:", f"{health.name}：") + cause
        needs.append(Need("bad", text, f"/sources/{health.source_id}/", Message("Mend", "处理")))
    if more := len(failing[_FAILING_NAMED:]):
        text = Message(f"More sources that are failing: {more}.", f"另有 {more} 个信息源出现故障。")
        needs.append(Need("bad", text, "/sources/?state=failing", Message("See all", "查看全部")))
    if held := status.quarantined:
        text = Message(f"Files in quarantine: {held}.", f"隔离区有 {held} 个文件。")
        needs.append(Need("", text, "/quarantine/", Message("Decide", "处理")))
    if lost := status.leads["given_up"]:
        text = Message(f"Pages that could not be had: {lost}.", f"有 {lost} 个网页未能获取。")
        needs.append(Need("", text, "/leads/", Message("See why", "查看原因")))
    return needs


@action
def begin_ferry(request: HttpRequest, agent: Agent) -> None:
    running = ConsoleWork.latest(agent.home)
    if running and running.task == "ferry" and not running.finished_at:
        return
    trip = ConsoleWork(task="ferry", actor=str(agent.actor), path=str(posted_folder(request)))
    if "since" in request.POST:
        if (since := number_in(posted(request, "since"))) is None:
            raise InputError(Message("Give a whole number, or 0 for everything.", "请填写整数；填 0 表示全部重发。"))
        trip.since = since
    work.start(agent.home, trip)


@action
def gather(request: HttpRequest, agent: Agent) -> Message:
    count = source_lists.poll_now(agent)
    return Message(f"Gathering begins in a moment. Sources: {count}.", f"即将开始采集 {count} 个信息源。")


@page
def progress(request: HttpRequest, agent: Agent) -> HttpResponse:
    """What the page's script asks while work runs. No content means that it has ended."""
    latest = ConsoleWork.latest(agent.home)
    if not latest or latest.finished_at:
        return HttpResponse(status=204)
    return HttpResponse(f"{latest.done}/{latest.total}/{latest.step}", "text/plain")
