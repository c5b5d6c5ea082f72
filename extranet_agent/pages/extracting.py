"""From a page's text to its article. This is the heavy part, so a large run spreads it over processes."""

import itertools
import threading
from dataclasses import dataclass, field
from datetime import tzinfo
from pathlib import Path

from lxml.html import HtmlElement

from extranet_agent.extraction.article.extract import Extracted, extract_article
from extranet_agent.extraction.filters import page as filtered
from extranet_agent.extraction.filters.filter_file import load_filter
from extranet_agent.extraction.filters.model import FilterError
from extranet_agent.fetching.errors import FetchError, Hindered, Stopped
from extranet_agent.html.parsing import parse_html
from extranet_agent.model.source import Source
from shared.messages import Message
from shared.processes.errors import Interrupted, Overrun
from shared.processes.pool import Child, Pool

# A larger page is read in a process even in a small run, where time can be limited and memory is given back.
_LARGE_PAGE_CHARACTERS = 1_000_000
_SMALL_RUN_PAGES = 24
_SECONDS_A_PAGE = 60


@dataclass(frozen=True)
class PageToRead:
    url: str
    text: str
    sources: tuple[Source, ...]
    zone: tzinfo
    repeated: frozenset[str] = frozenset()
    encoding: str = "utf-8"


@dataclass(frozen=True)
class ReadPage:
    article: Extracted
    refusals: dict[str, Message] = field(default_factory=dict)
    """Why a source, by its id, does not want a page that looks like this one."""


def read_page(page: PageToRead) -> ReadPage:
    root = parse_html(page.text)
    article = extract_article(root, page.url, zone=page.zone, repeated=page.repeated, encoding=page.encoding)
    return ReadPage(article, page_refusals(page, root, article))


def page_refusals(page: PageToRead, root: HtmlElement, article: Extracted) -> dict[str, Message]:
    """Where a source's page filter speaks: its id, and why it does not want the page.

    A page that every one of its sources refuses is dropped with that reason, before any picture is fetched.
    Reduces `root`. Raises Hindered when the page hangs on a filter that cannot be read, so that its lead waits.
    """
    if not any(source.filter_file for source in page.sources):
        return {}
    reduced, refusals, failures = filtered.Page(root, page.url), {}, []
    for source in page.sources:
        try:
            verdict = load_filter(Path(source.filter_file)).judge(reduced) if source.filter_file else None
        except FilterError as error:
            failures.append(error)
            continue
        if verdict and not verdict.holds:
            refusals[source.id] = Message("The page filter dropped it.", "被页面过滤器筛除。") + verdict.reason
    if failures and len(failures) + len(refusals) == len(page.sources):
        raise Hindered(failures[0].message)
    return refusals


class Reader:
    """Thread-safe. Processes start when first needed."""

    def __init__(self, processes: int, stop: threading.Event) -> None:
        self._pages = itertools.count()
        self._pool = Pool(lambda: Child(stop), processes)

    def read(self, page: PageToRead) -> ReadPage:
        """Raises FetchError when the page is too much for the extractor."""
        try:
            with self._pool.borrow() as child:
                if next(self._pages) < _SMALL_RUN_PAGES and len(page.text) < _LARGE_PAGE_CHARACTERS:
                    return read_page(page)
                return child.call(_SECONDS_A_PAGE, read_page, page)
        except Interrupted as error:
            raise Stopped from error
        except Overrun as error:
            raise FetchError(
                Message(
                    "Reading the page took more time or memory than allowed.", "解析该页面所需的时间或内存超过上限。"
                )
            ) from error

    def close(self) -> None:
        self._pool.close()
