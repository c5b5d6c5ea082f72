"""Releases: stored as they arrive, then written to the outbox and posted to the hook. Each step can be repeated."""

import json
import os
import shutil
import sqlite3
from contextlib import suppress
from dataclasses import asdict
from datetime import datetime
from pathlib import Path
from typing import Any

from bundle_format.engine.station import Origin
from bundle_format.payloads.release import Confirmation, Release
from extranet_agent.settings.returns import Returns
from extranet_agent.store import audit, log
from extranet_agent.store.columns import message_of, text_of
from extranet_agent.store.database import transaction
from shared.disarm.filetypes import UNKNOWN, safe_name
from shared.errors import GapferryError, HomeError
from shared.files import sync_folder, write_atomic
from shared.home import Home
from shared.messages import Message

MANIFEST_FORMAT = 1
_RETRY_SECONDS = 300
_LONGEST_NAME_BYTES = 200
_UNFINISHED = "state IN ('received', 'for-hook')"


def receive(db: sqlite3.Connection, release: Release, origin: Origin, now: datetime) -> bool:
    """Call inside a transaction, with its blobs synced. False when it is here already, or its id is another's."""
    if db.execute("SELECT 1 FROM releases WHERE id = ? AND portal != ?", (release.release, origin.sender)).fetchone():
        return False
    name = f"{release.release}-{release.approved_hash[:8]}"
    is_new = not db.execute("SELECT 1 FROM releases WHERE name = ?", (name,)).fetchone()
    db.execute(
        "INSERT INTO releases (name, id, portal, payload, origin, received_at) VALUES (?, ?, ?, ?, ?, ?) "
        "ON CONFLICT DO UPDATE SET payload = excluded.payload",
        (name, release.release, origin.sender, release.model_dump_json(), json.dumps(asdict(origin)), now.isoformat()),
    )
    _confirm(db, name, now)
    details = {"bundle": origin.bundle, "key": origin.key, "sender": origin.sender}
    outcome = "received" if is_new else "repeated"
    audit.record(
        db, "release", outcome, item=release.item(), sha256=release.approved_hash, grade=release.grade, **details
    )
    return is_new


def folder_of(home: Home) -> Path:
    return home.path / home.settings(Returns).outbox


def pass_on(home: Home, db: sqlite3.Connection, now: datetime, *, at_once: bool = False) -> None:
    """Take each unfinished release as far as it will go. One that failed lately waits, unless `at_once`."""
    due = f"SELECT name FROM releases WHERE {_UNFINISHED} AND (? OR tried_at IS NULL OR abs(? - tried_at) >= ?)"
    values = (at_once, now.timestamp(), _RETRY_SECONDS)
    if not db.execute(due, values).fetchone():
        return
    # Whoever holds the lock is doing this very work.
    with suppress(HomeError), home.lock("outbox"):
        for row in db.execute(due, values).fetchall():
            _advance(home, db, row["name"], now)


def problems(db: sqlite3.Connection) -> list[Message]:
    rows = db.execute("SELECT id, problem FROM releases WHERE problem IS NOT NULL ORDER BY rowid")
    return [
        Message(f"Release {row['id'][:8]}:", f"外发 {row['id'][:8]}：") + problem
        for row in rows
        if (problem := message_of(row["problem"]))
    ]


def listing(home: Home, db: sqlite3.Connection) -> list[dict[str, Any]]:
    return [
        {
            **_manifest(row),
            "state": _state(row),
            "problem": message_of(row["problem"]),
            "path": folder_of(home) / row["name"],
        }
        for row in db.execute("SELECT * FROM releases ORDER BY rowid")
    ]


def _advance(home: Home, db: sqlite3.Connection, name: str, now: datetime) -> None:
    row = _row(db, name)
    settings, manifest, state = home.settings(Returns), _manifest(row), row["state"]
    try:
        if state == "received":
            _write(home, name, manifest)
            state = "for-hook" if settings.hook_url else "in-outbox"
            _note(db, name, state, None, now)
        if state == "for-hook" and settings.hook_url:
            from extranet_agent.returns.hook import post

            post(home, name, manifest)
            _note(db, name, "passed-on", None, now)
        elif state == "for-hook":
            _note(db, name, "in-outbox", None, now)
    except GapferryError as error:
        _note(db, name, state, error.message, now)


def _note(db: sqlite3.Connection, name: str, state: str, problem: Message | None, now: datetime) -> None:
    with transaction(db):
        before = _row(db, name)
        db.execute(
            "UPDATE releases SET state = ?, problem = ?, tried_at = ? WHERE name = ?",
            (state, text_of(problem), now.timestamp() if problem else None, name),
        )
        if (before["state"], before["problem"]) != (state, text_of(problem)):
            _confirm(db, name, now)
            audit.record(db, "release", _state(_row(db, name)), item=f"release-{before['id']}", reason=problem)


def _row(db: sqlite3.Connection, name: str) -> sqlite3.Row:
    row: sqlite3.Row = db.execute("SELECT * FROM releases WHERE name = ?", (name,)).fetchone()
    return row


def _state(row: sqlite3.Row) -> str:
    return "failed" if row["problem"] else "in-outbox" if row["state"] == "for-hook" else str(row["state"])


def _confirm(db: sqlite3.Connection, name: str, now: datetime) -> None:
    row = _row(db, name)
    revision, detail = Release.model_validate_json(row["payload"]).revision, message_of(row["problem"])
    log.put(db, Confirmation(release=row["id"], revision=revision, state=_state(row), at=now, detail=detail))


def _manifest(row: sqlite3.Row) -> dict[str, Any]:
    release, origin = Release.model_validate_json(row["payload"]), json.loads(row["origin"])
    return {
        "format": MANIFEST_FORMAT,
        "release": release.release,
        "title": release.parcel.title,
        "note": release.parcel.note,
        "grade": release.grade,
        "approved_hash": release.approved_hash,
        "files": [
            {
                # The number keeps two files of one name apart, and any from being a device's name on Windows.
                "file": f"{number}-{_fitted(file.name)}",
                "name": file.name,
                "sha256": file.blob,
                "size": file.size,
                "media_type": file.media_type,
            }
            for number, file in enumerate(release.parcel.files, 1)
        ],
        "portal": origin["sender"],
        "portal_name": origin["sender_name"],
        "bundle": origin["bundle"],
        "key": origin["key"],
        "received_at": row["received_at"],
    }


def _fitted(name: str) -> str:
    plain = safe_name(f"{name}.bin", UNKNOWN).removesuffix(".bin").rstrip(" .")
    return plain.encode()[-_LONGEST_NAME_BYTES:].decode(errors="ignore")


def _write(home: Home, name: str, manifest: dict[str, Any]) -> None:
    """The folder appears whole, so a program that watches the outbox never sees half a release."""
    outbox = folder_of(home)
    partial = outbox / f".partial-{name}"
    try:
        if (outbox / name).exists():
            return
        shutil.rmtree(partial, ignore_errors=True)
        partial.mkdir(parents=True)
        for file in manifest["files"]:
            write_atomic(partial / file["file"], home.blobs.get(file["sha256"]))
        if manifest["note"]:
            write_atomic(partial / "note.txt", manifest["note"].encode())
        write_atomic(partial / "manifest.json", json.dumps(manifest, ensure_ascii=False, indent=2).encode())
        os.rename(partial, outbox / name)
        sync_folder(outbox)
    except OSError as error:
        raise GapferryError(
            Message(
                f"The outbox cannot be written ({error.strerror}). Outside, check outbox under [returns].",
                f"无法写入发件箱（{error.strerror}）。请在外网端检查 [returns] 的 outbox。",
            )
        ) from error
