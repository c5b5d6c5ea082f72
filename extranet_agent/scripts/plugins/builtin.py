"""The plug-ins that come with Gapferry. They use only what any plug-in may."""

import re
from collections.abc import Mapping, Sequence
from functools import partial
from html import escape

from extranet_agent.scripts.plugins.context import Item, PageContext, Plugin
from shared.urls import canonical

COLUMN_PARAMS = ("Columns", "Title", "Link", "Date", "Snippet", "Body", "Key", "base")
"""The PARAMs whose values are names of variables."""
_PROSE_CHARACTERS = 200


def column_names(text: str) -> list[str]:
    return [name.strip() for name in re.split("[,，、;；]", text) if name.strip()]


def log(page: PageContext) -> None:
    for name in page.params:
        page.log(f"{name} = {page.param(name)}")


def set_variable(page: PageContext) -> None:
    xpath = page.param("xpath")
    page.set_variable(page.param("name"), page.extract(xpath, page.param("base")) if xpath else page.param("value"))


def unique_url_event(page: PageContext) -> None:
    for item in page.extract(page.param("xpath", "."), page.param("base")):
        # A link that only a script can follow is known by its markup.
        key = canonical(item.link) if item.link else page.url + item.html
        if key not in page.memory:
            page.memory[key] = True
            page.issue_event(item, page.param("type"), page.param("PageScript"))


def _save(page: PageContext, ending: str = "") -> None:
    table = page.param("TableName", "Rows")
    rows = page.rows(column_names(page.param("Columns")))
    file = ending and page.param("File", table).removesuffix(ending) + ending
    page.save_rows(table, [{name: item.text for name, item in row.items()} for row in rows], file=file)


def _roles(page: PageContext, *roles: str) -> tuple[dict[str, str], list[dict[str, Item]]]:
    """Which variable plays each role (the one its PARAM names, else the one of that name), and the rows."""
    named = {role: page.param(role) for role in roles if page.param(role)}
    rows = page.rows(column_names(page.param("Columns")))
    columns = list(rows[0]) if rows else []
    if not set(named.values()) <= set(columns):
        rows = page.rows([*columns, *named.values()])
    return {role: role for role in roles if role in columns} | named, rows


def _text(row: Mapping[str, Item], roles: Mapping[str, str], role: str) -> str:
    return row[roles[role]].text if role in roles else ""


def _fields(row: Mapping[str, Item], roles: Mapping[str, str]) -> dict[str, str]:
    return {name: item.text for name, item in row.items() if name not in roles.values()}


def emit_leads(page: PageContext) -> None:
    """A row with no link to follow is itself the article."""
    given, rows = _roles(page, "Title", "Link", "Date", "Snippet", "Key", "Body")
    if rows and _emit_opened_page(page, {"Title": next(iter(rows[0]))} | given, rows[0]):
        return
    for row in rows:
        roles = {"Title": next(iter(row))} | given
        title, published, fields = _text(row, roles, "Title"), _text(row, roles, "Date"), _fields(row, roles)
        if link := row[roles.get("Link", roles["Title"])].link:
            snippet = _text(row, roles, "Snippet") or _text(row, roles, "Body")
            page.emit_lead(link, title, published=published, snippet=snippet, fields=fields)
        elif title:
            listed = "".join(f"<p>{escape(name)}: {escape(item.text)}</p>" for name, item in row.items() if item.text)
            body = row[roles["Body"]].html if _text(row, roles, "Body") else listed
            key = _text(row, roles, "Key") or listed
            page.emit_article(title, html=body, key=key, published=published, fields=fields or {roles["Title"]: title})


def _emit_opened_page(page: PageContext, roles: dict[str, str], row: Mapping[str, Item]) -> bool:
    """A page with one title, which leads nowhere, is an article and not a list. False if this is not such a page."""
    title = roles["Title"]
    if row[roles.get("Link", title)].link or (len(page.get_variable(title)) != 1 and roles.get("Body") != title):
        return False
    others = {name: sum(len(item.text) for item in page.get_variable(name)) for name in _fields(row, roles)}
    if "Body" not in roles and max(others.values(), default=0) >= _PROSE_CHARACTERS:
        roles = roles | {"Body": max(others, key=lambda name: others[name])}
    body = "" if roles.get("Body", title) == title else _joined(page.get_variable(roles["Body"]))
    if not page.is_own_page and not body:
        return False
    if "Body" not in roles and others:
        return False
    heading = "" if roles.get("Body") == title else row[title].text
    words = heading + "".join(item.text for item in page.get_variable(roles.get("Body", title)))
    key = _text(row, roles, "Key") or ("" if page.is_own_page else words)
    page.emit_article(heading, html=body, key=key, published=_text(row, roles, "Date"), fields=_fields(row, roles))
    return True


def _joined(parts: Sequence[Item]) -> str:
    return "".join(f"<div>{part.html}</div>" for part in parts)


def emit_article(page: PageContext) -> None:
    roles, rows = _roles(page, "Title", "Body", "Date", "Key")
    row = rows[0] if rows else {}
    roles = roles if row else {}
    page.emit_article(
        _text(row, roles, "Title"),
        html="".join(item.html for item in page.get_variable(roles["Body"])) if "Body" in roles else "",
        key=_text(row, roles, "Key"),
        published=_text(row, roles, "Date"),
        fields=_fields(row, roles),
    )


BUILTIN: dict[str, Plugin] = {
    "Log": log,
    "SetVariable": set_variable,
    "UniqueUrlEvent": unique_url_event,
    "SaveIntoDB": _save,
    "SaveAsXml": partial(_save, ending=".xml"),
    "SaveAsCsv": partial(_save, ending=".csv"),
    "SaveAsJsonLines": partial(_save, ending=".jsonl"),
    "SaveDownload": PageContext.save_download,
    "EmitLeads": emit_leads,
    "EmitArticle": emit_article,
}
BY_LOWER_NAME = {name.lower(): plugin for name, plugin in BUILTIN.items()}


def builtin_name(code: str) -> str:
    """In lower case, or "" if `code` names no built-in plug-in."""
    name = code.strip().lower().removeprefix("bodedlet.")
    return name if name in BY_LOWER_NAME else ""
