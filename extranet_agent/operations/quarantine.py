"""An administrator's decisions about quarantined files."""

import sqlite3
from datetime import datetime
from typing import TypeVar

from bundle_format.payloads.article import Article, Attachment, Picture
from extranet_agent.store import log, quarantine, stories
from extranet_agent.store.database import transaction
from extranet_agent.store.quarantine import Entry
from shared.disarm.markup import body_text
from shared.duplicates.storage import Document
from shared.errors import InputError
from shared.home import Home
from shared.messages import Message

_File = TypeVar("_File", Picture, Attachment)


def held_as(db: sqlite3.Connection, number: int) -> Entry:
    """Raises InputError."""
    entry = quarantine.get(db, number) if 0 < number < 1 << 63 else None
    if entry is None or entry.state != "held":
        raise InputError(
            Message(
                f"Nothing is in quarantine as number {number}. See `gapferry agent quarantine list`.",
                f"隔离区中没有编号为 {number} 的内容。请查看 `gapferry agent quarantine list`。",
            )
        )
    return entry


def release(home: Home, db: sqlite3.Connection, number: int) -> None:
    """Let the original cross with its article. The portal still checks it by itself. Raises GapferryError."""
    with transaction(db):
        entry = held_as(db, number)
        original = home.blobs.get(entry.blob)
        article = log.get(db, entry.item)
        newest = quarantine.is_newest(db, entry)
        if not (newest and isinstance(article, Article) and log.put(db, _with_original(article, entry))):
            raise InputError(
                Message(
                    "Its article has since been revised, retracted or pruned, so it can only be deleted.",
                    "其所属文章已被修订、撤回或清理，因此只能将其删除。",
                )
            )
        if entry.part == "body":
            document = Document(entry.item, article.current.title, body_text(original.decode()))
            stories.open_finder(home, db).place([document])
        quarantine.decide(db, entry, "released")


def _with_original(article: Article, entry: Entry) -> Article:
    def restored(file: _File) -> _File:
        is_it = file.url == entry.url and file.withheld == entry.reason
        return file.model_copy(update={"blob": entry.blob, "withheld": None}) if is_it else file

    current = article.current
    if entry.part == "picture":
        current = current.model_copy(update={"pictures": tuple(map(restored, current.pictures))})
    elif entry.part == "attachment":
        current = current.model_copy(update={"attachments": tuple(map(restored, current.attachments))})
    elif article.snippet_only == entry.reason:
        current = current.model_copy(update={"body": entry.blob})
        article = article.model_copy(update={"snippet_only": None})
    return article.model_copy(update={"current": current})


def delete(home: Home, db: sqlite3.Connection, number: int) -> None:
    """Destroy the original. The article keeps the reason. Raises InputError."""
    with transaction(db):
        entry = held_as(db, number)
        quarantine.decide(db, entry, "deleted")
        if not quarantine.is_needed(db, entry.blob):
            home.blobs.delete(entry.blob)


def delete_older(home: Home, db: sqlite3.Connection, before: datetime) -> int:
    old = [entry for entry in quarantine.held(db) if entry.held_at < before]
    for entry in old:
        delete(home, db, entry.number)
    return len(old)
