"""Points Django at a home's database, and brings that up to date."""

import importlib.util
import os
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl, unquote, urlsplit

import django
from django.apps import apps
from django.conf import settings
from django.db import connections
from django.db.backends.signals import connection_created

from intranet_sync.settings.database import Database
from intranet_sync.settings.sections import SECTIONS
from intranet_sync.turns import join_turns
from shared.databases import holds_tables, is_set_up, lost_database, set_aside
from shared.errors import SettingsError
from shared.home import Home, newer_home
from shared.messages import Message
from shared.settings import check_names
from shared.sqlite_version import require_sqlite

DATABASE = "portal.sqlite3"
IMPORT_LOCK = "import"
"""The home's lock that an import holds. Work that removes blobs or rebuilds the index takes it too."""

_BUSY_SECONDS = 60
_MIGRATION_WAIT_SECONDS = 3600


def is_lost(home: Home) -> bool:
    if not is_set_up(home):
        return False
    if not (url := home.settings(Database).url):
        return not holds_tables(home.path / DATABASE)
    if not apps.ready or connections["default"].settings_dict["NAME"] != connection_settings(home, url)["NAME"]:
        attach(home)
    return "django_migrations" not in connections["default"].introspection.table_names()


def open_portal(home: Home, *, afresh: bool = False) -> None:
    """Make the home's database the one that this process works on.

    Raises HomeError for a newer program's database, and for a lost one unless it is to be made `afresh`.
    """
    check_names(home.settings_file, SECTIONS)
    attach(home)
    if is_lost(home):
        if not afresh:
            raise lost_database(home)
        set_aside(home.path / DATABASE)
    if _unapplied(home):
        from django.core.management import call_command

        with home.lock("migrate", wait_seconds=_MIGRATION_WAIT_SECONDS):
            call_command("migrate", verbosity=0, interactive=False, skip_checks=True)


def attach(home: Home) -> None:
    """As `open_portal`, but leaves the tables as they are."""
    chosen = connection_settings(home, home.settings(Database).url)
    if not apps.ready:
        os.environ["DJANGO_SETTINGS_MODULE"] = "intranet_sync.django_settings"
        settings.DATABASES = {"default": chosen}
        django.setup()
    connection_created.connect(join_turns)
    use_database("default", chosen)


def use_database(alias: str, chosen: dict[str, Any]) -> None:
    """Set what `alias` connects to, for this thread and for those that have not connected yet."""
    for connection in connections.all(initialized_only=True):
        if connection.alias == alias:
            connection.close()
            del connections[alias]
    connections.settings[alias] = connections.configure_settings({"default": dict(chosen)})["default"]


def connection_settings(home: Home, url: str) -> dict[str, Any]:
    """Django's description of the PostgreSQL database at `url`, or with none, of the home's SQLite file."""
    if not url:
        require_sqlite()
        return {
            "ENGINE": "django.db.backends.sqlite3",
            "NAME": str(home.path / DATABASE),
            "CONN_MAX_AGE": None,
            "OPTIONS": {
                "timeout": _BUSY_SECONDS,
                # A deferred transaction that meets another writer fails at once, with no waiting.
                "transaction_mode": "IMMEDIATE",
                "init_command": "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL",
            },
        }
    if importlib.util.find_spec("psycopg") is None:
        raise SettingsError(
            Message(
                "PostgreSQL needs Gapferry's `postgres` extra. Install it as docs/care.md says.",
                "使用 PostgreSQL 需要安装 Gapferry 的 `postgres` 附加组件。请按 docs/care.md 安装。",
            )
        )
    try:
        parts = urlsplit(url)
        port = parts.port
    except ValueError as error:
        raise SettingsError(
            Message(
                "The database address has a bad host or port. Write postgresql://USER:PASSWORD@HOST:PORT/NAME.",
                "数据库地址的主机或端口有误。请写成 postgresql://USER:PASSWORD@HOST:PORT/NAME。",
            )
        ) from error
    return {
        "ENGINE": "django.db.backends.postgresql",
        "NAME": unquote(parts.path.lstrip("/")),
        "USER": unquote(parts.username or ""),
        "PASSWORD": unquote(parts.password or ""),
        "HOST": unquote(parts.hostname or ""),
        "PORT": port or "",
        "CONN_MAX_AGE": 600,
        "CONN_HEALTH_CHECKS": True,
        "OPTIONS": {"connect_timeout": 10, **dict(parse_qsl(parts.query))},
    }


def _unapplied(home: Home) -> bool:
    """Goes by file names, since loading every migration would slow each command."""
    from django.db.migrations.recorder import MigrationRecorder

    applied = set(MigrationRecorder(connections["default"]).applied_migrations())
    known = {
        (app.label, path.stem) for app in apps.get_app_configs() for path in Path(app.path).glob("migrations/0*.py")
    }
    if applied - known:
        raise newer_home(home.path)
    return bool(known - applied)
