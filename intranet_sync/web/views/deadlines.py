"""The Deadlines page, its calendar, and a reader's dismissals and corrections."""

import re
from datetime import date, time, timedelta

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils import timezone
from django.views.decorators.http import require_POST

from intranet_sync.library.models import Article
from intranet_sync.library.upkeep.reindexing import unread_facts
from intranet_sync.people import deadlines
from intranet_sync.web.access import curating_viewer, reading, reading_by_token, signed_in, visible_article
from intranet_sync.web.agenda import agenda_of
from intranet_sync.web.application import web_settings
from intranet_sync.web.exports.calendar import calendar_bytes
from intranet_sync.web.forms import page_number, posted
from intranet_sync.web.list_query import typed_day
from shared.errors import InputError
from shared.messages import Message, verbatim
from shared.notices.spelling import folded, time_of
from shared.web.responses import download, go_back, notify, reporting_refusal, said
from shared.web.staleness import require_unchanged

_PAGE_SIZE = 50
_KEPT_IN_CALENDAR = timedelta(days=90)
_TABS = ("mine", "all", "passed", "dismissed")


@reading
def page(request: HttpRequest) -> HttpResponse:
    show, today, number = _tab(request, _TABS), timezone.localdate(), page_number(request)
    coming = agenda_of(request.user, today, date.max)
    if show in ("mine", "all"):
        found = coming.mine if show == "mine" else coming.everything
    else:
        past = agenda_of(request.user, date.min, today - timedelta(days=1), narrow=False)
        found = past.everything[::-1] if show == "passed" else coming.dismissed + past.dismissed[::-1]
    context = {
        "show": show,
        "coming": coming,
        "deadlines": found[(number - 1) * _PAGE_SIZE : number * _PAGE_SIZE],
        "page": {"number": number, "has_next": len(found) > number * _PAGE_SIZE},
        "unread_facts": unread_facts(),
        "feed": request.build_absolute_uri("/deadlines.ics"),
    }
    return render(request, "portal/deadlines.html", context)


@reading_by_token
def calendar(request: HttpRequest) -> HttpResponse:
    agenda = agenda_of(request.user, timezone.localdate() - _KEPT_IN_CALENDAR, date.max)
    found = agenda.mine if _tab(request, _TABS[:2]) == "mine" else agenda.everything
    name = f"{web_settings().site_name} · {said(Message('Deadlines', '截止日期'))}"
    data = calendar_bytes(name, found, request.build_absolute_uri)
    return download(data, "deadlines.ics", "text/calendar; charset=utf-8")


@require_POST
def change(request: HttpRequest, item: str, key: str) -> HttpResponse:
    user, article = signed_in(request), visible_article(curating_viewer(request), item)
    with reporting_refusal(request):
        match posted(request, "action"):
            case "dismiss":
                deadlines.set_dismissed(user, article, key, True)
                notify(request, Message("Dismissed. It is kept under “Dismissed”.", "已忽略，可在“已忽略”中找回。"))
            case "restore":
                deadlines.set_dismissed(user, article, key, False)
            case "reset":
                _require_as_shown(request, article, key)
                deadlines.correct(user, article, key, None, None)
            case _:
                if (day := typed_day(posted(request, "date"))) is None:
                    raise InputError(Message("Give the right date.", "请填写正确的日期。"))
                clock = _typed_time(posted(request, "time"))
                _require_as_shown(request, article, key)
                deadlines.correct(user, article, key, day, clock)
                notify(request, Message("Corrected, for you alone.", "已更正，仅对您本人生效。"))
    return go_back(request, article.link)


def _require_as_shown(request: HttpRequest, article: Article, key: str) -> None:
    for one in deadlines.of_article(request.user, article):
        if one.key == key:
            require_unchanged(request, one.moment, [(Message("Last day", "截止日期"), verbatim(one.moment))])


def _tab(request: HttpRequest, tabs: tuple[str, ...]) -> str:
    if (show := request.GET.get("show") or tabs[0]) not in tabs:
        raise InputError(
            Message(f"“show” must be one of: {', '.join(tabs)}.", f"“show”的值只能是：{'、'.join(tabs)}。")
        )
    return show


def _typed_time(text: str) -> time | None:
    if not text:
        return None
    found = re.fullmatch(r"(\d\d?):(\d\d)(?::00)?", folded(text))
    if found is None or (clock := time_of(int(found[1]), int(found[2]))) is None:
        raise InputError(
            Message(
                f"“{text[:30]}” is not a time. Write it like 17:30.", f"“{text[:30]}”不是时间。请写成 17:30 的形式。"
            )
        )
    return clock
