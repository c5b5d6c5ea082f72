"""Gives the articles of list sources their fields. It runs after fetching, since a template needs several pages."""

import logging
import sqlite3
import threading
from collections import defaultdict
from collections.abc import Mapping
from contextlib import closing
from datetime import datetime
from functools import partial

from bundle_format.payloads.article import Article
from extranet_agent.extraction.templates.designs import EXAMPLES, Design, Site, Sorted
from extranet_agent.extraction.templates.facts import facts_of
from extranet_agent.extraction.templates.fields import Measure
from extranet_agent.extraction.templates.stored import dump_template, load_template
from extranet_agent.fetching.errors import Stopped
from extranet_agent.gathering import logged
from extranet_agent.html.parsing import parse_html
from extranet_agent.pages.sizes import measure_pages
from extranet_agent.settings.fetching import Fetching
from extranet_agent.settings.lists import Lists
from extranet_agent.store import log, sources, templates
from extranet_agent.store.database import transaction
from extranet_agent.store.templates import MISFIT, KeptPage, StoredTemplate
from shared.disarm.markup import body_text
from shared.home import Home
from shared.messages import Message
from shared.processes.errors import Interrupted, Overrun
from shared.processes.pool import Child
from shared.urls import host_of

logger = logging.getLogger(__name__)

_FAILED = Message(
    "The fields of some pages could not be read; see the log. Their articles cross without fields.",
    "部分页面的字段未能读取，详见日志。这些文章将不带字段摆渡。",
)
_TOO_SLOW = Message(
    "Learning a template took longer than learning_seconds under [lists]. The articles cross without fields.",
    "学习模板的用时超过了 [lists] 的 learning_seconds。这些文章将不带字段摆渡。",
)
_PAGES_AN_ALLOWANCE = 200


def fill_fields(home: Home, db: sqlite3.Connection, now: datetime, stop: threading.Event) -> None:
    """Read every page that `templates.keep_page` queued. A failure costs one host's fields, and never an article."""
    with closing(Child(stop)) as child:
        for source_id in templates.sources_with_unread_pages(db):
            for host, pages in _pages_by_host(db, source_id).items():
                if all(page.version is not None for page in pages):
                    continue
                try:
                    _Host(home, db, source_id, host, now).read(pages, child)
                except (Interrupted, Stopped):
                    return
                except Overrun:
                    sources.record_notice(db, source_id, now, [_TOO_SLOW])
                except (sqlite3.Error, OSError):
                    raise
                except Exception:
                    logger.exception("could not read the fields of pages on %s", host)
                    sources.record_notice(db, source_id, now, [_FAILED])
            templates.keep_newest_pages(db, source_id, EXAMPLES)


def _sort(
    known: list[Design[KeptPage]], packed: Mapping[KeptPage, bytes], measure: Measure | None
) -> tuple[list[Design[KeptPage]], list[Sorted[KeptPage]]]:
    """Runs in the child. The designs, newest first, and each page's fields."""
    site = Site(known, lambda page: parse_html(templates.unpacked(packed[page])), measure)
    results = site.read(
        [page for page in packed if page.version is None], [page for page in packed if page.version == MISFIT]
    )
    return site.designs, results


def _pages_by_host(db: sqlite3.Connection, source_id: str) -> dict[str, list[KeptPage]]:
    source = sources.get(db, source_id)
    hosts: dict[str, list[KeptPage]] = defaultdict(list)
    for page in templates.begin_reading(db, source_id):
        article = log.get(db, page.item)
        if isinstance(article, Article) and source and source.wants("text"):
            hosts[host_of(article.final_url or article.url)].append(page)
        else:
            templates.drop_pages(db, [page])
    return hosts


class _Host:
    """A list may link to other sites too, and each has its own designs."""

    def __init__(self, home: Home, db: sqlite3.Connection, source_id: str, host: str, now: datetime) -> None:
        self._home = home
        self._db = db
        self._source_id = source_id
        self._host = host
        self._now = now

    def read(self, pages: list[KeptPage], child: Child) -> None:
        known = [
            Design(load_template(one.text), [page for page in pages if page.version == one.version], one.version)
            for one in templates.of_source(self._db, self._source_id)
            if one.host == self._host
        ]
        settings = self._home.settings(Lists)
        measure = partial(measure_pages, self._home.settings(Fetching)) if settings.measure_in_browser else None
        packed = {page: templates.packed_page(self._db, page) for page in pages}
        seconds = settings.learning_seconds * max(1, len(pages) / _PAGES_AN_ALLOWANCE)
        designs, results = child.call(seconds, _sort, known, packed, measure)
        with transaction(self._db):
            if sources.get(self._db, self._source_id) is None:
                return
            for design in reversed(designs):
                self._save(design, redesigned=bool(known) and design.version is None)
            for result in results:
                self._apply(result)

    def _save(self, design: Design[KeptPage], *, redesigned: bool) -> None:
        if not design.changed:
            return
        host, version = self._host, design.version or templates.next_version(self._db, self._source_id)
        design.version = version
        stored = StoredTemplate(self._source_id, version, host, self._now, dump_template(design.template))
        templates.save(self._db, stored)
        if redesigned:
            notice = Message(
                f"The pages on {host} have a new design. Template {version} was learned for it; "
                "fields may have other names than before.",
                f"{host} 的页面已改版，已为其学习模板 {version}；字段名称可能与以前不同。",
            )
            sources.record_notice(self._db, self._source_id, self._now, [notice])

    def _apply(self, result: Sorted[KeptPage]) -> None:
        design = result.design
        templates.mark_read(self._db, result.page, (design.version if design else None) or MISFIT)
        article = log.get(self._db, result.page.item)
        if isinstance(article, Article):
            body = body_text(self._home.blobs.get(article.current.body).decode())
            facts = facts_of(result.fields, result.columns, article.current.title, body)
            logged.set_fields(self._db, article, facts)
