"""Who may see each source. One form holds every row, and saves the rows that were changed on it."""

import json

from django.contrib.auth.models import Group
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from pydantic import TypeAdapter, ValidationError

from intranet_sync.library.models import Source
from intranet_sync.library.upkeep import curation
from intranet_sync.people.accounts.roles import Role
from intranet_sync.web.access import requires, signed_in
from intranet_sync.web.forms import posted_id
from shared.errors import InputError
from shared.messages import Message, verbatim
from shared.web.questions import Fact, confirm
from shared.web.responses import notify

Limits = dict[int, list[str]]
"""The ids of each limited source's groups, by the source's id."""


@requires(Role.ADMINISTRATOR)
def sources(request: HttpRequest) -> HttpResponse:
    every = list(Source.objects.order_by("name").prefetch_related("groups"))
    if request.method == "POST":
        _save(request, every)
        return redirect("limits")
    context = {"sources": every, "groups": Group.objects.order_by("name"), "limits": json.dumps(_limits(every))}
    return render(request, "portal/manage/sources.html", context)


def _limits(every: list[Source]) -> Limits:
    return {one.id: sorted(str(group.id) for group in one.groups.all()) for one in every if one.limited}


def _save(request: HttpRequest, every: list[Source]) -> None:
    now = _limits(every)
    try:
        shown = TypeAdapter(Limits).validate_json(request.POST["seen"]) if "seen" in request.POST else None
    except ValidationError as error:
        raise InputError(
            Message("The form is damaged. Open the page again.", "表单已损坏。请重新打开本页。")
        ) from error
    wanted: dict[Source, list[str]] = {}
    for source in every if shown is not None else ():
        ticked = sorted(request.POST.getlist(f"groups-{source.id}"))
        if ticked not in ((shown or {}).get(source.id, []), now.get(source.id, [])):
            wanted[source] = ticked
    if "source" in request.POST:
        wanted[get_object_or_404(Source, id=posted_id(request, "source"))] = request.POST.getlist("groups")
    if stale := [source for source in wanted if shown is not None and shown.get(source.id) != now.get(source.id)]:
        question = Message(
            "Since you opened the page, these were changed to what is shown below. Replace that with your ticks?",
            "您打开本页之后，以下信息源已被改为如下设置。确定用您的勾选替换？",
        )
        confirm(request, question, Message("Save mine", "保存我的版本"), facts=[_fact(source) for source in stale])
    if opened := [source for source, ticked in wanted.items() if source.limited and not ticked]:
        question = Message("Open these limited sources to every reader?", "确定向所有读者开放这些受限的信息源？")
        confirm(request, question, Message("Open them", "开放"), facts=[_fact(source) for source in opened])
    groups = list(Group.objects.all())
    with transaction.atomic():
        for source, ticked in wanted.items():
            # A ticked group that has just been deleted must not open the source.
            chosen = [group for group in groups if str(group.id) in ticked] if ticked else None
            curation.limit_source(source, chosen, actor=signed_in(request).username)
    notify(
        request,
        Message(f"Sources whose access was changed: {len(wanted)}.", f"已更改 {len(wanted)} 个信息源的可见范围。"),
    )


def _fact(source: Source) -> Fact:
    if names := ", ".join(group.name for group in source.groups.all()):
        return verbatim(source.name), verbatim(names)
    return verbatim(source.name), Message("Closed to all", "对所有人关闭") if source.limited else Message(
        "Open", "开放"
    )
