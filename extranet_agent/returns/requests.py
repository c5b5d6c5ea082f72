"""Turns a portal's requests into sources, within this agent's quotas."""

import hashlib
import sqlite3
from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import Any

from bundle_format.engine.station import Origin
from bundle_format.payloads.request import Request, Wish
from extranet_agent.model.errors import SourceError
from extranet_agent.model.source import Source
from extranet_agent.settings.returns import Returns
from extranet_agent.sources import registry
from extranet_agent.store import audit, requests, sources
from shared.errors import GapferryError
from shared.home import Home
from shared.messages import Message

_DAYS_TO_FETCH_A_PAGE = 3


def take(home: Home, db: sqlite3.Connection, request: Request, origin: Origin, now: datetime) -> bool:
    """Call inside a transaction. False when the id is another portal's, whose request this one may not touch."""
    stored = requests.save(db, request, origin.sender)
    refusal = set_up(home, db, request, origin.sender, now) if stored else None
    details = {"bundle": origin.bundle, "key": origin.key, "sender": origin.sender}
    outcome = request.state if stored else "refused"
    audit.record(db, "request", outcome, request=request.request, revision=request.revision, reason=refusal, **details)
    return stored


def set_up(home: Home, db: sqlite3.Connection, request: Request, portal: str, now: datetime) -> Message | None:
    """Bring the request's sources into line with it. Returns what could not be done, which is tried again later."""
    actor, existing = f"portal {portal[:8]}", {source.id: source for source in sources.of_request(db, request.request)}
    problems: list[Message] = []
    if request.state == "paused":
        for source in existing.values():
            registry.edit(db, home, source, {"paused": True}, actor=actor)
    else:
        wish = request.wish if request.state == "active" else None
        wanted = {values["id"]: values for values in _wanted(request.request, wish, now)} if wish else {}
        for source in existing.values():
            if source.id not in wanted:
                registry.remove(db, home, source, actor=actor)
        for values in wanted.values():
            try:
                _put(home, db, values, existing.get(values["id"]), portal, now)
            except GapferryError as error:
                problems.append(error.message)
    problems = list(dict.fromkeys(problems))
    refusal = sum(problems[1:], problems[0]) if problems else None
    requests.set_refusal(db, request.request, refusal)
    return refusal


def _wanted(request_id: str, wish: Wish, now: datetime) -> Iterator[dict[str, Any]]:
    hours = ",".join(map(str, wish.at_hours))
    common = {
        "request": request_id,
        "paused": False,
        "all_terms": (*wish.all_terms, *wish.phrases),
        "any_terms": wish.any_terms,
        "none_terms": wish.none_terms,
        "types": wish.types,
        "max_age_days": wish.max_age_days,
        "ends": (now + timedelta(days=_DAYS_TO_FETCH_A_PAGE)).date() if wish.once else wish.ends,
        "schedule": f"0 {hours} * * *" if hours else f"{wish.every_hours}h" if wish.every_hours else None,
        "zone": wish.zone,
    }
    places = [("page" if wish.once else "auto", address) for address in wish.addresses]
    if wish.search and wish.has_wanted_terms:
        places.append(("keyword", wish.query()))
    for kind, location in places:
        yield {**common, "id": source_id_for(request_id, kind, location), "kind": kind, "location": location}


def source_id_for(request_id: str, kind: str, location: str) -> str:
    """The same each time, and longer than an operator's ids, so that it can never be one of them."""
    return hashlib.sha256(f"{request_id} {kind} {location}".encode()).hexdigest()[:12]


def _put(
    home: Home, db: sqlite3.Connection, values: dict[str, Any], old: Source | None, portal: str, now: datetime
) -> None:
    actor, most = f"portal {portal[:8]}", home.settings(Returns).max_sources
    if not (old and old.is_active(now)) and _at_work(db, portal, now) >= most:
        raise SourceError(
            Message(
                f"The outside's quota of {most} requested sources is used up. "
                "End a subscription, or ask the outside operator to raise max_sources.",
                f"外网端为请求保留的 {most} 个信息源配额已用完。请结束某个订阅，或请外网端操作员调高 max_sources。",
            )
        )
    if old is None:
        registry.add(db, home, values, actor=actor)
    else:
        # What the first poll detected stays.
        changes = {name: value for name, value in values.items() if name not in ("kind", "location")}
        registry.edit(db, home, old, changes, actor=actor)


def _at_work(db: sqlite3.Connection, portal: str, now: datetime) -> int:
    own = requests.ids_of(db, portal)
    return sum(source.request in own and source.is_active(now) for source in sources.all_sources(db))
