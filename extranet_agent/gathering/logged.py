"""Every change to a logged article. Each makes it cross again, unless it changes nothing, and raises RecordError."""

import sqlite3
from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import TypeVar

from bundle_format.errors import RecordError
from bundle_format.payloads.article import Article, Attachment, Picture
from extranet_agent.gathering.articles import findings_of
from extranet_agent.store import log
from extranet_agent.store.quarantine import QuarantinedFile

_File = TypeVar("_File", Picture, Attachment)


def put_within_limit(db: sqlite3.Connection, article: Article) -> bool:
    """Log it, without its oldest revisions if the record would be too large."""
    while True:
        try:
            return log.put(db, article)
        except RecordError:
            if not article.earlier:
                raise
            article = article.model_copy(update={"earlier": article.earlier[1:]})


def add_later_finders(db: sqlite3.Connection, article: Article) -> None:
    log.put(db, article.model_copy(update={"findings": findings_of(db, article.item(), article.findings)}))


def set_fields(db: sqlite3.Connection, article: Article, fields: Mapping[str, tuple[str, ...]]) -> None:
    log.put(db, article.model_copy(update={"fields": fields}))


def set_translation(db: sqlite3.Connection, article: Article, title: str, gist: str) -> None:
    put_within_limit(db, article.model_copy(update={"translated_title": title, "translated_gist": gist}))


def mark_withdrawn(db: sqlite3.Connection, article: Article, now: datetime) -> None:
    log.put(db, article.model_copy(update={"withdrawn_at": now}))


def mark_back_on_site(db: sqlite3.Connection, article: Article) -> None:
    log.put(db, article.model_copy(update={"withdrawn_at": None}))


def replace_attachment(db: sqlite3.Connection, article: Article, place: int, files: Sequence[Attachment]) -> None:
    before = article.current.attachments
    current = article.current.model_copy(update={"attachments": (*before[:place], *files, *before[place + 1 :])})
    put_within_limit(db, article.model_copy(update={"current": current}))


def restore_original(db: sqlite3.Connection, article: Article, entry: QuarantinedFile) -> bool:
    """Put a released file in the place of its reason. False when the article has no such place."""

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
    return log.put(db, article.model_copy(update={"current": current}))
