"""The agent's metrics and health, and a small server for them (docs/care.md)."""

import json
import sqlite3
from collections import Counter
from collections.abc import Callable, Iterable
from contextlib import closing
from datetime import UTC, datetime
from functools import partial
from http import HTTPStatus
from wsgiref.types import StartResponse, WSGIEnvironment

from waitress.server import create_server

from bundle_format.engine.metrics import add_ferry
from extranet_agent.operations.status import read_status
from extranet_agent.store import log
from extranet_agent.store.database import connect
from shared.errors import GapferryError
from shared.home import Home
from shared.listening import address_of, listen
from shared.metrics import CONTENT_TYPE, Gauges


def read_metrics(home: Home) -> bytes:
    now, gauges = datetime.now(UTC), Gauges(home)
    with closing(connect(home)) as db:
        status = read_status(home, db, now)
    states = Counter(source.state for source in status.sources)
    gauges.add_library(status.articles, status.stories, status.quarantined, states)
    gauges.add("running", "Whether `agent run` is.", status.running)
    gauges.add("waiting_articles", "Articles and retractions that are not on a stick yet.", status.waiting)
    for state in ("waiting", "retrying"):
        gauges.add("queue_length", "Leads still to fetch.", status.leads[state], state=state)
    if status.last_gather:
        gauges.add("gather_age_seconds", "Time since the last gathering.", (now - status.last_gather).total_seconds())
    add_ferry(gauges, status.portals)
    return gauges.text()


def serve(home: Home, host: str, port: int, ready: Callable[[str], None]) -> None:
    """Until interrupted. `ready` is given the address."""
    with listen(host, port) as listener:
        ready(address_of(host, listener))
        answer = partial(_answer, home)
        create_server(answer, sockets=[listener], threads=2, ident="Gapferry", max_request_body_size=1).run()


def _answer(home: Home, request: WSGIEnvironment, start: StartResponse) -> Iterable[bytes]:
    path, status = request["PATH_INFO"], HTTPStatus.SERVICE_UNAVAILABLE
    try:
        if path == "/metrics":
            body = read_metrics(home)
            start("200 OK", [("Content-Type", CONTENT_TYPE)])
            return [body]
        status, word = _health(home) if path == "/health" else (HTTPStatus.NOT_FOUND, "unknown address")
    except sqlite3.Error:
        word = "database"
    except (GapferryError, OSError):
        word = "home"
    start(f"{status.value} {status.phrase}", [("Content-Type", "application/json")])
    return [json.dumps({"status": word}).encode()]


def _health(home: Home) -> tuple[HTTPStatus, str]:
    with closing(connect(home)) as db:
        log.top(db)
    return (HTTPStatus.OK, "ok") if home.is_locked("run") else (HTTPStatus.SERVICE_UNAVAILABLE, "stopped")
