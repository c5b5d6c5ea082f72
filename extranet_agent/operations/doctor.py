"""What `doctor` checks and rebuilds on the agent."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import partial

from bundle_format.engine.doctor import check_keys, station_checks
from bundle_format.engine.station import Station
from extranet_agent.ferry.station import station_of
from extranet_agent.fetching.chromium import chromium_version, find_chromium
from extranet_agent.fetching.errors import BrowserUnavailable
from extranet_agent.settings.fetching import Fetching
from extranet_agent.settings.sections import SECTIONS
from extranet_agent.store import blobs, sources, stories, tasks
from extranet_agent.store.database import DATABASE, connect
from shared.doctor import machine
from shared.doctor.blobs import Stock
from shared.doctor.checks import CheckResult, Verdict, run_checks, run_vital
from shared.doctor.sqlite import check_sqlite
from shared.home import Home
from shared.messages import Message
from shared.progress import Progress, unwatched

_FAULTS = (sqlite3.Error,)


def examine(home: Home, progress: Progress = unwatched) -> Iterator[CheckResult]:
    readable = yield from machine.check_home(home, SECTIONS, partial(check_keys, home))
    if readable and (yield from run_vital("database", partial(_check_database, home), _FAULTS)):
        with closing(connect(home)) as db:
            checks = station_checks(station_of(home, db)) | {
                "blobs": lambda: _stock(home, db).check(progress),
                "index": lambda: _check_index(home, db),
                "browser": lambda: _check_browser(home, db),
            }
            yield from run_checks(checks, _FAULTS)


def rebuild(home: Home, progress: Progress, actor: str | None = None) -> None:
    """Raises HomeError during a gathering."""
    with home.lock(tasks.GATHER, wait_seconds=1), closing(connect(home, actor)) as db:
        machine.drop_caches(home)
        stories.reindex(home, db, progress=progress)


@contextmanager
def open_stock(home: Home, actor: str | None = None) -> Iterator[tuple[Station, Stock]]:
    with closing(connect(home, actor)) as db:
        yield station_of(home, db), _stock(home, db)


def _stock(home: Home, db: sqlite3.Connection) -> Stock:
    return Stock(home, partial(blobs.needed, db), partial(blobs.articles_with, db))


def _check_database(home: Home) -> Iterator[Verdict]:
    if (verdict := check_sqlite(home.path / DATABASE))[0] == "ok":
        connect(home).close()
    yield verdict


def _check_index(home: Home, db: sqlite3.Connection) -> Iterator[Verdict]:
    fix = Message("`gapferry agent doctor --rebuild` mends it.", "可运行 `gapferry agent doctor --rebuild` 修复。")
    if outdated := stories.open_finder(home, db).outdated():
        yield "problem", outdated
    elif bare := stories.count_unfingerprinted(db):
        yield "problem", Message(f"Articles with no fingerprint: {bare:,}.", f"{bare:,} 篇文章缺少信息指纹。") + fix
    else:
        count = stories.count_articles(db)
        yield "ok", Message(f"Articles fingerprinted: {count:,}.", f"{count:,} 篇文章均有信息指纹。")


def _check_browser(home: Home, db: sqlite3.Connection) -> Iterator[Verdict]:
    settings = home.settings(Fetching)
    try:
        path = find_chromium(settings)
    except BrowserUnavailable as error:
        if settings.browser_path or any(source.kind == "script" for source in sources.all_sources(db)):
            raise
        cost = Message("Pages that need JavaScript cannot be read.", "需要 JavaScript 的网页将无法读取。")
        yield "note", error.message + cost
        return
    version = chromium_version(settings)
    yield "ok", Message(f"{path} starts; version {version}.", f"{path} 可以启动，版本 {version}。")
