"""The portal's database into a backup, and back. PostgreSQL goes through its own pg_dump and pg_restore."""

import os
import shutil
import subprocess
from operator import itemgetter
from pathlib import Path
from urllib.parse import unquote, urlsplit

from django.db import connection

from intranet_sync.database import DATABASE, attach
from intranet_sync.settings.database import Database
from shared.backups.contents import BackupError
from shared.backups.rotation import Holdings
from shared.backups.sqlite import read_snapshot, snapshot_sqlite
from shared.home import Home
from shared.messages import Message

_DUMP = "portal.pgdump"


def take_snapshot(home: Home, folder: Path) -> None:
    if url := home.settings(Database).url:
        (folder / _DUMP).touch(mode=0o600)
        _run("pg_dump", url, "--format=custom", f"--file={folder / _DUMP}")
    else:
        snapshot_sqlite(home.path / DATABASE, folder)


def load_snapshot(home: Home, url: str | None) -> None:
    """For a home whose files are restored. `url` replaces the PostgreSQL address that it had."""
    dump = home.path / _DUMP
    if not dump.exists():
        if url:
            raise BackupError(
                Message(
                    "This backup is of a SQLite portal. Restore it without --database, then run `move-to-postgresql`.",
                    "这是 SQLite 门户的备份。请去掉 --database 进行恢复，然后运行 `move-to-postgresql`。",
                )
            )
        return
    if url:
        home.write_settings(Database.section, {"url": url})
    attach(home)
    if connection.introspection.table_names():
        raise BackupError(
            Message(
                "The PostgreSQL database has tables, and a restore overwrites nothing. "
                "Make an empty one (createdb --encoding UTF8 NAME), and give its address with --database.",
                "该 PostgreSQL 数据库中已有数据表，而恢复不会覆盖任何内容。"
                "请新建一个空数据库（createdb --encoding UTF8 NAME），并用 --database 给出其地址。",
            )
        )
    _run("pg_restore", home.settings(Database).url, "--single-transaction", "--no-owner", "--no-acl", str(dump))
    dump.unlink()


def needed_blobs() -> set[str]:
    """Of the attached database. By its tables and not the models, since an upgrade backs up before it migrates."""
    needed: set[str] = set()
    with connection.cursor() as cursor:
        for table in set(connection.introspection.table_names()) - {"library_discarded"}:
            cursor.execute(f'SELECT * FROM "{table}" LIMIT 0')
            if any(column[0] == "blob" for column in cursor.description):
                kept = " AND state != 'deleted'" if table == "library_quarantined" else ""
                cursor.execute(f"SELECT DISTINCT blob FROM \"{table}\" WHERE blob != ''{kept}")
                needed.update(row[0] for row in cursor.fetchall())
    return needed


def holdings_of(files: Path) -> Holdings:
    """Of the database in a backup, which may be any release's."""
    from intranet_sync.library.models.staging import STAGED_ARTICLES

    expired = (item for item, at in _rows(files, "library_ruling", "item", "expired_fetch") if at)
    staged = int(
        dict(map(itemgetter(0, 1), _rows(files, "library_mark", "name", "value"))).get(STAGED_ARTICLES, 1 << 62)
    )
    return Holdings(
        history=frozenset(row[0] for row in _rows(files, "audit_auditentry", "hash")),
        items=frozenset(item for number, item in _rows(files, "library_article", "id", "item") if int(number) < staged),
        removed=frozenset((*expired, *(row[0] for row in _rows(files, "library_retracted", "item")))),
    )


def _rows(files: Path, table: str, *columns: str) -> list[tuple[str, ...]]:
    """For columns whose values need no escaping in a dump. A null is false."""
    if not (files / _DUMP).exists():
        with read_snapshot(files / DATABASE) as db:
            return db.execute(f"SELECT {', '.join(columns)} FROM {table}").fetchall()
    script = _run("pg_restore", "", "--data-only", f"--table={table}", "--file=-", str(files / _DUMP))
    head, *lines = script.partition("\nCOPY ")[2].partition("\n\\.\n")[0].split("\n")
    names = head.partition("(")[2].partition(")")[0].replace('"', "").split(", ")
    places = [names.index(column) for column in columns]
    return [tuple(cells[place].replace("\\N", "") for place in places) for cells in (one.split("\t") for one in lines)]


def _run(name: str, url: str, *arguments: str) -> str:
    if not (program := shutil.which(name)):
        raise BackupError(
            Message(
                f"{name} was not found. Install PostgreSQL's client programs, of the server's version or later.",
                f"未找到 {name}。请安装 PostgreSQL 客户端程序，其版本不得低于服务器。",
            )
        )
    # Other users of the machine can read a command line, so the password goes by the environment.
    parts = urlsplit(url)
    password = {"PGPASSWORD": unquote(parts.password)} if parts.password else {}
    address = url.replace(f":{parts.password}@", "@", 1) if password else url
    result = subprocess.run(
        [program, "--no-password", *([f"--dbname={address}"] if url else []), *arguments],
        env={**os.environ, **password},
        capture_output=True,
        encoding="utf-8",
        errors="replace",
    )
    if result.returncode:
        cause = " ".join(result.stderr.split())
        raise BackupError(
            Message(
                f"{name} failed: {cause}. Check the server and [database] url, then try again.",
                f"{name} 失败：{cause}。请检查数据库服务器和 [database] url 后重试。",
            )
        )
    return result.stdout
