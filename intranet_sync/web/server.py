"""Runs the portal under waitress."""

import gc
import logging
import os
import signal
import socket
import sys
import threading
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from django.core import checks
from django.db import connection
from django.urls import reverse
from waitress.server import create_server

from intranet_sync.database import open_portal
from intranet_sync.settings.directory import Directory
from intranet_sync.settings.mail import Mail
from intranet_sync.settings.web import Web
from intranet_sync.web import housekeeping
from intranet_sync.web.application import configure, make_application
from intranet_sync.web.balancing import balance
from shared.home import Home
from shared.listening import address_of, is_loopback, listen
from shared.processes.supervising import supervise

_LARGEST_REQUEST_BYTES = 128 << 20
_MOST_CONNECTIONS = 500
_FEWEST_PROCESSES, _USUAL_MOST_PROCESSES = 2, 4
_OBJECTS_BETWEEN_COLLECTIONS = 50_000


@dataclass(frozen=True)
class Listening:
    address: str
    unencrypted: bool
    """Passwords will cross the network as they are."""
    setup_path: str | None
    """Where the first administrator is made, while there is none."""


def serve(home: Home, ready: Callable[[Listening], None], *, host: str | None = None, port: int | None = None) -> None:
    """Serve until interrupted. `ready` is called once the port is open."""
    web = home.settings(Web)
    web = web.model_copy(update={"host": host or web.host, "port": web.port if port is None else port})
    home.settings(Directory)  # A mistake there should stop the operator now, not a reader later.
    home.settings(Mail)
    _prepare(home, web)
    with listen(web.host, web.port) as listener, ExitStack() as background:

        def begin() -> None:
            from intranet_sync.library.upkeep.backlog import reading_in_background
            from intranet_sync.operations.daily_mail import keep_sending
            from intranet_sync.web.views.sessions import setup_path

            address = web.public_url.rstrip("/") or address_of(web.host, listener)
            ready(Listening(address, not is_loopback(web.host) and not web.behind_tls, setup_path()))
            connection.close()
            background.enter_context(reading_in_background(home))
            threading.Thread(target=keep_sending, args=(home,), name="daily mail", daemon=True).start()
            housekeeping.start(home)

        count = web.processes or min(max(os.cpu_count() or 1, _FEWEST_PROCESSES), _USUAL_MOST_PROCESSES)
        if count == 1:
            begin()
            _server(web, listener).run()
        else:
            # This process then does only the background work, which takes no time from a request's interpreter.
            supervise(count, partial(_serve_in_child, home.path, web, listener), begin)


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
    from intranet_sync.library.reading.search.results import load_dictionaries

    # All is loaded before it takes a connection that a running process would have answered at once.
    reverse("front")
    load_dictionaries()
    gc.freeze()
    balance(server := _server(web, listener))
    server.run()


def _server(web: Web, listener: socket.socket) -> Any:
    proxy: dict[str, Any] = {}
    if web.public_url:
        proxy = {"trusted_proxy": web.trusted_proxy, "trusted_proxy_headers": "x-forwarded-for x-forwarded-proto"}
    return create_server(
        make_application(),
        sockets=[listener],
        threads=web.threads,
        ident="Gapferry",
        max_request_body_size=_LARGEST_REQUEST_BYTES,
        connection_limit=_MOST_CONNECTIONS,
        asyncore_use_poll=True,
        **proxy,
    )


def deployment_warnings(home: Home) -> list[str]:
    """What Django's `check --deploy` says of this home's settings."""
    open_portal(home)
    configure(home)
    return [f"{found.id}: {found.msg}" for found in checks.run_checks(include_deployment_checks=True)]


def _log_to_standard_error() -> None:
    """Without DEBUG, Django would only mail its errors."""
    logging.basicConfig(format="%(asctime)s %(levelname)s %(name)s: %(message)s", level=logging.WARNING)
    logging.getLogger("django").setLevel(logging.WARNING)
    for chatty in ("django.request", "waitress.queue"):
        logging.getLogger(chatty).setLevel(logging.ERROR)
