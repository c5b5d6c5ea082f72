"""Releases: stored as they arrive, then written to the outbox and posted to the hook. Each step can be repeated."""

import json
import os
import shutil
import sqlite3
from contextlib import suppress
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import Any

from bundle_format.engine.station import Origin
from bundle_format.payloads.release import Confirmation, Release
from extranet_agent.settings.returns import Returns
from extranet_agent.store import audit, log, releases
from extranet_agent.store.database import transaction
from extranet_agent.store.releases import StoredRelease
from shared.disarm.filetypes import UNKNOWN, safe_name
from shared.errors import GapferryError, HomeError
from shared.files import sync_folder, write_atomic
from shared.home import Home
from shared.messages import Message

MANIFEST_FORMAT = 1
_RETRY_SECONDS = 300
_LONGEST_NAME_BYTES = 200


def receive(db: sqlite3.Connection, release: Release, origin: Origin, now: datetime) -> bool:
    """Call inside a transaction, with its blobs synced. False when it is here already, or its id is another's."""
    if releases.is_anothers(db, release.release, origin.sender):
        return False
    name = f"{release.release}-{release.approved_hash[:8]}"
    is_new = releases.save(db, name, release, origin, now)
    _confirm(db, releases.get(db, name), now)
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
    due = partial(releases.unfinished, db, now, 0 if at_once else _RETRY_SECONDS)
    if due():
        # Whoever holds the lock is doing this very work.
        with suppress(HomeError), home.lock("outbox"):
            for stored in due():
                _advance(home, db, stored, now)


def _advance(home: Home, db: sqlite3.Connection, stored: StoredRelease, now: datetime) -> None:
    settings, manifest, name, step = home.settings(Returns), manifest_of(stored), stored.name, stored.step
    try:
        if step == "received":
            _write(home, name, manifest)
            step = "for-hook" if settings.hook_url else "in-outbox"
            _note(db, name, step, None, now)
        if step == "for-hook" and settings.hook_url:
            from extranet_agent.returns.hook import post

            post(home, name, manifest)
            _note(db, name, "passed-on", None, now)
        elif step == "for-hook":
            _note(db, name, "in-outbox", None, now)
    except GapferryError as error:
        _note(db, name, step, error.message, now)


def _note(db: sqlite3.Connection, name: str, step: str, problem: Message | None, now: datetime) -> None:
    with transaction(db):
        before = releases.get(db, name)
        releases.set_step(db, name, step, problem, now)
        if (after := releases.get(db, name)) != before:
            _confirm(db, after, now)
            audit.record(db, "release", after.state, item=f"release-{after.release.release}", reason=problem)


def _confirm(db: sqlite3.Connection, stored: StoredRelease, now: datetime) -> None:
    release, revision = stored.release.release, stored.release.revision
    log.put(db, Confirmation(release=release, revision=revision, state=stored.state, at=now, detail=stored.problem))


def manifest_of(stored: StoredRelease) -> dict[str, Any]:
    release, origin = stored.release, stored.origin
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
        "portal": origin.sender,
        "portal_name": origin.sender_name,
        "bundle": origin.bundle,
        "key": origin.key,
        "received_at": stored.received_at,
    }


def _fitted(name: str) -> str:
    plain = safe_name(f"{name}.bin", UNKNOWN).removesuffix(".bin").rstrip(" .")
    return plain.encode()[-_LONGEST_NAME_BYTES:].decode(errors="ignore")


def _write(home: Home, name: str, manifest: dict[str, Any]) -> None:
    """The folder appears whole, so a program that watches the outbox never sees half a release."""
    outbox = folder_of(home)
    draft = outbox / f".partial-{name}"
    try:
        if (outbox / name).exists():
            return
        shutil.rmtree(draft, ignore_errors=True)
        draft.mkdir(parents=True)
        for file in manifest["files"]:
            write_atomic(draft / file["file"], home.blobs.get(file["sha256"]))
        if manifest["note"]:
            write_atomic(draft / "note.txt", manifest["note"].encode())
        write_atomic(draft / "manifest.json", json.dumps(manifest, ensure_ascii=False, indent=2).encode())
        os.rename(draft, outbox / name)
        sync_folder(outbox)
    except OSError as error:
        raise GapferryError(
            Message(
                f"The outbox cannot be written ({error.strerror}). Outside, check outbox under [returns].",
                f"无法写入发件箱（{error.strerror}）。请在外网端检查 [returns] 的 outbox。",
            )
        ) from error
