"""Widths and heights from Chromium. Pages are laid out offline and without scripts, so no site is contacted."""

import asyncio
import logging
from collections.abc import Sequence
from copy import deepcopy

from lxml import etree
from lxml.html import HtmlElement, tostring

from extranet_agent.extraction.templates.tree import MAX_NODES, Sizes
from extranet_agent.fetching.chromium import Chromium
from extranet_agent.fetching.errors import BrowserUnavailable
from extranet_agent.fetching.guard import Guard
from extranet_agent.settings.fetching import Fetching

logger = logging.getLogger(__name__)

_LIMIT_SECONDS = 30
_NUMBER = "data-gapferry-number"
_OUTWARD_TAGS = ("script", "meta", "link", "base", "iframe", "frame", "object", "embed")
_MEASURE = f"""() => [...document.querySelectorAll("[{_NUMBER}]")]
    .map(e => `${{e.getAttribute("{_NUMBER}")}} ${{e.offsetWidth ?? 0}}x${{e.offsetHeight ?? 0}}`).join()"""


def measure_pages(settings: Fetching, pages: Sequence[HtmlElement]) -> Sizes:
    """Empty when Chromium is absent, switched off, broken or too slow: learning does without."""
    if not settings.use_browser:
        return {}
    from playwright.async_api import Error

    elements: dict[str, HtmlElement] = {}
    try:
        with Guard(settings) as guard, Chromium(settings) as chromium:
            documents = [_numbered(page, elements) for page in pages]
            answers = chromium.submit(_lay_out(documents, chromium, guard)).result()
    except (BrowserUnavailable, Error, OSError) as error:
        logger.info("learning a template without sizes: %s", type(error).__name__)
        return {}
    pairs = (pair.partition(" ") for answer in answers for pair in answer.split(","))
    return {elements[number]: size for number, _, size in pairs if number in elements}


def _numbered(page: HtmlElement, elements: dict[str, HtmlElement]) -> str:
    """The page's markup with a number on each element, since a browser may nest the tags otherwise than lxml."""
    copy = deepcopy(page)
    for _, element, twin in zip(range(MAX_NODES), page.iter("*"), copy.iter("*"), strict=False):
        twin.set(_NUMBER, number := str(len(elements)))
        elements[number] = element
    etree.strip_elements(copy, *_OUTWARD_TAGS, with_tail=False)
    return tostring(copy, encoding="unicode")


async def _lay_out(documents: list[str], chromium: Chromium, guard: Guard) -> list[str]:
    async with asyncio.timeout(_LIMIT_SECONDS):
        browser = await chromium.launch(guard)
        context = await browser.new_context(java_script_enabled=False, offline=True)
        tab = await context.new_page()
        answers = []
        for document in documents:
            await tab.set_content(document, wait_until="domcontentloaded")
            answers.append(str(await tab.evaluate(_MEASURE)))
        return answers
