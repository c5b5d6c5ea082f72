"""A source's form, made from the table of options, so that a new option appears in it by itself."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from django.http import HttpRequest

from extranet_agent.console import schedules
from extranet_agent.console.pages import posted
from extranet_agent.model.options import OPTIONS, Option, as_text, parse_options
from extranet_agent.model.source import Source
from extranet_agent.operations import providers, secrets, source_lists
from extranet_agent.operations.agent import Agent
from extranet_agent.settings.schedule import Scheduling
from shared.errors import InputError
from shared.messages import Message

KINDS = {
    "auto": Message("To be detected", "自动识别"),
    "feed": Message("Feed", "订阅源"),
    "sitemap": Message("Sitemap", "站点地图"),
    "page": Message("Single page", "单个网页"),
    "list": Message("List page", "列表页"),
    "keyword": Message("Keyword", "关键词"),
    "mail": Message("Mail folder", "邮件文件夹"),
    "imap": Message("Mailbox", "邮箱"),
    "script": Message("Script", "脚本"),
}
_WEB_KINDS = ("auto", "feed", "sitemap", "page", "list")
_TYPES = {
    "text": Message("Text", "文字"),
    "pictures": Message("Pictures", "图片"),
    "attachments": Message("Attachments", "附件"),
}
_LABELS = {
    "any_terms": "Any of these terms",
    "all_terms": "All of these terms",
    "none_terms": "None of these terms",
    "types": "What to gather",
    "max_age_days": "Oldest, in days",
    "ends": "Last day",
    "list_depth": "Pages of the list",
    "filter_file": "Filter file",
}
_HELP = {
    "kind": Message("Change it only if it is detected wrongly.", "仅在识别有误时才需要修改。"),
    "limited": Message(
        "Closed on the portal until its administrator says who may read it.",
        "在门户管理员指定可见范围之前，对所有读者关闭。",
    ),
    "ends": Message("It is not polled after this day.", "此日期之后不再采集。"),
}
_FIRST = ("name", "category", "schedule")
_MAILBOX_ONLY = ("secret", "oauth_url", "oauth_client", "oauth_secret", "oauth_scope")
_SHOWN_FOR = {
    **dict.fromkeys(_MAILBOX_ONLY, ("imap",)),
    "kind": _WEB_KINDS,
    "senders": ("mail", "imap"),
    "providers": ("keyword",),
    "list_depth": ("auto", "list"),
}


@dataclass(frozen=True)
class Field:
    name: str
    label: Message
    help: Message | None
    widget: str
    value: str
    was: str
    """What the source held when the form was first shown."""
    choices: Sequence[tuple[str, Message]] = ()

    @property
    def ticked(self) -> list[str]:
        return self.value.split(", ")


def texts_of(source: Source) -> dict[str, str]:
    return {option.field: as_text(getattr(source, option.field)) for option in OPTIONS}


def typed(request: HttpRequest) -> dict[str, str]:
    """The text of each option that the form showed. A box that is not ticked sends nothing."""
    texts = {}
    for name in (option.field for option in OPTIONS if f"was-{option.field}" in request.POST):
        texts[name] = ", ".join(request.POST.getlist(name)) if name in ("types", "providers") else posted(request, name)
    return texts


def changes(request: HttpRequest) -> dict[str, Any]:
    """Only what was changed in this form, so that an old tab undoes nobody's work. Raises GapferryError."""
    texts = {name: text for name, text in typed(request).items() if text != posted(request, f"was-{name}")}
    if texts.get("types") == "":
        raise InputError(Message("Tick at least one thing to gather.", "请至少勾选一种内容类型。"))
    if "schedule" in texts:
        texts["schedule"] = schedules.from_form(texts["schedule"], posted(request, "time"))
    return parse_options(texts)


def form_for(request: HttpRequest, agent: Agent, kind: str, source: Source | None = None) -> dict[str, Any]:
    """The context of console/parts/options.html."""
    stored, sent = texts_of(source or Source(location="-")), typed(request)
    fields = []
    for option in OPTIONS:
        name = option.field
        if not option.help or kind not in _SHOWN_FOR.get(name, (kind,)) or (name in _MAILBOX_ONLY and not source):
            continue
        was = posted(request, f"was-{name}") if name in sent else stored[name]
        widget, choices = _widget(agent, option, stored[name])
        label = Message(_LABELS.get(name, option.name.replace("-", " ").capitalize()), option.chinese)
        fields.append(Field(name, label, _HELP.get(name, option.help), widget, sent.get(name, was), was, choices))
    first = [field for field in fields if field.name in _FIRST or field.widget == "switch"]
    more = [field for field in fields if field not in first]
    return {
        "first_fields": first,
        "more_fields": more,
        "more_open": any(field.value != field.was for field in more),
        "categories": source_lists.categories(agent),
    }


def _widget(agent: Agent, option: Option, stored: str) -> tuple[str, Sequence[tuple[str, Message]]]:
    name = option.field
    if name == "schedule":
        return "schedule", schedules.choices(stored, agent.home.settings(Scheduling).sources)
    if name == "kind":
        return "select", [(kind, KINDS[kind]) for kind in _WEB_KINDS]
    if name == "types":
        return "ticks", list(_TYPES.items())
    if name == "providers":
        enabled = [one.name for one in providers.listing(agent) if one.enabled]
        return "ticks", _plain([*enabled, *filter(None, stored.split(", "))])
    if name in ("secret", "oauth_secret"):
        return "select", _plain(["", stored, *secrets.names(agent)])
    if Source.model_fields[name].annotation is bool:
        return "switch", ()
    return {"headers": "lines", "ends": "date"}.get(name, "text"), ()


def _plain(names: Sequence[str]) -> list[tuple[str, Message]]:
    return [(name, Message(name, name)) for name in dict.fromkeys(names)]
