"""Settings, known sticks and secrets."""

import re
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from extranet_agent.console import schedules
from extranet_agent.console.pages import action, confirm, page, posted, posted_folder
from extranet_agent.console.setting_fields import EDITABLE
from extranet_agent.console.source_form import Field
from extranet_agent.operations import ferry, secrets, settings, source_lists, sticks
from extranet_agent.operations.agent import Agent
from extranet_agent.settings.fetching import Fetching
from shared.errors import InputError
from shared.messages import Message
from shared.settings import Section
from shared.web.responses import notify, reporting_refusal

_REFUSED_HOST = re.compile(r"(\S+) has a private or local address")
_PASSWORD_IN_ADDRESS = re.compile(r"(?<=://).*@")


def refused_host(problem: Message) -> str:
    """The host that the address policy refused, if that is the problem."""
    return found[1] if (found := _REFUSED_HOST.search(problem.en)) else ""


@page
def overview(request: HttpRequest, agent: Agent) -> HttpResponse:
    if request.method == "POST":
        with reporting_refusal(request):
            settings.change(agent, _changes(request))
            notify(request, Message("Saved.", "已保存。"))
            return redirect(request.path)
    context = {
        "fields": [_field(request, agent, *editable) for editable in EDITABLE],
        "known": sticks.listing(agent).items(),
        "sticks": ferry.offered_sticks(agent),
    }
    return render(request, "console/settings.html", context)


def _field(request: HttpRequest, agent: Agent, model: type[Section], name: str, label: Message) -> Field:
    value, facts = getattr(agent.home.settings(model), name), model.model_fields[name]
    is_list = isinstance(value, tuple)
    text = "\n".join(value) if is_list else _PASSWORD_IN_ADDRESS.sub("***@", str(value))
    shown, was = request.POST.get(name, text), request.POST.get(f"was-{name}", text)
    if name == "sources":
        about = Message("For sources that have none of their own.", "用于未单独设置计划的信息源。")
        return Field(name, label, about, "schedule", shown, was, schedules.choices(text, text)[1:])
    extra = facts.json_schema_extra
    about = Message(facts.description or "", str(extra["zh"]) if isinstance(extra, dict) else "")
    if is_list:
        about += Message("One a line.", "每行一个。")
    return Field(name, label, about, "lines" if is_list else "text", shown, was)


def _changes(request: HttpRequest) -> dict[type[Section], dict[str, Any]]:
    changes: dict[type[Section], dict[str, Any]] = {}
    for model, name, _ in EDITABLE:
        if (text := posted(request, name)) != posted(request, f"was-{name}"):
            value: Any = schedules.from_form(text, posted(request, "time")) if name == "sources" else text
            if isinstance(model.model_fields[name].default, tuple):
                value = [line.strip().strip('"“”') for line in text.split("\n") if line.strip()]
            changes.setdefault(model, {})[name] = value or None
    return changes


@action
def allow_host(request: HttpRequest, agent: Agent) -> Message:
    host = posted(request, "host")
    if not re.fullmatch(r"[\w.:\[\]-]+", host):
        raise InputError(Message("That is not a host's name. Use Settings.", "这不是有效的主机名。请在“设置”中添加。"))
    confirm(
        request,
        Message(f"Allow fetching from {host}?", f"允许从 {host} 采集？"),
        Message(
            "It is on this computer or its local network. Any feed, mail or request could then make the agent read "
            "from it and carry that inside. Allow it only if you know what runs there.",
            "它位于本机或本地网络。允许之后，任何订阅源、邮件或内网请求都可能让采集端读取其内容并带入内网。请仅在清楚该主机用途时才允许。",
        ),
        Message("Allow", "允许"),
    )
    allowed = dict.fromkeys([*agent.home.settings(Fetching).allow_hosts, host])
    settings.change(agent, {Fetching: {"allow_hosts": list(allowed)}})
    if waiting := request.POST.getlist("id"):
        source_lists.poll_now(agent, waiting)
    return Message(f"{host} may now be fetched.", f"已允许从 {host} 采集。")


@action
def add_stick(request: HttpRequest, agent: Agent) -> Message:
    name = sticks.add(agent, posted_folder(request), posted(request, "name"))
    return Message(f"{name} is known.", f"已登记 {name}。")


@action
def forget_stick(request: HttpRequest, agent: Agent) -> Message:
    name = posted(request, "name")
    sticks.remove(agent, name)
    return Message(f"Forgot {name}.", f"已取消登记 {name}。")


@page
def list_secrets(request: HttpRequest, agent: Agent) -> HttpResponse:
    return render(request, "console/secrets.html", {"secrets": secrets.listing(agent).items()})


@action
def store_secret(request: HttpRequest, agent: Agent) -> Message:
    name = posted(request, "name")
    if name.lower() in secrets.names(agent) and "replace" not in request.POST:
        raise InputError(
            Message(
                f"There is a secret called {name} already. Use its Replace button, or another name.",
                f"已有名为 {name} 的密码。请点击它的“更换”按钮，或换一个名称。",
            )
        )
    secrets.store(agent, name, request.POST.get("value", ""))
    return Message("It is stored, and will never be shown.", "已保存，今后不会再显示。")


@action
def remove_secret(request: HttpRequest, agent: Agent) -> Message:
    name = posted(request, "name")
    users = ", ".join(secrets.users(agent, name))
    harm = Message(f"{users} will fail without it.", f"删除后 {users} 将无法采集。")
    if not users:
        harm = Message("A script that signs in with it will fail.", "删除后，用它登录的脚本将无法运行。")
    confirm(request, Message(f"Delete the secret {name}?", f"删除密码 {name}？"), harm, Message("Delete", "删除"))
    secrets.remove(agent, name)
    return Message(f"Deleted {name}.", f"已删除 {name}。")
