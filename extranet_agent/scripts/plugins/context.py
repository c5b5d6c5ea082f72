"""The facade that a plug-in is given. It hands out copies and takes requests, never the browser or the page itself."""

import hashlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from html import escape
from types import MappingProxyType
from typing import Any

from lxml import html as markup

from extranet_agent.links.account_links import is_account_link
from extranet_agent.model.lead import Lead
from extranet_agent.scripts.browsing.browser import Browser
from extranet_agent.scripts.browsing.trail import PageState
from extranet_agent.scripts.errors import StepFailed
from extranet_agent.scripts.interpreter import Interpreter
from extranet_agent.scripts.language import Step
from extranet_agent.scripts.outputs import Outputs
from extranet_agent.scripts.rows import side_by_side
from extranet_agent.scripts.scope import Scope
from extranet_agent.scripts.snapshot import Found
from shared.messages import Message
from shared.text.dates import parse_date
from shared.urls import canonical, is_web_url

_HTML = "text/html; charset=utf-8"


class PluginError(Exception):
    """Raise it to end the branch, with a sentence for the operator."""


@dataclass(frozen=True)
class Item:
    """One value of a variable: an element as it was when it was found, or a string."""

    _found: Found = field(repr=False)

    def __repr__(self) -> str:
        return f"Item({self.text!r})"

    @property
    def text(self) -> str:
        return self._found.text

    @property
    def link(self) -> str:
        """The whole web address that it leads to, or ""."""
        return self._found.link

    @property
    def attributes(self) -> Mapping[str, str]:
        """Empty for a string."""
        node = self._found.node
        return dict(node.element.attrib) if node and self._found.is_element else {}

    @property
    def html(self) -> str:
        node = self._found.node
        if node and self._found.is_element:
            return markup.tostring(node.element, encoding="unicode", with_tail=False)
        return escape(self.text)


class PageContext:
    """The page at the BODEDLET's place in the script. It works only until the plug-in returns."""

    def __init__(
        self,
        interpreter: Interpreter,
        step: Step,
        scope: Scope,
        outputs: Outputs,
        browser: Browser,
        memory: dict[str, Any],
    ) -> None:
        self.params: Mapping[str, str] = MappingProxyType(step.params)
        """The PARAM elements, by their names as written."""
        self.memory = memory
        """This plug-in's own, kept from call to call for one run."""
        self._interpreter = interpreter
        self._step = step
        self._open_scope: Scope | None = scope
        self._outputs = outputs
        # A site may repeat a secret anywhere, so all that leaves by this facade is masked.
        self._vault = browser.vault
        self._browser = browser
        self._last_visit: PageState | None = None

    @property
    def _scope(self) -> Scope:
        if self._open_scope is None:
            raise StepFailed(Message("A plug-in used a page that it had left.", "插件使用了已经离开的页面。"))
        return self._open_scope

    @property
    def url(self) -> str:
        return self._scope.state.snapshot.url

    @property
    def is_own_page(self) -> bool:
        """Whether the page has an address of its own, and is being read whole rather than item by item."""
        return self._scope.state.trail.fetched and self._scope.item is None

    def param(self, name: str, default: str = "") -> str:
        """A PARAM, whatever the case of its name, with each {var:NAME} filled in."""
        return self._scope.filled_in(self._step.param(name)) or default

    def get_variable(self, name: str) -> tuple[Item, ...]:
        return tuple(map(Item, self._scope.get(name)))

    def get_variables(self) -> dict[str, tuple[Item, ...]]:
        """All that can be seen here, those of outer loops and calling pages too."""
        return {name: self.get_variable(name) for name in self._scope.variables}

    def extract(self, xpath: str, base: str | Item = "") -> tuple[Item, ...]:
        """What `xpath` finds from `base`, an item or a variable's name; else from the loop's item or the page."""
        scope = self._scope
        if isinstance(base, Item):
            scope, base = Scope(scope.state, item=base._found), ""
        return tuple(map(Item, scope.locate({"xpath": xpath, "onvar": base, "frame": ""})))

    def set_variable(self, name: str, value: str | Item | Iterable[str | Item]) -> None:
        """Make a new variable for the later steps of this block. One that exists cannot be changed."""
        values = [value] if isinstance(value, str | Item) else value
        self._scope.define(name, [each._found if isinstance(each, Item) else Found(str(each)) for each in values])

    def issue_url_event(self, url: str, page: str = "") -> None:
        """Open an address. See `issue_event` for `page`."""
        self.issue_event(Item(Found(url)), "URL", page)

    def issue_event(
        self, target: str | Item, type: str = "", page: str = "", value: str = "", *, secret: str = ""
    ) -> None:
        """As an EVENT does, on an item or on a variable's first.

        With `page`, the event acts on a replica, which that PAGE reads before this returns. Without it, the
        rest of this block sees what the event did, and no other branch does.
        """
        # A value may have come from a page, so it goes in by a variable, where nothing in it is read as a reference.
        scope = self._scope
        given = {"type": type, "page": page, "secret": secret, "value": "{var: }"}
        event = Step("EVENT", given | {"onvar": target if isinstance(target, str) else ""}, line=self._step.line)
        acting = Scope(scope.state, scope.variables | {" ": (Found(value),)}, depth=scope.depth, route=scope.route)
        call = self._interpreter.event(event, acting, target._found if isinstance(target, Item) else None)
        scope.state = acting.state
        if call:
            del call.scope.variables[" "]
            self._interpreter.descend(call)

    def rows(self, names: Sequence[str] = ()) -> list[dict[str, Item]]:
        """Those variables side by side. By default, the ones that this page has set."""
        columns = {name: self._scope.get(name) for name in names or self._scope.columns}
        return [{name: Item(cell) for name, cell in row.items()} for row in side_by_side(columns)]

    def save_rows(self, table: str, rows: Iterable[Mapping[str, str]], *, file: str = "") -> None:
        """Into the database, or into a file of the output folder whose name ends in .csv, .xml or .jsonl."""
        masked = self._vault.masked
        kept = [{masked(name): masked(str(text)) for name, text in row.items()} for row in rows]
        self._outputs.save(masked(table), kept, masked(file))

    def save_download(self) -> None:
        """Keep the file that the last event downloaded, in the output folder."""
        download = self._scope.state.snapshot.download
        if not download:
            raise StepFailed(
                Message(
                    'Put an EVENT with type="DOWNLOAD" before this step.',
                    '请在此步骤之前加上 type="DOWNLOAD" 的 EVENT。',
                )
            )
        data = self._vault.masked_file(download.data, download.content_type)
        self._outputs.keep_download(self._vault.masked(download.name), data)

    def emit_lead(
        self,
        url: str,
        title: str = "",
        *,
        published: str = "",
        snippet: str = "",
        fields: Mapping[str, str] | None = None,
    ) -> None:
        """Have the agent fetch `url` as it does a feed's link. Once the script has signed in, this browser opens it."""
        if not is_web_url(url):
            raise StepFailed(
                Message("A lead needs a web address. Check its variable.", "线索必须有网址。请检查对应的变量。")
            )
        brought = self._visit(url) if self._browser.is_signed_in and not is_account_link(url) else {}
        self._outputs.emit(self._lead(url, title, published, fields, snippet=self._vault.masked(snippet), **brought))

    def _visit(self, url: str) -> dict[str, Any]:
        # Going on from the last link keeps the session, and spares building this page again for each.
        state = self._interpreter.visit(
            self._step, self._last_visit or self._scope.state, url, self.url.partition("#")[0]
        )
        if state is None:
            return {}
        download = state.snapshot.download
        if not download:
            self._last_visit = state
        page, content_type = (download.data, download.content_type) if download else (_as_it_stands(state), _HTML)
        return {"page": self._vault.masked_file(page, content_type), "content_type": content_type}

    def emit_article(
        self,
        title: str = "",
        *,
        html: str = "",
        key: str = "",
        published: str = "",
        fields: Mapping[str, str] | None = None,
    ) -> None:
        """Hand over `html`, else the file just downloaded, else the page as it stands. Nothing is fetched again.

        `key` tells apart the articles that share one address.
        """
        state = self._scope.state
        url, content_type, download = self.url, _HTML, state.snapshot.download
        if html:
            head = f'<base href="{escape(state.snapshot.documents[0].base)}"><title>{escape(title)}</title>'
            body = f"<article><h1>{escape(title)}</h1>{html}</article>"
            page = f"<html><head>{head}</head><body>{body}</body></html>".encode()
        elif download:
            page, content_type, title = download.data, download.content_type, title or download.name
            url, key = download.url or url, key or download.name
        else:
            page = _as_it_stands(state)
        if not key and not state.trail.fetched:
            key = title or state.snapshot.content_hash.hex()
        url, page = canonical(self._vault.masked_url(url)), self._vault.masked_file(page, content_type)
        if key:
            url = f"{url.partition('#')[0]}#{hashlib.sha256((url + key).encode()).hexdigest()[:16]}"
        self._outputs.emit(self._lead(url, title, published, fields, page=page, content_type=content_type))

    def _lead(self, url: str, title: str, published: str, fields: Mapping[str, str] | None, **more: Any) -> Lead:
        masked = self._vault.masked
        url, title = self._vault.masked_url(url), masked(title)
        filled = {masked(name): (masked(text),) for name, text in (fields or {}).items() if text}
        day = parse_date(published, self._outputs.zone)
        return Lead(url, title, published=day, fields=filled, session=self._browser.session(), **more)

    def log(self, text: str) -> None:
        self._outputs.on_log(self._vault.masked(str(text)))


def _as_it_stands(state: PageState) -> bytes:
    return markup.tostring(state.snapshot.documents[0].full.root, encoding="unicode").encode()


Plugin = Callable[[PageContext], None]


def call_plugin(plugin: Plugin, context: PageContext) -> None:
    try:
        plugin(context)
    finally:
        context._open_scope = None
