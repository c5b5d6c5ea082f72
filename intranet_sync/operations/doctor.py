"""What `doctor` checks and rebuilds on the portal. Models are imported late, since the database may not open."""

import sqlite3
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from functools import partial

from django.db import DatabaseError, Error, connection

from bundle_format.engine.doctor import check_keys, station_checks
from bundle_format.engine.station import Station
from intranet_sync.database import DATABASE, open_portal
from intranet_sync.ledger.station import open_station, station_of
from intranet_sync.settings.database import Database
from intranet_sync.settings.sections import SECTIONS
from intranet_sync.settings.web import Web
from shared.doctor import machine
from shared.doctor.blobs import Stock
from shared.doctor.checks import CheckResult, Verdict, run_checks, run_vital
from shared.doctor.sqlite import check_sqlite
from shared.home import Home
from shared.listening import is_loopback
from shared.messages import Message
from shared.progress import Progress, unwatched

_FAULTS = (sqlite3.Error, Error)


def examine(home: Home, progress: Progress = unwatched) -> Iterator[CheckResult]:
    readable = yield from machine.check_home(home, SECTIONS, partial(check_keys, home))
    if readable and (yield from run_vital("database", partial(_check_database, home), _FAULTS)):
        checks = station_checks(station_of(home)) | {
            "blobs": lambda: _stock(home).check(progress),
            "index": lambda: _check_index(home),
            "web": lambda: _check_web(home),
        }
        yield from run_checks(checks, _FAULTS)


def rebuild(home: Home, progress: Progress) -> None:
    """Raises HomeError during an import."""
    station = open_station(home)
    from intranet_sync.library.upkeep.reindexing import reindex

    with station.lock():
        machine.drop_caches(home)
    reindex(home, damaged=connection.vendor == "sqlite" and _is_search_index_damaged(), progress=progress)


@contextmanager
def open_stock(home: Home, actor: str | None = None) -> Iterator[tuple[Station, Stock]]:
    yield open_station(home, actor), _stock(home)


def _stock(home: Home) -> Stock:
    from intranet_sync.library.models import Attachment, Picture
    from intranet_sync.library.transactions import in_batches
    from intranet_sync.library.unused_blobs import named_blobs

    def articles_of(blobs: Collection[str]) -> list[str]:
        urls: set[str] = set()
        for batch in in_batches(blobs):
            for model in (Picture, Attachment):
                urls.update(model.objects.filter(blob__in=batch).values_list("revision__article__url", flat=True))
        return sorted(urls)

    return Stock(home, named_blobs, articles_of)


def _check_database(home: Home) -> Iterator[Verdict]:
    if home.settings(Database).url:
        verdict: Verdict = "ok", Message("PostgreSQL answers.", "PostgreSQL 正常应答。")
    else:
        verdict = check_sqlite(home.path / DATABASE)
    if verdict[0] == "ok":
        open_portal(home)
    yield verdict


def _check_index(home: Home) -> Iterator[Verdict]:
    from intranet_sync.library.index.version import index_trouble
    from intranet_sync.library.upkeep.reindexing import reason_to_reindex, unread_facts

    if unread := index_trouble() or unread_facts():
        yield "note", unread
    if reason := reason_to_reindex(home):
        yield "problem", reason
    elif connection.vendor == "sqlite" and _is_search_index_damaged():
        yield (
            "problem",
            Message(
                "The search index is damaged. Run `gapferry portal doctor --rebuild`.",
                "搜索索引已损坏。请运行 `gapferry portal doctor --rebuild`。",
            ),
        )
    else:
        yield "ok", Message("Every article is in the search index.", "所有文章均已编入搜索索引。")


def _is_search_index_damaged() -> bool:
    """To SQLite's own check, what FTS5 stores is only bytes."""
    try:
        with connection.cursor() as cursor:
            cursor.execute("INSERT INTO library_index (library_index) VALUES ('integrity-check')")
    except DatabaseError as error:
        if getattr(error.__cause__, "sqlite_errorname", "").startswith("SQLITE_CORRUPT"):
            return True
        raise
    return False


def _check_web(home: Home) -> Iterator[Verdict]:
    web = home.settings(Web)
    if web.behind_tls:
        yield "ok", Message(f"Readers use {web.public_url}.", f"读者通过 {web.public_url} 访问。")
    elif is_loopback(web.host) and not web.public_url:
        yield "ok", Message("Only this machine can open the portal.", "只有本机能打开门户。")
    else:
        yield (
            "note",
            Message(
                "Passwords cross the network unencrypted. docs/install.md shows how to put TLS in front.",
                "密码在网络上明文传输。docs/install.md 说明了如何启用 TLS。",
            ),
        )
