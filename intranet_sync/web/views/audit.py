"""The auditor's pages. None of them takes a form that changes anything."""

from dataclasses import replace
from datetime import timedelta
from itertools import islice
from pathlib import Path

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import path
from django.utils import timezone
from django.utils.translation import get_language
from django.views.decorators.http import require_safe

from bundle_format.engine.custody import custody_record
from intranet_sync.ferry.sticks import name_of
from intranet_sync.ledger.station import station_of
from intranet_sync.library.transactions import storable
from intranet_sync.operations import audit_log
from intranet_sync.operations.audit_log import Wanted
from intranet_sync.operations.audit_report import report_on
from intranet_sync.operations.audit_words import SUBJECTS
from intranet_sync.people.accounts.roles import Role
from intranet_sync.web.access import requires
from intranet_sync.web.application import current_home, offered_sticks
from intranet_sync.web.forms import page_number
from intranet_sync.web.list_query import typed_day
from shared.messages import Message
from shared.spreadsheets import csv_bytes
from shared.web.responses import download, reporting_refusal, said

_ROWS = 50
_LAST_PAGE = 1_000_000
_MOST_EXPORTED = 100_000
_CHOICES = {"alarms": Message("Refusals and alarms", "拒绝和告警"), **SUBJECTS}


def _wanted(request: HttpRequest) -> Wanted:
    person, subject, stick = (storable(request.GET.get(name, ""), 4000) for name in ("person", "action", "stick"))
    return Wanted(person, subject, stick, typed_day(request.GET.get("from")), typed_day(request.GET.get("to")))


@require_safe
@requires(Role.AUDITOR)
def log(request: HttpRequest) -> HttpResponse:
    wanted, number = _wanted(request), min(page_number(request), _LAST_PAGE)
    entries = list(islice(wanted.entries(newest_first=True), (number - 1) * _ROWS, number * _ROWS + 1))
    context = {
        "wanted": wanted,
        "entries": entries[:_ROWS],
        "page": {"number": number, "has_next": len(entries) > _ROWS},
        "people": audit_log.people(),
        "subjects": _CHOICES.items(),
        "sticks": audit_log.sticks(),
    }
    # Checking the chain reads the whole log.
    if wanted == Wanted() and number == 1:
        with reporting_refusal(request):
            context["chain"] = audit_log.chain(request.GET.get("hash", ""))
        context["may_check"] = True
    return render(request, "audit/log.html", context)


@require_safe
@requires(Role.AUDITOR)
def log_csv(request: HttpRequest) -> HttpResponse:
    entries = _wanted(request).entries()
    rows = list(audit_log.as_rows(islice(entries, _MOST_EXPORTED), get_language()))
    if next(entries, None):
        cut = Message(
            f"Only the first {_MOST_EXPORTED:,} entries are here. Narrow the dates to export the rest.",
            f"此处只有前 {_MOST_EXPORTED:,} 条。请缩小日期范围，以导出其余部分。",
        )
        rows.append([said(cut)])
    return download(csv_bytes(rows), f"audit-{timezone.localdate()}.csv", "text/csv; charset=utf-8")


@require_safe
@requires(Role.AUDITOR)
def report(request: HttpRequest) -> HttpResponse:
    asked, today = _wanted(request), timezone.localdate()
    last_day = asked.last_day or today
    wanted, month_ago = (
        Wanted(first_day=asked.first_day or last_day.replace(day=1), last_day=last_day),
        today.replace(day=1) - timedelta(1),
    )
    context = {"wanted": wanted, "report": report_on(current_home(), wanted), "chain": audit_log.chain()}
    return render(
        request,
        "audit/report.html",
        {**context, "now": timezone.now(), "last_month": (month_ago.replace(day=1), month_ago)},
    )


@require_safe
@requires(Role.AUDITOR)
def custody(request: HttpRequest) -> HttpResponse:
    """What the log says of a stick and, if it is plugged in, whether each file is still as it was signed."""
    home, wanted = current_home(), replace(_wanted(request), person="", subject="")
    plugged_in = {name_of(place) or str(place): place for place in offered_sticks()}
    context: dict[str, object] = {
        "wanted": wanted,
        "sticks": sorted({*audit_log.sticks(), *plugged_in}),
        "now": timezone.now(),
    }
    if wanted.stick:
        context |= {
            "report": report_on(home, wanted),
            "chain": audit_log.chain(),
            "is_plugged_in": wanted.stick in plugged_in,
        }
    if "check" in request.GET:
        with reporting_refusal(request):
            context["record"] = custody_record(station_of(home), _place(plugged_in, wanted.stick))
    return render(request, "audit/custody.html", context)


def _place(plugged_in: dict[str, Path], name: str) -> Path:
    if name not in plugged_in:
        raise Http404
    return plugged_in[name]


urlpatterns = [path("", log), path("log.csv", log_csv), path("report/", report), path("custody/", custody)]
