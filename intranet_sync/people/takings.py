"""Audit entries for what leaves the portal with a reader. None of them waits for an import."""

from datetime import UTC, datetime

from intranet_sync.audit.trail import record
from intranet_sync.people.deferred_writes import write_when_free

VISITOR = "(visitor)"


def record_soon(action: str, outcome: str, actor: str, **details: object) -> None:
    """The entry may be written later than the deed, so it says when that was."""
    at = datetime.now(UTC).replace(microsecond=0)
    write_when_free(object(), lambda: record(action, outcome, actor=actor, at=at, **details), must=True)
