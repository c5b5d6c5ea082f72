"""Runs the portal under waitress."""

import gc
import logging
import signal
import socket
import sys
import threading
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from django.core import checks
from django.db import connection
from waitress.server import create_server

from gapferry.cli.terminal import say, show
from intranet_sync.database import open_portal
from intranet_sync.settings.directory import Directory
from intranet_sync.settings.web import Web
from intranet_sync.web.application import configure, make_application
from intranet_sync.web.processes import supervise
from shared.home import Home
from shared.listening import address_of, is_loopback, listen
from shared.messages import Message

_LARGEST_REQUEST_BYTES = 128 << 20
_MOST_CONNECTIONS = 500
_USUAL_POSTGRESQL_PROCESSES = 4
_OBJECTS_BETWEEN_COLLECTIONS = 50_000


def serve(
    home: Home, *, host: str | None = None, port: int | None = None, ready: Callable[[str], None] | None = None
) -> None:
    """Serve until interrupted. `ready` is given the address in place of the usual announcement."""
    web = home.settings(Web)
    web = web.model_copy(update={"host": host or web.host, "port": web.port if port is None else port})
    home.settings(Directory)  # A mistake there should stop the operator now, not a reader later.
    _prepare(home, web)
    with listen(web.host, web.port) as listener:
        address = web.public_url.rstrip("/") or address_of(web.host, listener)
        if ready:
            ready(address + "/")
        else:
            _announce(web, address)
        on_postgresql = connection.vendor == "postgresql"
        connection.close()
        if (count := web.processes or (_USUAL_POSTGRESQL_PROCESSES if on_postgresql else 1)) == 1:
            _answer(web, listener)
        else:
            supervise(count, partial(_serve_in_child, home.path, web, listener))


def _prepare(home: Home, web: Web) -> None:
    open_portal(home)
    configure(home, web)
    _log_to_standard_error()
    if threading.current_thread() is threading.main_thread():
        # Waitress then lets the requests in hand finish, as it does for Ctrl+C.
        signal.signal(signal.SIGTERM, lambda number, frame: sys.exit())
        # At Python's default, the collector runs many times in each request.
        gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)


def _serve_in_child(path: Path, web: Web, listener: socket.socket) -> None:
    _prepare(Home.open("portal", path), web)
    _answer(web, listener)


def _answer(web: Web, listener: socket.socket) -> None:
    proxy: dict[str, Any] = {}
    if web.public_url:
        proxy = {"trusted_proxy": web.trusted_proxy, "trusted_proxy_headers": "x-forwarded-for x-forwarded-proto"}
    create_server(
        make_application(),
        sockets=[listener],
        threads=web.threads,
        ident="Gapferry",
        max_request_body_size=_LARGEST_REQUEST_BYTES,
        connection_limit=_MOST_CONNECTIONS,
        asyncore_use_poll=True,
        **proxy,
    ).run()


def deployment_warnings(home: Home) -> list[str]:
    """What Django's `check --deploy` says of this home's settings."""
    open_portal(home)
    configure(home)
    return [f"{found.id}: {found.msg}" for found in checks.run_checks(include_deployment_checks=True)]


def _announce(web: Web, address: str) -> None:
    from intranet_sync.people.accounts.first_administrator import setup_path

    if not is_loopback(web.host) and not web.behind_tls:
        say(
            Message(
                "Passwords will cross the network unencrypted. docs/install.md shows how to put TLS in front.",
                "密码将在网络上明文传输。docs/install.md 说明了如何启用 TLS。",
            )
        )
    show(Message(f"The portal is at {address}/ (Ctrl+C stops it).", f"门户地址：{address}/ （按 Ctrl+C 停止）。"))
    if path := setup_path():
        show(
            Message(
                f"There is no administrator yet. Open this link within a day to become the first:\n  {address}{path}",
                f"目前还没有管理员。请在一天内打开以下链接，创建第一个管理员：\n  {address}{path}",
            )
        )


def _log_to_standard_error() -> None:
    """Without DEBUG, Django would only mail its errors."""
    logging.basicConfig(format="%(asctime)s %(levelname)s %(name)s: %(message)s", level=logging.WARNING)
    logging.getLogger("django").setLevel(logging.WARNING)
    for chatty in ("django.request", "waitress.queue"):
        logging.getLogger(chatty).setLevel(logging.ERROR)
