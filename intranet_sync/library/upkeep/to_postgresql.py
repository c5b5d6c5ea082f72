"""Moves a portal's whole database from SQLite to PostgreSQL. It all arrives, or nothing changes."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.apps import apps
from django.core.management import call_command
from django.core.management.color import no_style
from django.db import DatabaseError, OperationalError, connection, connections, transaction
from django.db.models import Model

from intranet_sync.audit.trail import record
from intranet_sync.database import DATABASE, IMPORT_LOCK, attach, connection_settings, use_database
from intranet_sync.library.index.inverted import open_index
from intranet_sync.library.models import Article
from intranet_sync.library.transactions import in_batches
from intranet_sync.library.waiting_writes import make_waiting
from intranet_sync.settings.database import Database
from shared.errors import HomeError, InputError
from shared.home import Home
from shared.messages import Message
from shared.progress import Progress, unwatched

LEFT_BEHIND = f"{DATABASE}.moved"
_TARGET = "target"


def move_to_postgresql(home: Home, url: str, *, actor: str | None = None, progress: Progress = unwatched) -> int:
    """Copy every table into the empty database at `url`, and switch the opened `home` to it. Returns the rows copied.

    Raises InputError if that database cannot be used, and HomeError while anything else has the portal open.
    """
    if not url.startswith(("postgresql://", "postgres://")):
        raise InputError(
            Message(
                "Write the address as postgresql://USER:PASSWORD@HOST:PORT/NAME.",
                "请把地址写成 postgresql://USER:PASSWORD@HOST:PORT/NAME。",
            )
        )
    if connection.vendor != "sqlite":
        raise InputError(
            Message(
                "This portal is on PostgreSQL already. Use pg_dump to move it to another server.",
                "本门户已在使用 PostgreSQL。如需迁往其他服务器，请使用 pg_dump。",
            )
        )
    with home.lock(IMPORT_LOCK), _target(home, url), _alone():
        with transaction.atomic():
            while not make_waiting():
                pass
        with transaction.atomic(_TARGET):
            _require_empty()
            call_command("migrate", database=_TARGET, verbosity=0, interactive=False, skip_checks=True)
            rows = _copy_everything(progress)
        home.write_settings(Database.section, {"url": url})
    attach(home)
    (home.path / DATABASE).replace(home.path / LEFT_BEHIND)
    record("database", "moved to PostgreSQL", actor=actor, rows=rows)
    return rows


@contextmanager
def _target(home: Home, url: str) -> Iterator[None]:
    use_database(_TARGET, connection_settings(home, url))
    from psycopg import Error

    try:
        yield
    except (DatabaseError, Error) as error:
        cause = " ".join(str(error).split())
        raise InputError(
            Message(
                f"The move failed: {cause}. The portal is still on SQLite. Check the address, and that its user may "
                "create tables there; then try again.",
                f"迁移失败：{cause}。门户仍在使用 SQLite。请检查地址，并确认该用户有权建表，然后重试。",
            )
        ) from error
    finally:
        connections[_TARGET].close()
        del connections[_TARGET], connections.settings[_TARGET]


@contextmanager
def _alone() -> Iterator[None]:
    """What a running portal wrote during the copy would be lost. SQLite leaves WAL mode only for its sole user."""
    try:
        try:
            with connection.cursor() as cursor:
                for setting in ("busy_timeout = 0", "locking_mode = EXCLUSIVE", "journal_mode = DELETE"):
                    cursor.execute(f"PRAGMA {setting}")
        except OperationalError as error:
            raise HomeError(
                Message(
                    "The portal's database is in use. Stop `gapferry portal serve`, then try again.",
                    "门户的数据库正在使用中。请先停止 `gapferry portal serve`，然后重试。",
                )
            ) from error
        yield
    finally:
        connection.close()


def _require_empty() -> None:
    with connections[_TARGET].cursor() as cursor:
        cursor.execute("SHOW server_encoding")
        encoding = cursor.fetchone()[0]
    if encoding != "UTF8" or connections[_TARGET].introspection.table_names():
        raise InputError(
            Message(
                "That database has tables already, or is not in UTF-8. Make a new one: createdb --encoding UTF8 NAME.",
                "该数据库中已有数据表，或其编码不是 UTF-8。请新建一个：createdb --encoding UTF8 NAME。",
            )
        )


def _copy_everything(progress: Progress) -> int:
    target = connections[_TARGET]
    models = [model for model in apps.get_models(include_auto_created=True) if not model._meta.proxy]
    articles = list(Article._base_manager.order_by("id").values_list("id", flat=True))
    total, done = sum(model._base_manager.count() for model in models) + len(articles), 0
    with target.cursor() as cursor:
        # Migrating put rows of its own there, numbered in its own way.
        cursor.execute("SET CONSTRAINTS ALL IMMEDIATE")
        cursor.execute("TRUNCATE " + ", ".join(target.ops.quote_name(model._meta.db_table) for model in models))
        cursor.execute("SET CONSTRAINTS ALL DEFERRED")
    for model in models:
        for copied in _copy_table(model):
            done += copied
            progress(done, total)
    with target.cursor() as cursor:
        # A GIN index is several times quicker to build at the end than to add to.
        cursor.execute("SELECT pg_get_indexdef('library_index'::regclass)")
        (definition,) = cursor.fetchone()
        cursor.execute("DROP INDEX library_index")
        for batch in in_batches(articles):
            open_index(_TARGET).put(open_index().entries(batch))
            done += len(batch)
            progress(done, total)
        cursor.execute(definition)
        for statement in (*target.ops.sequence_reset_sql(no_style(), models), "ANALYZE"):
            cursor.execute(statement)
    return done


def _copy_table(model: type[Model]) -> Iterator[int]:
    """By COPY rather than by saving, which would stamp new times on rows that record their own."""
    target, fields = connections[_TARGET], model._meta.concrete_fields
    table, *columns = map(target.ops.quote_name, (model._meta.db_table, *(str(field.column) for field in fields)))
    rows = model._base_manager.order_by("pk").values_list(*(field.attname for field in fields)).iterator()
    with target.cursor() as cursor, cursor.copy(f"COPY {table} ({', '.join(columns)}) FROM STDIN") as copy:
        for batch in in_batches(rows):
            for row in batch:
                copy.write_row(
                    [field.get_db_prep_save(value, target) for field, value in zip(fields, row, strict=True)]
                )
            yield len(batch)
