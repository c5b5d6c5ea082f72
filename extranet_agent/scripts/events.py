"""From an EVENT and what it found to the action that the browser performs."""

from dataclasses import replace
from urllib.parse import quote

from extranet_agent.html.parsing import absolute
from extranet_agent.scripts.browsing.trail import Action
from extranet_agent.scripts.errors import StepFailed
from extranet_agent.scripts.language import EVENT_TYPES, VARIABLE_REFERENCE, Step, event_type
from extranet_agent.scripts.scope import Scope
from extranet_agent.scripts.snapshot import Found
from extranet_agent.secrets import REFERENCE
from shared.messages import Message


def action_for(event: Step, target: Found | None, scope: Scope) -> Action | None:
    """None when there is nothing to act on. Raises StepFailed."""
    kind = event_type(event["type"]) or ("ONCLICK" if target and target.is_element else "URL")
    if kind not in EVENT_TYPES:
        raise StepFailed(Message(f"There is no event type {kind}.", f"没有 {kind} 这种事件类型。"))
    if target is None:
        if event["xpath"] or event["onvar"]:
            return None
        return Action(kind) if kind == "SCROLL" else _written_address(kind, event["value"], scope)
    if kind == "URL" or (kind == "DOWNLOAD" and not target.is_element):
        if target.address and not target.address.lower().startswith(("javascript:", "#")):
            base = target.node.document.base if target.node else scope.state.snapshot.url
            return _open(kind, absolute(base, target.address), scope)
        if not target.address and not target.is_element:
            return None
        kind = "ONCLICK" if kind == "URL" else kind
    return _on_element(kind, event, target, scope)


def _open(kind: str, url: str, scope: Scope) -> Action:
    if not url.startswith(("http://", "https://")):
        raise StepFailed(
            Message("What was found is not a web address. Check the XPath.", "找到的内容不是网址。请检查 XPath。")
        )
    return Action(kind, url, referrer=scope.state.snapshot.url.partition("#")[0])


def _written_address(kind: str, template: str, scope: Scope) -> Action:
    if not VARIABLE_REFERENCE.fullmatch(template):
        template = VARIABLE_REFERENCE.sub(lambda name: quote(scope.filled_in(name[0])), template)
        if REFERENCE.search(template) and template.startswith("http"):
            return replace(_open(kind, template, scope), has_secrets=True)
    return _open(kind, absolute(scope.state.snapshot.documents[0].base, scope.filled_in(template)), scope)


def _on_element(kind: str, event: Step, target: Found, scope: Scope) -> Action:
    node = target.node and scope.state.snapshot.same(target.node)
    if not node:
        raise StepFailed(
            Message(
                "This event needs an element of the page as it now is. Find the element again with an xpath.",
                "此事件需要当前页面上的元素。请用 xpath 重新查找该元素。",
            )
        )
    written = f"{{secret:{event['secret']}}}" if event["secret"] else event["value"]
    has_secrets = bool(REFERENCE.search(written))
    value = written if has_secrets else scope.filled_in(written)
    return Action(kind, value, (node.document.frame, *node.identity), has_secrets=has_secrets)
