"""Tells each portal how its requests are doing."""

import sqlite3
from collections.abc import Collection
from datetime import datetime

from bundle_format.payloads.article import article_item
from bundle_format.payloads.request import RequestReport, Wish
from extranet_agent.model.naming import without_host
from extranet_agent.model.privacy import shown_location
from extranet_agent.model.source import Source
from extranet_agent.model.stored_lead import LeadState
from extranet_agent.returns.alerts import alert_work
from extranet_agent.returns.requests import set_up, source_id_for
from extranet_agent.sources import registry
from extranet_agent.store import leads, log, requests, sources
from extranet_agent.store.database import transaction
from extranet_agent.store.requests import Taken
from shared.home import Home
from shared.messages import Message
from shared.urls import canonical, host_of

_GONE = Message("The outside operator has removed a source that this uses.", "外网端操作员已删除其所用的某个信息源。")
_ALERT_AWAITED = Message(
    "The outside operator has yet to register the Google Alert.", "外网端操作员尚未登记 Google 快讯。"
)


def publish_reports(home: Home, db: sqlite3.Connection, now: datetime) -> None:
    """Also tries again what a quota refused, and rests the source of a single page once that is fetched."""
    with transaction(db):
        for taken in requests.all_taken(db):
            if taken.refusal and taken.live_wish(now):
                set_up(home, db, taken.request, taken.portal, now)
        for taken, report in reports(db, now):
            log.put(db, report)
            wish = taken.request.wish
            own = sources.of_request(db, report.request) if wish and wish.once else []
            if own and all(source.has_ended(now) for source in own):
                # Only the last word on single pages is kept, or their sources would pile up.
                requests.close(db, report)
                for source in own:
                    registry.remove(db, home, source)
            elif report.state == "fetched":
                for source in (source for source in own if not source.paused):
                    registry.edit(db, home, source, {"paused": True})


def reports(db: sqlite3.Connection, now: datetime) -> list[tuple[Taken, RequestReport]]:
    unregistered = alert_work(db, now).to_register
    return [(taken, taken.final_report or _report(db, taken, unregistered, now)) for taken in requests.all_taken(db)]


def _report(db: sqlite3.Connection, taken: Taken, unregistered: Collection[str], now: datetime) -> RequestReport:
    request, own = taken.request, sources.of_request(db, taken.request.request)
    articles = leads.count_had(db, [source.id for source in own])
    notes: list[Message] = []
    state: str
    if (wish := taken.live_wish(now)) is None:
        state = "expired" if request.state == "active" else request.state
    elif wish.once and own and articles >= len(own) and not any(_page_problem(db, source) for source in own):
        state = "fetched"
    else:
        problems = [_problem(db, source, wish) for source in (*own, *(sources.get(db, one) for one in wish.sources))]
        if len(own) < len(wish.addresses) + (wish.search and wish.has_wanted_terms):
            problems.append(taken.refusal or _GONE)
        works = wish.alert or not all(problems)
        state = "failed" if not works else "partly failed" if any(problems) else "delivering" if articles else "active"
        notes = list(dict.fromkeys(filter(None, (*problems, taken.refusal))))[: sources.MESSAGES_KEPT]
        notes += [_ALERT_AWAITED] if wish.alert and wish.query() in unregistered else []
        if over := taken.over_quota:
            notes.append(
                Message(f"Pages left out as over the day's quota: {over}.", f"超出当天配额而未采集的网页：{over}。")
            )
    detail = sum(notes[1:], notes[0]) if notes else None
    return RequestReport(
        request=request.request, revision=request.revision, state=state, articles=articles, detail=detail
    )


def _problem(db: sqlite3.Connection, source: Source | None, wish: Wish) -> Message | None:
    if source is None:
        return _GONE
    paused = Message("The outside operator has paused it.", "外网端操作员已将其暂停。") if source.paused else None
    problem = paused or sources.state(db, source.id).problem or (_page_problem(db, source) if wish.once else None)
    if not problem:
        return None
    for number, address in enumerate(wish.addresses, 1):
        if source.id == source_id_for(source.request, "page" if wish.once else "auto", address):
            return _at_address(number, address, problem)
    return Message(f"{source.name}:", f"{source.name}：") + problem


def _at_address(number: int, address: str, problem: Message) -> Message:
    """The number tells them apart where an address acts as a password, and only its host may be shown."""
    shown, cause = shown_location(address), without_host(problem, host_of(address))
    return Message(f"Address {number} ({shown}):", f"第 {number} 个网址（{shown}）：") + cause


def _page_problem(db: sqlite3.Connection, source: Source) -> Message | None:
    lead = leads.follow(db, article_item(canonical(source.location)))
    return lead.reason if lead and lead.state in (LeadState.FAILED, LeadState.DROPPED) else None
