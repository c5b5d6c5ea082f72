"""A real PostgreSQL server on loopback, and fixtures that put the portal on it.

`pytestmark = pytest.mark.usefixtures("each_database")` runs a module's tests twice, with `portal_home` on SQLite
and on PostgreSQL. For a home of your own making, write `postgres.new_database(migrated=True)` to its [database] url.
"""

import itertools
import os
import shutil
import socket
import subprocess
import tempfile
from pathlib import Path

import psycopg
import pytest
from django.db import connections

from intranet_sync.database import open_portal
from shared.home import Home
from tests.support.needs import program


class Postgres:
    def __init__(self):
        self._initdb, self._control = (program(name, package="postgresql") for name in ("initdb", "pg_ctl"))
        self._numbers = itertools.count()
        self._template = None

    def __enter__(self):
        # Not under pytest's folder, which the server's user may not enter: PostgreSQL refuses to run as root.
        self._folder = Path(tempfile.mkdtemp(prefix="gapferry-postgres-"))
        self._user = "nobody" if hasattr(os, "geteuid") and os.geteuid() == 0 else None
        if self._user:
            shutil.chown(self._folder, self._user)
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]
        self._run(self._initdb, "--username=gapferry", "--auth=trust", "--encoding=UTF8", "--locale=C", "--no-sync")
        options = f"-p {self.port} -c listen_addresses=127.0.0.1 -c unix_socket_directories= -c fsync=off"
        self._run(self._control, "start", "--wait", f"--log={self._folder / 'log'}", f"--options={options}")
        return self

    def __exit__(self, *error):
        self._run(self._control, "stop", "--mode=immediate")
        shutil.rmtree(self._folder)

    def _run(self, *command):
        subprocess.run(
            [*command, f"--pgdata={self._folder / 'data'}"],
            user=self._user,
            cwd=self._folder,
            stdout=subprocess.DEVNULL,
            check=True,
        )

    def _url(self, name):
        return f"postgresql://gapferry@127.0.0.1:{self.port}/{name}"

    def _execute(self, statement):
        with psycopg.connect(self._url("postgres"), autocommit=True) as connection:
            connection.execute(statement)

    def new_database(self, *, migrated=False):
        """Its address. Asking for a migrated one may point this process's Django at another home."""
        if migrated and not self._template:
            home = Home.create("portal", self._folder / "template")
            home.write_settings("database", {"url": (url := self.new_database())})
            open_portal(home)
            connections.close_all()
            self._template = url.rpartition("/")[2]
        name = f"portal{next(self._numbers)}"
        self._execute(f"CREATE DATABASE {name} TEMPLATE {self._template if migrated else 'template0'}")
        return self._url(name)

    def drop(self, url):
        self._execute(f"DROP DATABASE {url.rpartition('/')[2]} WITH (FORCE)")


@pytest.fixture(scope="session")
def postgres():
    with Postgres() as server:
        yield server


@pytest.fixture(params=["sqlite", pytest.param("postgresql", marks=pytest.mark.slow)])
def each_database(request, portal_home):
    if request.param == "sqlite":
        yield request.param
        return
    server = request.getfixturevalue("postgres")
    portal_home.write_settings("database", {"url": (url := server.new_database(migrated=True))})
    open_portal(portal_home)
    yield request.param
    connections.close_all()
    server.drop(url)
