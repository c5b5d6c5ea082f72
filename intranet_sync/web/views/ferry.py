"""The operator's pages: the stick, what has crossed, the quarantine and the outside sources' health."""

from collections.abc import Mapping
from datetime import timedelta

from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone
from django.views.decorators.http import require_POST

from bundle_format import ranges
from bundle_format.engine.notes import Arrival
from bundle_format.engine.reports import counted, word_for
from bundle_format.payloads.health import HEALTH_WORDS
from intranet_sync.ferry.status import FerryStatus, arrivals, ferry_status
from intranet_sync.ferry.watching import bundle_count
from intranet_sync.library.intake import quarantine
from intranet_sync.library.visibility import Viewer
from intranet_sync.people.accounts.roles import Role
from intranet_sync.web import background
from intranet_sync.web.access import curating_viewer, requires, signed_in
from intranet_sync.web.application import current_home, offered_sticks
from intranet_sync.web.forms import page_number, posted_path
from intranet_sync.web.views.outbound.ferry import what_would_leave
from shared.errors import InputError
from shared.messages import Message
from shared.web.questions import confirm
from shared.web.responses import notify, reporting_refusal

_ROWS = 50
_STICK_STAYS_IN = timedelta(hours=1)
_ARRIVAL_STATES = {
    "imported": ("good", Message("Imported", "已导入")),
    "partial": ("warn", Message("Partly imported", "部分导入")),
    "refused": ("bad", Message("Refused", "已拒绝")),
    "quarantined": ("bad", Message("Not imported", "未导入")),
    "dismissed": ("", Message("Dismissed", "已忽略")),
}
_SOURCE_TONES = {"failing": "bad", "quiet": "warn", "healthy": "good"}
_SOURCE_STATES = {
    state: (_SOURCE_TONES.get(state, ""), Message(word.en.capitalize(), word.zh))
    for state, word in {**HEALTH_WORDS, "": Message("no report yet", "尚无报告")}.items()
}


@requires(Role.OPERATOR)
def ferry(request: HttpRequest) -> HttpResponse:
    status, sticks, work = ferry_status(current_home()), offered_sticks(), background.PortalWork.latest(current_home())
    context: dict[str, object] = {
        "status": status,
        "found": [(stick, bundle_count(stick)) for stick in sticks],
        "work": work if work and (work.task != "expire" or not work.finished_at) else None,
    }
    if work and _awaits_return(work, status):
        context |= {"stick": work.path, **what_would_leave()}
    return tab(request, "ferry", context)


def _awaits_return(work: background.PortalWork, status: FerryStatus) -> bool:
    """The one button's import has just ended, and an agent has had no return bundle since."""
    ended = work.finished_at
    if not (work.then_return and ended) or status.one_way or timezone.now() - ended > _STICK_STAYS_IN:
        return False
    return any(not one.last_sent or one.last_sent.sent_at < ended.replace(microsecond=0) for one in status.agents)


@require_POST
@requires(Role.OPERATOR)
def begin(request: HttpRequest) -> HttpResponse:
    with reporting_refusal(request):
        if not (path := posted_path(request, "path")):
            raise InputError(Message("Give the path of the stick or folder.", "请填写 U 盘或文件夹的路径。"))
        work = background.PortalWork(task="preview", actor=signed_in(request).username, path=path)
        if request.POST.get("task") in ("import", "ferry"):
            work.task = "import"
        work.then_return = request.POST.get("task") == "ferry"
        background.start(current_home(), work)
    return redirect("ferry")


@requires(Role.OPERATOR)
def progress(request: HttpRequest) -> HttpResponse:
    """What the page's script asks while work runs. No content means that it has ended."""
    work = background.PortalWork.latest(current_home())
    return (
        HttpResponse(f"{work.done}/{work.total}", "text/plain")
        if work and not work.finished_at
        else HttpResponse(status=204)
    )


@requires(Role.OPERATOR)
def history(request: HttpRequest) -> HttpResponse:
    names = {agent.peer.id: agent.peer.statement.name for agent in ferry_status(current_home()).agents}
    page = Paginator(arrivals(current_home()), _ROWS).get_page(page_number(request))
    rows = [
        {
            "arrival": arrival,
            "sender": names.get(arrival.sender, arrival.sender[:8]),
            "kind": word_for(arrival.kind),
            "records": ranges.spelled([arrival.range]),
            "contents": counted(arrival.counts),
            "state": _ARRIVAL_STATES[_state_of(arrival)],
        }
        for arrival in page
    ]
    return tab(request, "history", {"page": page, "rows": rows})


@requires(Role.OPERATOR)
def health(request: HttpRequest) -> HttpResponse:
    order = {state: place for place, state in enumerate(_SOURCE_STATES)}
    sources = sorted(Viewer.of(request.user).sources(), key=lambda source: (order.get(source.state, 0), source.name))
    rows = [(one, _SOURCE_STATES.get(one.state) or ("", Message(one.state, one.state))) for one in sources]
    return tab(request, "health", {"rows": rows})


@requires(Role.OPERATOR)
def held(request: HttpRequest) -> HttpResponse:
    page = Paginator(quarantine.held_for(curating_viewer(request)), _ROWS).get_page(page_number(request))
    return tab(request, "quarantine", {"page": page, "unseen": quarantine.held().count() - page.paginator.count})


@require_POST
@requires(Role.ADMINISTRATOR)
def decide(request: HttpRequest, number: int) -> HttpResponse:
    if (row := quarantine.held_for(curating_viewer(request)).filter(id=number).first()) is None:
        raise Http404
    actor = signed_in(request).username
    with reporting_refusal(request):
        if request.POST.get("action") == "release":
            question = Message(f"Let readers have {row.name} all the same?", f"仍要将 {row.name} 放行给读者吗？")
            confirm(request, row.reason_message + question, Message("Release", "放行"))
            quarantine.release(current_home(), number, actor=actor)
            notify(request, Message("It was released to readers.", "已放行，读者可以获取。"))
        elif request.POST.get("action") == "delete":
            question = Message(f"Delete {row.name} for good?", f"确定永久删除 {row.name}？")
            confirm(request, question, Message("Delete", "删除"))
            quarantine.delete(current_home(), number, actor=actor)
            notify(request, Message("It was deleted.", "已删除。"))
    return redirect("quarantine")


def _state_of(arrival: Arrival) -> str:
    if arrival.state != "partial" or arrival.applied:
        return arrival.state
    # With no reason, it was adopted and awaits its stick, or its import was cut off.
    return "refused" if arrival.reason else "quarantined"


def tab(request: HttpRequest, name: str, context: Mapping[str, object]) -> HttpResponse:
    failing = Viewer.of(request.user).sources().filter(state="failing")
    counts = {"held": quarantine.held().count(), "failing": failing.count()}
    return render(request, f"portal/ferry/{name}.html", {**context, **counts})
