"""The list of sources, changing many at once, and one source's page."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect, render

from bundle_format.payloads.health import HEALTH_WORDS
from extranet_agent.console import schedules, source_form
from extranet_agent.console.pages import ROWS_A_PAGE, action, confirm, page, posted
from extranet_agent.console.sample import sample_html
from extranet_agent.console.views.settings import refused_host
from extranet_agent.operations import preview, source_lists, sources
from extranet_agent.operations.agent import Agent
from extranet_agent.operations.sources import ShownSource
from extranet_agent.settings.schedule import Scheduling
from shared.errors import InputError
from shared.messages import Message
from shared.web.responses import go_back, notify, reporting_refusal, warn

_DAYS_IN_THE_LIST = 14
_DAYS_ON_ITS_PAGE = 30
_TONES = {"failing": "bad", "quiet": "warn", "healthy": "good"}


@dataclass(frozen=True)
class Row:
    shown: ShownSource
    tone: str
    kind: Message
    schedule: Message
    bars: list[tuple[date, int, int]]
    """Each day, its articles, and its height in hundredths."""
    articles: int


def _row(agent: Agent, shown: ShownSource, usual: str, days: int) -> Row:
    source, daily = shown.source, source_lists.daily_yield(agent, shown.source.id, days)
    counts = [count for _, count in daily]
    bars = [(day, count, max(8, count * 100 // max(counts)) if count else 0) for day, count in daily]
    schedule = schedules.in_words(source.schedule or usual)
    return Row(shown, _TONES.get(shown.health.state, ""), source_form.KINDS[source.kind], schedule, bars, sum(counts))


def _search(agent: Agent, asked: QueryDict) -> source_lists.FoundSources:
    return source_lists.search(agent, asked.get("q", ""), asked.get("state", ""), asked.get("in", ""))


@page
def listing(request: HttpRequest, agent: Agent) -> HttpResponse:
    found, usual = _search(agent, request.GET), agent.home.settings(Scheduling).sources
    shown = Paginator(found.matching, ROWS_A_PAGE).get_page(request.GET.get("page"))
    context = {
        "found": found,
        "page": shown,
        "rows": [_row(agent, one, usual, _DAYS_IN_THE_LIST) for one in shown],
        "states": [(state, HEALTH_WORDS[state], count) for state, count in found.states.items()],
        "categories": found.categories,
        "schedules": schedules.choices("", usual),
    }
    return render(request, "console/sources.html", context)


@action
def change_many(request: HttpRequest, agent: Agent) -> Message | HttpResponse:
    ids: Sequence[str] = request.POST.getlist("id")
    if every := posted(request, "every"):
        ids = [one.source.id for one in _search(agent, request.POST).matching]
        if str(len(ids)) != every:
            raise InputError(
                Message(
                    "The list has changed, so nothing was done. Choose again.",
                    "列表已有变化，因此未作任何更改。请重新选择。",
                )
            )
    if not ids:
        raise InputError(Message("Tick one or more sources first.", "请先勾选信息源。"))
    wish = posted(request, "do")
    if wish == "remove":
        return _remove(request, agent, ids)
    if wish == "gather":
        count = source_lists.poll_now(agent, ids)
        return Message(f"Gathering begins in a moment. Sources: {count}.", f"即将开始采集 {count} 个信息源。")
    changes: dict[str, object] = {}
    if wish in ("pause", "resume"):
        changes["paused"] = wish == "pause"
    elif wish == "categorise":
        changes["category"] = " ".join(posted(request, "category").split())
    elif wish == "schedule":
        changes["schedule"] = schedules.from_form(posted(request, "schedule"), posted(request, "time"))
    count = source_lists.edit_many(agent, ids, changes) if changes else 0
    return Message(f"Sources changed: {count}.", f"已修改 {count} 个信息源。")


def _remove(request: HttpRequest, agent: Agent, ids: Sequence[str]) -> HttpResponse:
    what = Message(f"{len(ids)} sources", f"这 {len(ids)} 个信息源")
    if len(ids) == 1:
        name = sources.find(agent, ids[0]).source.name
        what = Message(name, f"“{name}”")
    kept = Message(
        "Nothing more is gathered from it. What has been gathered stays.", "今后不再采集。已采集的内容会保留。"
    )
    confirm(request, Message(f"Remove {what.en}?", f"删除{what.zh}？"), kept, Message("Remove", "删除"))
    count = source_lists.remove_many(agent, ids)
    notify(request, Message(f"Sources removed: {count}.", f"已删除 {count} 个信息源。"))
    back = go_back(request)
    return back if back.url.startswith("/sources/?") else redirect("/sources/")


@page
def one_source(request: HttpRequest, agent: Agent, source_id: str) -> HttpResponse:
    shown, tried = sources.find(agent, source_id), None
    if request.method == "POST":
        with reporting_refusal(request):
            changes = source_form.changes(request)
            if posted(request, "do") == "preview":
                tried = preview.preview_stored(agent, source_id, changes)
            else:
                if advice := sources.edit(agent, source_id, changes).advice:
                    warn(request, advice)
                notify(request, Message("Saved.", "已保存。"))
                return redirect(request.path)
    source, problem = shown.source, shown.health.detail
    context = {
        "row": _row(agent, shown, agent.home.settings(Scheduling).sources, _DAYS_ON_ITS_PAGE),
        "source": source,
        "health": shown.health,
        "refused_host": problem and refused_host(problem),
        "preview": tried,
        "sample_html": tried and sample_html(tried),
        "found_kind": tried and source_form.KINDS[tried.trial.kind],
        "location": request.POST.get("location", source.location),
        "was_location": request.POST.get("was-location", source.location),
        **source_form.form_for(request, agent, source.kind, source),
    }
    return render(request, "console/source.html", context)
