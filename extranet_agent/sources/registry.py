"""Adds, changes and removes sources: checked, audited, and with no credential left in the database."""

import re
import sqlite3
from collections.abc import Mapping
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from extranet_agent import secrets
from extranet_agent.extraction.filters.filter_file import load_filter
from extranet_agent.model.errors import AlreadyAdded, SourceError
from extranet_agent.model.naming import default_name, safe_name
from extranet_agent.model.privacy import shown_location
from extranet_agent.model.source import Source
from extranet_agent.pages import sessions
from extranet_agent.polling.locating import locate
from extranet_agent.polling.providers import provider_named
from extranet_agent.scripts.language import read_script
from extranet_agent.settings.due_times import parse_schedule
from extranet_agent.settings.sources import Sources
from extranet_agent.sources.credentials import own_prefix, without_credentials
from extranet_agent.store import audit
from extranet_agent.store import sources as stored
from extranet_agent.store.database import transaction
from shared.home import Home
from shared.messages import Message
from shared.urls import canonical, host_of, is_web_url, within

# Short transactions, since a running agent waits for each.
SOURCES_A_COMMIT = 200
# A change to one of these may want leads that were passed over before.
_READ_AGAIN = {"location", "kind", "none_terms", "max_age_days", "senders", "list_depth", "filter_file", "charset"}
_NOT_FOR_REQUESTS = ("proxy", "headers", "cookies", "site", "secret", "oauth_url", "oauth_secret", "filter_file")


def draft(values: Mapping[str, Any], folder: Path | None = None) -> Source:
    """A source that is not stored, from `Source`'s fields; None stands for a default. Raises GapferryError.

    Relative paths count from `folder`, else the working folder. A `request` allows only the web and keywords.
    """
    source = Source.make({field: value for field, value in values.items() if value is not None})
    if source.request and any(getattr(source, field) for field in _NOT_FOR_REQUESTS):
        raise SourceError(
            Message(
                "A request from the portal cannot set a proxy, headers, secrets or files. Ask the outside operator.",
                "门户发来的请求不能设置代理、请求头、密钥或文件。请联系外网端的操作员。",
            )
        )
    folder = folder or Path.cwd()
    kind, location = locate(source.location, source.kind, None if source.request else folder)
    return source.changed(kind=kind, location=location, filter_file=_filter_path(source.filter_file, folder))


def revised(old: Source, changes: Mapping[str, Any]) -> Source:
    """`old` with changes, not stored. Raises GapferryError."""
    values = old.model_dump() | dict(changes)
    new = Source.make({field: value for field, value in values.items() if value is not None})
    # A folder on a disk that is away must not stop, say, a pause, so only what changed is looked at again.
    if (new.location, new.kind) != (old.location, old.kind):
        detect = "kind" not in changes and old.kind != "keyword"
        kind, location = locate(new.location, "auto" if detect else new.kind, None if old.request else Path.cwd())
        new = new.changed(kind=kind, location=location)
    if new.filter_file != old.filter_file:
        new = new.changed(filter_file=_filter_path(new.filter_file, Path.cwd()))
    if new.name == default_name(old):
        new = new.changed(name="")
    return new


def add(
    db: sqlite3.Connection,
    home: Home,
    values: Mapping[str, Any],
    *,
    folder: Path | None = None,
    actor: str | None = None,
) -> Source:
    """Makes no request: the first poll detects a web address's kind. Raises AlreadyAdded, or another GapferryError."""
    return _store(db, home, draft(values, folder), None, actor)


def edit(
    db: sqlite3.Connection, home: Home, old: Source, changes: Mapping[str, Any], *, actor: str | None = None
) -> Source:
    """None returns a field to its default. Raises GapferryError, and then nothing has changed."""
    return _store(db, home, revised(old, changes), old, actor)


def remove(db: sqlite3.Connection, home: Home, *removed: Source, actor: str | None = None) -> None:
    """What they gathered stays."""
    with transaction(db):
        for source in removed:
            stored.delete(db, source, datetime.now(UTC))
            audit.record(db, "source-remove", "done", actor=actor, **_for_audit(source))
    for source in removed:
        sessions.forget(home, source.id)
        _drop_unused_secrets(db, home, source)


def matching(db: sqlite3.Connection, reference: str) -> list[Source]:
    """The sources with this id, else those with this name or location."""
    reference = reference.encode(errors="replace").decode()
    if source := stored.get(db, reference.strip().lower()):
        return [source]
    spellings = {reference.strip(), canonical(reference), str(Path(reference).absolute())}
    return [
        source
        for source in stored.all_sources(db)
        if source.name.casefold() == reference.strip().casefold() or canonical(source.location) in spellings
    ]


def find(db: sqlite3.Connection, reference: str) -> Source:
    """Raises SourceError unless exactly one source matches."""
    found = matching(db, reference)
    if len(found) == 1:
        return found[0]
    if found:
        ids = ", ".join(source.id for source in found)
        raise SourceError(
            Message(
                f"Several sources match. Give one of their ids: {ids}.", f"有多个信息源与之相符。请改用编号：{ids}。"
            )
        )
    raise SourceError(
        Message(
            "No source has that id, name or location. See `gapferry agent source list`.",
            "没有该编号、名称或地址的信息源。请用 `gapferry agent source list` 查看。",
        )
    )


def _store(db: sqlite3.Connection, home: Home, new: Source, old: Source | None, actor: str | None) -> Source:
    check(new, home, old)
    new, taken = without_credentials(new)
    new = new.changed(name=safe_name(new, new.name))
    changed = sorted(field for field, value in new if old and value != getattr(old, field))
    with transaction(db):
        if not old or "location" in changed:
            _refuse_twin(db, new)
            new = new.changed(limited=new.limited or stored.is_limited_place(db, new.location))
        for name, value in taken.items():
            secrets.put(home, name, value)
        stored.save(db, new)
        if _READ_AGAIN.intersection(changed):
            stored.start_over(db, new.id)
        if old is None:
            audit.record(db, "source-add", "done", actor=actor, **_for_audit(new))
        elif changed:
            stored.retry_soon(db, new.id)
            audit.record(db, "source-edit", "done", actor=actor, changed=changed, **_for_audit(new))
    if old:
        _drop_unused_secrets(db, home, old)
    return new


def check(source: Source, home: Home, old: Source | None = None) -> None:
    """Raises GapferryError for an option that could only fail later, when nobody is watching."""
    if source.kind == "script" and not (old and (old.kind, old.location) == (source.kind, source.location)):
        # Imported here, because it loads Playwright.
        from extranet_agent.scripts.running import checked

        checked(read_script(Path(source.location)), home)
    if source.schedule:
        parse_schedule(source.schedule)
    if source.filter_file and source.filter_file != (old and old.filter_file):
        load_filter(Path(source.filter_file))
    for name in set(source.providers) - set(old.providers if old else ()):
        provider_named(name, home.settings(Sources))
    for name in source.secret_names() - (old.secret_names() if old else set()):
        secrets.get(home, name)
    for option, url in (("proxy", source.proxy), ("site", source.site), ("oauth-url", source.oauth_url)):
        if url and not secrets.REFERENCE.search(url) and not is_web_url(url):
            raise SourceError(
                Message(
                    f"The {option} must be an address that starts with http:// or https://.",
                    f"{option} 必须是以 http:// 或 https:// 开头的地址。",
                )
            )
    token_host = host_of(source.oauth_url)
    is_local = within(token_host, "localhost") or re.fullmatch(r"127(\.\d+){3}|\[::1\]", token_host)
    if source.oauth_url.lower().startswith("http:") and not is_local:
        raise SourceError(
            Message(
                "The oauth-url must start with https://, or the token would travel in clear text.",
                "oauth-url 必须以 https:// 开头，否则令牌将以明文传输。",
            )
        )


def _filter_path(name: str, folder: Path) -> str:
    path = folder / name
    if name and not path.is_file():
        raise SourceError(
            Message(f"The filter file {path} is missing. Check the path.", f"找不到过滤文件 {path}。请检查路径。")
        )
    return name and str(path.absolute())


def _refuse_twin(db: sqlite3.Connection, new: Source) -> None:
    """Two requests for one address are two sources, since each has its own terms and end."""
    for other in stored.at_location(db, new.location):
        if other.id != new.id and other.request == new.request:
            raise AlreadyAdded(
                Message(
                    f"This is already the source {other.name} ({other.id}). See `gapferry agent source edit`.",
                    f"该信息源已存在：{other.name}（{other.id}）。如需修改，请用 `gapferry agent source edit`。",
                ),
                other.id,
            )


def _for_audit(source: Source) -> dict[str, str]:
    details = {"source": source.id, "name": source.name, "location": shown_location(source.location)}
    return details | ({"request": source.request} if source.request else {})


def _drop_unused_secrets(db: sqlite3.Connection, home: Home, source: Source) -> None:
    for name in secrets.names(home):
        if name.startswith(own_prefix(source)) and not stored.using_secret(db, name):
            secrets.remove(home, name)
