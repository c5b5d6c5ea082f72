"""The portal's database into a backup, and back. PostgreSQL goes through its own pg_dump and pg_restore."""

import os
import shutil
import subprocess
from pathlib import Path
from urllib.parse import unquote, urlsplit

from django.db import connection

from intranet_sync.database import DATABASE, attach
from intranet_sync.settings.database import Database
from shared.backups.contents import BackupError
from shared.backups.sqlite import snapshot_sqlite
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


def _run(name: str, url: str, *arguments: str) -> None:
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
        [program, "--no-password", f"--dbname={address}", *arguments],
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
