"""Backups, the doctor and the audit log."""

from datetime import datetime

from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render

from bundle_format.engine import auditing
from extranet_agent.console import work
from extranet_agent.console.pages import ROWS_A_PAGE, action, confirm, page, posted, posted_folder
from extranet_agent.console.work import ConsoleWork
from extranet_agent.operations import backups
from extranet_agent.operations.agent import Agent
from shared.audit import Entry
from shared.messages import Message
from shared.web.responses import download, said


@page
def overview(request: HttpRequest, agent: Agent) -> HttpResponse:
    latest = ConsoleWork.latest(agent.home)
    shown = latest if latest and (latest.task != "ferry" or not latest.finished_at) else None
    context = {"work": shown, "backup": backups.latest(agent)}
    return render(request, "console/care.html", context)


@action
def begin(request: HttpRequest, agent: Agent) -> None:
    task = posted(request, "task")
    if task not in ("backup", "check", "rebuild", "repair", "give-up"):
        raise Http404
    begun = ConsoleWork.model_validate({"task": task, "actor": agent.actor})
    if task in ("backup", "repair"):
        begun.path = str(folder := posted_folder(request))
        backups.refuse_ferry_stick(folder)
    elif task == "give-up":
        confirm(
            request,
            Message("Give up the files that cannot be mended?", "放弃无法修复的文件？"),
            Message(
                "Old backups will be rotated away again, even if one holds these files. Try them all first.",
                "此后旧备份将恢复轮换删除，即使其中存有这些文件。请先试过所有备份。",
            ),
            Message("Give up the lost files", "放弃丢失的文件"),
        )
    work.start(agent.home, begun)


@page
def audit_log(request: HttpRequest, agent: Agent) -> HttpResponse:
    entries = auditing.find_entries(agent.station, None, request.GET.get("q", "").strip())
    if "csv" in request.GET:
        return download(auditing.as_csv(entries), "audit.csv", "text/csv")
    shown = Paginator(entries[::-1], ROWS_A_PAGE).get_page(request.GET.get("page"))
    return render(request, "console/audit.html", {"page": shown, "rows": [_row(entry) for entry in shown]})


def _row(entry: Entry) -> tuple[Entry, datetime | None, list[tuple[str, object]]]:
    details = [(name, _readable(value)) for name, value in entry.read_details().items() if value not in (None, "", [])]
    try:
        return entry, datetime.fromisoformat(entry.time), details
    except ValueError:  # An entry that was tampered with must still be shown.
        return entry, None, details


def _readable(value: object) -> object:
    if isinstance(value, dict) and value.keys() == {"en", "zh"}:
        return said(Message(**value))
    if isinstance(value, dict):
        return ", ".join(f"{name}: {_readable(inner)}" for name, inner in value.items())
    return ", ".join(str(_readable(each)) for each in value) if isinstance(value, list) else value


@action
def verify(request: HttpRequest, agent: Agent) -> Message:
    last = auditing.verify_log(agent.station, posted(request, "hash"))
    count, mark = (last.number, last.hash[:32]) if last else (0, "")
    return Message(
        f"All {count:,} entries are intact. Note this hash for the next check: {mark}",
        f"全部 {count:,} 条记录完好。请记下此哈希，供下次校验：{mark}",
    )
