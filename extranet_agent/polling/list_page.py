"""The `list` kind: a site's own list of notices or news, followed from page to page."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import timedelta
from functools import partial
from hashlib import sha256

from extranet_agent.extraction.article.extract import extract_article
from extranet_agent.extraction.article.obstacles import Obstacle
from extranet_agent.extraction.templates.pager import awaits_pager, has_scripted_pager, next_list_page
from extranet_agent.extraction.templates.records import RecordList, find_list
from extranet_agent.extraction.templates.xml_islands import next_group, parse_list_page
from extranet_agent.fetching.errors import BrowserUnavailable, Challenged, FetchError, StatusError, Stopped
from extranet_agent.fetching.renderer import Renderer
from extranet_agent.fetching.response import Response
from extranet_agent.html.parsing import in_charset
from extranet_agent.model.errors import SourceError
from extranet_agent.model.lead import Batch, Cursor, Lead
from extranet_agent.model.source import Source, zone_of
from extranet_agent.pages.source_access import access_for, vet_hop
from extranet_agent.polling.conditional import fetch_changed
from extranet_agent.polling.context import Context
from extranet_agent.settings.lists import Lists
from shared.messages import Message
from shared.text.dates import date_order, parse_date
from shared.urls import canonical, host_of

MAX_KNOWN = 2_000
_MAX_DOUBTS = 3
"""A later page that shows no list is asked for in this many polls before it counts as the end."""

_NO_LIST = Message(
    "No list of links was found on the page. Check that the address is the list's own; "
    "if the list needs a login or a click, use a browser script.",
    "页面上未找到链接列表。请确认该地址是列表页本身；如需登录或点击才能显示，请使用浏览器脚本。",
)
_REDESIGNED = Message(
    "The list has a new design, and was learned again. Check that the newest articles are the right ones.",
    "该列表已改版，已重新学习。请检查最新采集的文章是否正确。",
)
_DOUBTFUL = Message(
    "The links that were found have no dates or headlines, and may be a menu. Check them with `agent source test`.",
    "找到的链接没有日期或标题，可能只是菜单。请用 `agent source test` 核对。",
)
_SCRIPTED_PAGER = Message(
    "The list turns its pages by script, so the later ones are not read. Poll it often, or use a browser script.",
    "该列表通过脚本翻页，后续页面无法读取。请提高采集频率，或使用浏览器脚本。",
)


@dataclass(frozen=True)
class _Page:
    url: str
    found: RecordList
    onward: str
    scripted_pager: bool
    rendered: bool
    grouped: bool
    """Its records came in an XML island that names a next group."""


def poll(source: Source, context: Context) -> Iterator[Batch]:
    with Renderer(context.fetcher) as renderer:
        yield from _Walk(source, context, renderer).batches()


def _mark(lead: Lead) -> str:
    return sha256(canonical(lead.url).encode(errors="replace")).hexdigest()[:12]


class _Walk:
    """One poll. Records count as known only once the walk is complete, so a broken one is made again in full."""

    def __init__(self, source: Source, context: Context, renderer: Renderer) -> None:
        self._source = source
        self._context = context
        self._renderer = renderer
        self._access = access_for(source, context.home)
        self._zone = zone_of(source, context.home)
        self._settings = context.home.settings(Lists)
        self._depth = source.list_depth or self._settings.first_pages
        self._known: list[str] = context.cursor.get("known", [])
        self._shapes = tuple(context.cursor.get("shapes", ()))
        self._seen: dict[str, None] = {}
        self._notes: list[Message] = []
        self._doubts = 0

    def batches(self) -> Iterator[Batch]:
        cursor = self._context.cursor
        deeper = self._depth > cursor.get("depth", 0)
        # A script may fill the same bytes with new records.
        mark = {} if deeper or cursor.get("rendered") else cursor.get("mark", {})
        response, mark = fetch_changed(self._source.location, mark, self._access, self._context)
        if response is None:
            yield Batch(cursor={**cursor, "mark": mark})
            return
        first = self._first_page(response)
        most = max(self._depth, self._settings.catch_up_pages) if self._known else self._depth
        if self._shapes and not first.found.familiar:
            self._notes.append(_REDESIGNED)
            # Addresses often change with the design, and then no record is known however far back it lies.
            most = self._depth
        self._shapes = first.found.shapes
        try:
            for leads in self._pages(first, self._depth if deeper else 1, most):
                yield Batch(leads, cursor)
        except Stopped:
            raise
        except FetchError as error:
            broken = Message("A later page of the list could not be read.", "列表的后续页面未能读取。") + error.message
            if not (error.lasting or (isinstance(error, StatusError) and error.gone)):
                yield Batch(problems=(broken,))
                return
            self._notes.append(broken)
        reached = self._cursor(mark, first)
        if 0 < self._doubts < _MAX_DOUBTS:
            reached = {**cursor, "shapes": reached["shapes"], "doubts": self._doubts}
        yield Batch(cursor=reached, notes=tuple(self._notes))

    def _cursor(self, mark: Cursor, first: _Page) -> Cursor:
        known = list(dict.fromkeys([*self._seen, *self._known]))[:MAX_KNOWN]
        # A doubtful list may be the menu of an empty one, and must not be preferred when the real records come.
        shapes = self._shapes if first.found.familiar or first.found.convincing else ()
        return {"mark": mark, "depth": self._depth, "shapes": shapes, "rendered": first.rendered, "known": known}

    def _pages(self, page: _Page, least: int, most: int) -> Iterator[tuple[Lead, ...]]:
        visited = {canonical(page.url), canonical(self._source.location)}
        caught_up = False
        for number in range(1, most + 1):
            leads = self._leads(page)
            # Some sites answer any page number with the same page. But an island's first group may repeat the island.
            if number > 1 + page.grouped and all(_mark(lead) in self._seen for lead in leads):
                return
            self._seen |= dict.fromkeys(map(_mark, leads))
            yield leads
            # Pinned records head the list whatever their age, so only the last one tells how far back the page goes.
            caught_up = caught_up or _mark(leads[-1]) in self._known
            if (caught_up and number >= least) or self._is_too_old(leads[-1]):
                return
            if number == most:
                if page.onward and most > self._depth:
                    self._notes.append(_gave_up(most))
                return
            if not page.onward or canonical(page.onward) in visited or not _same_site(page.onward, page.url):
                self._notes += [_SCRIPTED_PAGER] if page.scripted_pager and number == 1 else []
                return
            visited.add(canonical(page.onward))
            page = self._later_page(page, number + 1)
            if not page.found.familiar:
                # It may be a "too many requests" page, or only an empty last one.
                self._doubts = self._context.cursor.get("doubts", 0) + 1
                return

    def _leads(self, page: _Page) -> tuple[Lead, ...]:
        now = self._context.now
        month_first = date_order(record.date for record in page.found.records)
        read = partial(parse_date, zone=self._zone, now=now, month_first=month_first)
        return tuple(
            Lead(record.link, record.title, record.summary, read(record.date, beside=record.link))
            for record in page.found.records
        )

    def _is_too_old(self, lead: Lead) -> bool:
        days = self._source.max_age_days
        return bool(days and lead.published and lead.published < self._context.now - timedelta(days=days))

    def _first_page(self, response: Response) -> _Page:
        """Raises SourceError when it has no list."""
        page, advice = self._read(response, 1), _NO_LIST
        unsure = not (page.found.familiar or page.found.convincing) or (page.scripted_pager and not page.onward)
        if self._context.cursor.get("rendered") or (unsure and response.has_script):
            try:
                shown = self._render(self._source.location, 1)
            except BrowserUnavailable as error:
                if self._context.cursor.get("rendered"):
                    raise
                advice += error.message
            except FetchError as error:
                # The browser was only asked for the pager, so the records in hand still count.
                usable = page.found.familiar or page.found.convincing
                if isinstance(error, Stopped) or self._context.cursor.get("rendered") or not usable:
                    raise
            else:
                if shown.found.records and (shown.found.records, shown.onward) != (page.found.records, page.onward):
                    page = shown
                elif shown.found.records:
                    page = replace(page, scripted_pager=shown.scripted_pager)
        if page.found.familiar or page.found.convincing:
            return page
        obstacle = extract_article(response.text, response.url).obstacle
        if obstacle in (Obstacle.CAPTCHA, Obstacle.LOGIN, Obstacle.NOT_FOUND) and not page.rendered:
            raise SourceError(obstacle.reason)
        # A maintenance page's menu must not replace a list that was known.
        if not page.found.records or self._shapes:
            raise SourceError(advice)
        self._notes.append(_DOUBTFUL)
        return page

    def _later_page(self, previous: _Page, number: int) -> _Page:
        if previous.rendered:
            return self._render(previous.onward, number)
        url = vet_hop(previous.onward)
        try:
            return self._read(self._context.fetcher.get(url, access=self._access, vet=vet_hop), number)
        except Challenged:
            return self._render(url, number)

    def _render(self, url: str, number: int) -> _Page:
        response = self._renderer.render(url, access=self._access, vet=vet_hop)
        response.raise_for_status()
        return self._read(response, number, rendered=True)

    def _read(self, response: Response, number: int, *, rendered: bool = False) -> _Page:
        root = parse_list_page(response.text)
        found = find_list(root, response.url, self._shapes)
        records = (replace(record, link=in_charset(record.link, response.encoding)) for record in found.records)
        found = replace(found, records=tuple(records))
        onward = in_charset(next_list_page(root, response.url, number), response.encoding)
        scripted = has_scripted_pager(root) or (not rendered and awaits_pager(root))
        return _Page(response.url, found, onward, scripted, rendered, grouped=bool(next_group(root)))


def _same_site(one: str, other: str) -> bool:
    return host_of(one).removeprefix("www.") == host_of(other).removeprefix("www.")


def _gave_up(pages: int) -> Message:
    return Message(
        f"No known record was met in {pages} pages, so older ones may have been missed. Raise the depth to read them.",
        f"读取 {pages} 页后仍未遇到已知记录，更早的记录可能有遗漏。可调大深度以读取它们。",
    )
