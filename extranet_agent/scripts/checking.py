"""Finds a script's mistakes without running it."""

import difflib
import re
from collections.abc import Callable, Collection, Iterable, Iterator

from extranet_agent import secrets
from extranet_agent.scripts import xpaths
from extranet_agent.scripts.errors import WRITTEN_PASSWORD, Mistake, already_set
from extranet_agent.scripts.language import (
    EVENT_TYPES,
    KEY_TYPES,
    VARIABLE_REFERENCE,
    VERSION,
    Step,
    event_type,
    pages_of,
)
from extranet_agent.scripts.plugins.builtin import COLUMN_PARAMS, builtin_name, column_names
from extranet_agent.scripts.plugins.loading import Plugins
from shared.errors import GapferryError
from shared.home import Home
from shared.messages import Message
from shared.urls import is_web_url

_STEPS = "VAR EVENT FOREACH BODEDLET WAIT"
# For each element: the attributes that it needs, those that it may have, and its children.
GRAMMAR = {
    tag: tuple(part.split() for part in parts)
    for tag, parts in {
        "BODED": ("", "name version", "INIT PAGE"),
        "INIT": ("url page", "", ""),
        "PAGE": ("name", "", _STEPS),
        "VAR": ("name", "xpath onvar frame value", ""),
        "EVENT": ("", "xpath type page value secret onvar frame repeat optional name", ""),
        "FOREACH": ("name", "xpath onvar frame", _STEPS),
        "WAIT": ("", "xpath seconds frame optional", ""),
        "BODEDLET": ("code", "archive name", "PARAM"),
        "PARAM": ("name", "value", ""),
    }.items()
}
_NUMBERS = {"repeat": (r"[1-9]\d{0,2}", "1-999"), "seconds": (r"[0-5]?\d?\d(\.\d+)?", "0-599")}
_ANY = "*"
"""Among the known names once a plug-in has run that may have set any."""


def find_mistakes(script: Step, home: Home, plugins: Plugins, *, need_secrets: bool = True) -> list[Mistake]:
    if script.tag != "BODED":
        return [Mistake(script.line, Message("A script begins with <BODED>.", "脚本必须以 <BODED> 开头。"))]
    if script["version"] not in ("", VERSION):
        cause = Message("This script is for a newer Gapferry. Upgrade it.", "该脚本需要更新版本的 Gapferry，请升级。")
        return [Mistake(script.line, cause)]
    found = [*_outline(script), *_scopes(script)]
    for step in (script, *script.descendants()):
        if step.tag in GRAMMAR:
            found += _misplaced(step)
            causes = [*_attributes(step), *_meaning(step), *_page_names(step, pages_of(script))]
            if step["code"]:
                causes += _refusal(plugins.find, step["code"])
            for name in secret_names(step) if need_secrets else ():
                causes += _refusal(lambda name: secrets.get(home, name), name)
            found += [Mistake(step.line, cause) for cause in causes]
    return sorted(dict.fromkeys(found), key=lambda mistake: mistake.line)


def secret_names(step: Step) -> list[str]:
    return [*filter(None, [step["secret"]]), *secrets.REFERENCE.findall(step["value"] + step["url"])]


def _refusal(attempt: Callable[[str], object], text: str) -> list[Message]:
    try:
        attempt(text)
    except GapferryError as error:
        return [error.message]
    return []


def _choices(typed: str, names: Iterable[str]) -> Message:
    spellings = {name.lower(): name for name in names}
    if close := difflib.get_close_matches(typed.lower(), spellings, 1):
        return Message(f"Did you mean {spellings[close[0]]}?", f"是否想写 {spellings[close[0]]}？")
    if listed := ", ".join(spellings.values()):
        return Message(f"Choose from: {listed}.", f"可选：{listed}。")
    return Message("Remove it.", "请删除。")


def _outline(script: Step) -> Iterator[Mistake]:
    if len(script.all("INIT")) != 1:
        yield Mistake(script.line, Message("A script needs exactly one INIT.", "脚本必须有且只有一个 INIT。"))
    for page in script.all("PAGE"):
        if pages_of(script)[name := page["name"]] is not page:
            yield Mistake(
                page.line, Message(f"Two pages are named {name}. Rename one.", f"有两个页面名为 {name}，请改名。")
            )


def _misplaced(step: Step) -> Iterator[Mistake]:
    allowed = GRAMMAR[step.tag][2]
    for child in step.children:
        if child.tag not in allowed:
            cause = Message(f"{child.tag} cannot stand in {step.tag}.", f"{child.tag} 不能放在 {step.tag} 中。")
            yield Mistake(child.line, cause + _choices(child.tag, allowed))


def _attributes(step: Step) -> Iterator[Message]:
    needed, optional, _ = GRAMMAR[step.tag]
    for name in needed:
        if not step[name].strip():
            yield Message(f"{step.tag} needs the attribute {name}.", f"{step.tag} 缺少属性 {name}。")
    for name, value in step.attributes.items():
        if name not in needed + optional:
            cause = Message(f"{step.tag} has no attribute {name}.", f"{step.tag} 没有属性 {name}。")
            yield cause + _choices(name, needed + optional)
        elif name in _NUMBERS and not re.fullmatch(_NUMBERS[name][0], value):
            span = _NUMBERS[name][1]
            yield Message(f"{name} must be a number, {span}.", f"{name} 必须是 {span} 之间的数字。")
        elif name == "optional" and value not in ("true", "false"):
            yield Message("optional must be true or false.", "optional 只能是 true 或 false。")


def _meaning(step: Step) -> Iterator[Message]:
    if xpath := step["xpath"] or (step.param("xpath") if builtin_name(step["code"]) else ""):
        yield from _refusal(xpaths.compiled, xpath)
        if xpaths.counts_from_zero(xpath):
            yield Message("XPath counts from 1, so [0] matches nothing.", "XPath 从 1 开始计数，[0] 匹配不到任何内容。")
    if step["url"] and not is_web_url(step["url"]):
        yield Message("The url must start with http:// or https://.", "url 必须以 http:// 或 https:// 开头。")
    if re.match(r"https?://[^/@:]*:(?!\{secret:)[^/@]+@", step["url"]):
        yield WRITTEN_PASSWORD
    located = step["xpath"] or step["onvar"]
    if (step.tag == "FOREACH" and not located) or (step.tag == "VAR" and not (located or "value" in step.attributes)):
        yield Message(f"{step.tag} needs xpath or onvar.", f"{step.tag} 需要 xpath 或 onvar。")
    if step.tag == "WAIT" and not (xpath or step["seconds"]):
        yield Message("WAIT needs xpath or seconds.", "WAIT 需要 xpath 或 seconds。")
    if step.tag == "EVENT":
        yield from _event(step, bool(located))


def _event(step: Step, located: bool) -> Iterator[Message]:
    kind = event_type(step["type"])
    if kind and kind not in EVENT_TYPES:
        yield Message(f"There is no event type {kind}.", f"没有 {kind} 这种事件类型。") + _choices(kind, EVENT_TYPES)
    if not located and kind != "SCROLL" and not (kind in ("", "URL", "DOWNLOAD") and step["value"]):
        yield Message("EVENT needs xpath or onvar.", "EVENT 需要 xpath 或 onvar。")
    if kind in ("FILL", "SELECT", *KEY_TYPES) and not ("value" in step.attributes or step["secret"]):
        yield Message(f"{kind} needs a value.", f"{kind} 需要 value。")
    if step["secret"] and kind != "FILL":
        yield Message('A secret is for type="FILL".', 'secret 只能用于 type="FILL"。')
    if kind == "FILL" and "password" in step["xpath"].lower() and step["value"] and not secret_names(step):
        yield WRITTEN_PASSWORD


def _called(step: Step) -> str:
    return step.param("PageScript") if builtin_name(step["code"]) == "uniqueurlevent" else step["page"]


def _page_names(step: Step, pages: Collection[str]) -> Iterator[Message]:
    if (name := _called(step)) and name not in pages:
        yield Message(f"No PAGE is named {name}.", f"没有名为 {name} 的 PAGE。") + _choices(name, pages)


def _scopes(script: Step) -> list[Mistake]:
    """A page may use the variables that every one of its callers has."""
    pages, found = pages_of(script), dict[str, list[Mistake]]()
    inherited: dict[str, set[str]] = {}
    calls = [(start["page"], set[str]()) for start in script.all("INIT")]
    while calls or (calls := [(name, {_ANY}) for name in pages if name not in inherited][:1]):
        name, known = calls.pop()
        if name in pages and (name not in inherited or not inherited[name] <= known):
            inherited[name] = inherited.get(name, known) & known
            found[name] = list(_block(pages[name], inherited[name], set(), calls))
    return [mistake for mistakes in found.values() for mistake in mistakes]


def _block(block: Step, outer: set[str], own: set[str], calls: list[tuple[str, set[str]]]) -> Iterator[Mistake]:
    for step in block.children:
        known, builtin = outer | own, builtin_name(step["code"])
        used = [step["onvar"], *VARIABLE_REFERENCE.findall(step["value"])]
        used += [name for param in COLUMN_PARAMS if builtin for name in column_names(step.param(param))]
        for name in used:
            if name and name not in known and _ANY not in known:
                cause = Message(f"No variable {name} is set before this step.", f"此步骤之前没有设置变量 {name}。")
                yield Mistake(step.line, cause + _choices(name, sorted(known)) if known else cause)
        if step.tag == "FOREACH":
            yield from _block(step, known, {step["name"]}, calls)
        if _called(step):
            calls.append((_called(step), known))
        if step.tag == "BODEDLET" and not builtin:
            own.add(_ANY)
        if name := step["name"] if step.tag == "VAR" else step.param("name") if builtin == "setvariable" else "":
            if name in own:
                yield Mistake(step.line, already_set(name))
            own.add(name)
