"""Adding sources: an address, a keyword, a mailbox, or a whole list."""

import tempfile
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from extranet_agent.console import source_form
from extranet_agent.console.pages import action, confirm, page, posted
from extranet_agent.console.sample import sample_html
from extranet_agent.console.views.settings import refused_host
from extranet_agent.model.errors import AlreadyAdded
from extranet_agent.operations import mailboxes, preview, providers, source_files, sources
from extranet_agent.operations.agent import Agent
from extranet_agent.operations.preview import Preview
from extranet_agent.operations.sources import ShownSource
from shared.errors import GapferryError, InputError
from shared.messages import Message
from shared.web.responses import download, notify, reporting_refusal, warn

_Values = dict[str, Any]
_MAIL_BOXES = ("service", "user", "server", "folder", "tenant", "client")


def _form(
    request: HttpRequest,
    agent: Agent,
    name: str,
    kind: str,
    look: Callable[[_Values], Preview],
    add: Callable[[_Values], ShownSource],
    **more: object,
) -> HttpResponse:
    tried, problem = None, None
    if request.method == "POST":
        try:
            options = source_form.changes(request)
            if posted(request, "do") == "add":
                return _added(request, add(options))
            tried = look(options)
        except AlreadyAdded as error:
            warn(request, Message("This is a source already. Nothing was added.", "该信息源已存在，未重复添加。"))
            return redirect(f"/sources/{error.source_id}/")
        except GapferryError as error:
            problem = error.message
    context = {
        "preview": tried,
        "sample_html": tried and sample_html(tried),
        "found_kind": tried and source_form.KINDS[tried.trial.kind],
        "problem": problem,
        "refused_host": problem and refused_host(problem),
        "location": posted(request, "location") or request.GET.get("location", ""),
        **source_form.form_for(request, agent, kind),
    }
    return render(request, f"console/add_{name}.html", context | more)


def _added(request: HttpRequest, added: ShownSource) -> HttpResponse:
    request.session.pop("mailbox", None)
    if added.advice:
        warn(request, Message("It was added.", "已添加。") + added.advice)
    else:
        notify(request, Message("It was added, and gathering begins in a moment.", "已添加，即将开始采集。"))
    return redirect(f"/sources/{added.source.id}/")


def _located(request: HttpRequest, agent: Agent, name: str, kind: str, **more: object) -> HttpResponse:
    place = {"location": posted(request, "location"), "kind": kind}
    return _form(
        request,
        agent,
        name,
        kind,
        lambda options: preview.preview_new(agent, place | options),
        lambda options: sources.add(agent, place | options),
        **more,
    )


@page
def address(request: HttpRequest, agent: Agent) -> HttpResponse:
    return _located(request, agent, "address", "auto")


@page
def keyword(request: HttpRequest, agent: Agent) -> HttpResponse:
    offered = providers.listing(agent)
    return _located(
        request, agent, "keyword", "keyword", providers=offered, any_enabled=any(one.enabled for one in offered)
    )


@action
def choose_provider(request: HttpRequest, agent: Agent) -> Message:
    name, url = posted(request, "name"), posted(request, "url")
    if posted(request, "do") == "disable":
        providers.disable(agent, name)
        return Message(f"No keyword goes to {name} any more.", f"不再向 {name} 发送关键词。")
    question = Message(f"Send keywords to {name}?", f"把关键词发送给 {name}？")
    confirm(request, question, providers.terms(agent, name, url), Message("Enable", "启用"))
    providers.enable(agent, name, url)
    return Message(f"{name} is enabled.", f"已启用 {name}。")


@page
def mailbox(request: HttpRequest, agent: Agent) -> HttpResponse:
    account = mailboxes.MailAccount(**{name: posted(request, name) for name in _MAIL_BOXES})
    # The password waits in memory between the test and saving, for this very account, and never goes back to the page.
    whose, kept = request.session.get("mailbox", ("", ""))
    password = posted(request, "password") or (kept if whose == repr(account) else "")
    if password:
        request.session["mailbox"] = (repr(account), password)
    filled = replace(account, password=password)
    return _form(
        request,
        agent,
        "mailbox",
        "imap",
        lambda options: mailboxes.try_mailbox(agent, filled, options),
        lambda options: mailboxes.add_mailbox(agent, filled, options),
        account=account,
        has_password=bool(password),
    )


@page
def lists(request: HttpRequest, agent: Agent) -> HttpResponse:
    imported = None
    if request.method == "POST":
        with reporting_refusal(request), tempfile.TemporaryDirectory() as folder:
            if not (upload := request.FILES.get("file")):
                raise InputError(Message("Choose a CSV or OPML file first.", "请先选择 CSV 或 OPML 文件。"))
            path = Path(folder, "list")
            path.write_bytes(upload.read())
            imported = source_files.import_file(agent, path)
    return render(request, "console/add_list.html", {"imported": imported})


@action
def download_list(request: HttpRequest, agent: Agent) -> HttpResponse:
    name, media_type = (
        ("sources.opml", "text/x-opml") if posted(request, "as") == "opml" else ("sources.csv", "text/csv")
    )
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, name)
        exported = source_files.export_file(agent, path)
        if left_out := exported.private + exported.unfit:
            why = Message(
                f"Addresses that act as passwords: {exported.private}. "
                f"Sources that OPML cannot hold: {exported.unfit}.",
                f"地址本身相当于密码的有 {exported.private} 个；OPML 无法容纳的有 {exported.unfit} 个。",
            )
            question = Message(
                f"Download without {left_out} of the sources?", f"有 {left_out} 个信息源不会写入文件，仍要下载吗？"
            )
            confirm(request, question, why, Message("Download", "下载"))
        return download(path.read_bytes(), name, media_type)
