"""Audit entries for what leaves the portal with a reader. None waits for an import, or is lost with the process."""

from datetime import UTC, datetime

from intranet_sync.audit.trail import record
from intranet_sync.library.waiting_writes import may_wait
from intranet_sync.people.deferred_writes import write_when_free

VISITOR = "(visitor)"


def record_soon(action: str, outcome: str, actor: str, **details: object) -> None:
    """The entry may be written later than the deed, so it says when that was."""
    write_when_free(_enter, action, outcome, actor, {**details, "at": datetime.now(UTC).isoformat(timespec="seconds")})


@may_wait
def _enter(action: str, outcome: str, actor: str, details: dict[str, object]) -> None:
    record(action, outcome, actor=actor, **details)
