"""The agent's metrics and health, and a small server for them (docs/care.md)."""

import json
import sqlite3
from collections import Counter
from collections.abc import Callable, Iterable
from functools import partial
from http import HTTPStatus
from wsgiref.types import StartResponse, WSGIEnvironment

from waitress.server import create_server

from bundle_format.engine.metrics import add_ferry
from extranet_agent.operations.agent import Agent
from extranet_agent.operations.status import read_status
from extranet_agent.store import log, tasks
from shared.errors import GapferryError
from shared.listening import address_of, listen
from shared.metrics import CONTENT_TYPE, Gauges


def read_metrics(agent: Agent) -> bytes:
    now, gauges, status = agent.clock(), Gauges(agent.home), read_status(agent, with_files=False)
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


def serve(agent: Agent, host: str, port: int, ready: Callable[[str], None]) -> None:
    """Until interrupted. `ready` is given the address."""
    with listen(host, port) as listener:
        ready(address_of(host, listener))
        answer = partial(_answer, agent)
        create_server(answer, sockets=[listener], threads=2, ident="Gapferry", max_request_body_size=1).run()


def _answer(agent: Agent, request: WSGIEnvironment, start: StartResponse) -> Iterable[bytes]:
    path, status = request["PATH_INFO"], HTTPStatus.SERVICE_UNAVAILABLE
    try:
        with agent.for_thread() as own:
            if path == "/metrics":
                body = read_metrics(own)
                start("200 OK", [("Content-Type", CONTENT_TYPE)])
                return [body]
            status, word = _health(own) if path == "/health" else (HTTPStatus.NOT_FOUND, "unknown address")
    except sqlite3.Error:
        word = "database"
    except (GapferryError, OSError):
        word = "home"
    start(f"{status.value} {status.phrase}", [("Content-Type", "application/json")])
    return [json.dumps({"status": word}).encode()]


def _health(agent: Agent) -> tuple[HTTPStatus, str]:
    log.top(agent.db)
    running = tasks.is_scheduled(agent.home)
    return (HTTPStatus.OK, "ok") if running else (HTTPStatus.SERVICE_UNAVAILABLE, "stopped")
