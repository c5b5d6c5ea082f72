"""Audit entries for what leaves the portal with a reader. None waits for an import, and none is lost with the process.

An entry that cannot go into the database at once waits as a file in the home.
"""

import json
import logging
import time
import uuid
from datetime import UTC, datetime
from functools import partial
from pathlib import Path

from django.db import transaction

from intranet_sync.audit.models import AuditEntry
from intranet_sync.audit.trail import record
from intranet_sync.people.deferred_writes import write_now, write_when_free
from shared.files import write_atomic
from shared.home import Home

VISITOR = "(visitor)"

_FOLDER = "audit-waiting"

_log = logging.getLogger(__name__)


def record_soon(home: Home, action: str, outcome: str, actor: str, **details: object) -> None:
    """The entry may be written later than the deed, so it says when that was."""
    details["at"] = datetime.now(UTC).isoformat(timespec="seconds")
    if write_now(lambda: record(action, outcome, actor=actor, **details)):
        return
    path = home.path / _FOLDER / f"{time.time_ns()}-{uuid.uuid4().hex}.json"
    try:
        path.parent.mkdir(exist_ok=True)
        write_atomic(path, json.dumps([action, outcome, actor, details]).encode(), private=True)
    except OSError as error:
        # A full disk must not stop people reading.
        _log.warning("An audit entry waits only in memory: %s", error)
        write_when_free(path, lambda: record(action, outcome, actor=actor, **details), must=True)
    else:
        write_when_free(path, partial(_enter, path))


def record_waiting(home: Home) -> None:
    """Those that an earlier process left."""
    for path in sorted((home.path / _FOLDER).glob("*.json")):
        write_when_free(path, partial(_enter, path))


def _enter(path: Path) -> None:
    """Call it in a transaction. The file outlives the commit, so the entry names it, and is not made twice."""
    try:
        action, outcome, actor, details = json.loads(path.read_bytes())
    except FileNotFoundError:
        return
    except (OSError, ValueError, TypeError) as error:
        _log.warning("The waiting audit entry %s cannot be read: %s", path, error)
        return
    if not _is_entered(action, actor, path.stem, details["at"]):
        record(action, outcome, actor=actor, waited=path.stem, **details)
    transaction.on_commit(lambda: path.unlink(missing_ok=True), robust=True)


def _is_entered(action: str, actor: str, name: str, since: str) -> bool:
    return AuditEntry.objects.filter(action=action, actor=actor, time__gte=since, details__contains=name).exists()
