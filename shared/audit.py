"""A hash-chained log: each entry's hash covers the one before, so a change or a removal shows."""

import getpass
import hashlib
import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from typing import Any

from shared.errors import GapferryError, InputError
from shared.messages import Message

FORMAT = 1
_START = "0" * 64
# A shorter start of a hash could match by chance, or be forged by trial.
_SHORTEST_NOTED_HASH = 16


class AuditError(GapferryError):
    """The chain does not hold."""


@dataclass(frozen=True)
class Entry:
    number: int
    time: str
    actor: str
    action: str
    outcome: str
    details: str
    """JSON, kept as the very text that was hashed."""
    previous: str
    hash: str
    format: int = FORMAT

    def read_details(self) -> dict[str, Any]:
        """An entry that was tampered with must still be shown, whatever it now holds."""
        try:
            details = json.loads(self.details)
        except (ValueError, RecursionError):
            details = None
        return details if isinstance(details, dict) else {"unreadable": self.details}

    def computed_hash(self) -> str:
        fields = [self.format, self.number, self.time, self.actor, self.action, self.outcome, self.details]
        return hashlib.sha256(json.dumps([*fields, self.previous], separators=(",", ":")).encode()).hexdigest()


def system_user() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):
        return "unknown"


def _jsonable(value: object) -> object:
    if isinstance(value, Message):
        return value.to_json()
    return value.isoformat() if isinstance(value, datetime) else str(value)


def _storable(text: str) -> str:
    """A file name from a stick may hold bytes that no database takes as text."""
    return text.replace("\0", "").encode("utf-8", "replace").decode()


def next_entry(last: Entry | None, actor: str | None, action: str, outcome: str, details: Mapping[str, Any]) -> Entry:
    entry = Entry(
        number=last.number + 1 if last else 1,
        time=datetime.now(UTC).isoformat(timespec="seconds"),
        actor=_storable(actor or system_user()),
        action=action,
        outcome=_storable(outcome),
        details=_storable(json.dumps(details, ensure_ascii=False, sort_keys=True, default=_jsonable)),
        previous=last.hash if last else _START,
        hash="",
    )
    return replace(entry, hash=entry.computed_hash())


def verify(entries: Iterable[Entry], noted_hash: str = "") -> Entry | None:
    """Return the last entry. Raises AuditError at the first break, or if no hash begins with `noted_hash`.

    Someone who can write the database can cut the end off the chain, or forge it whole. Only a hash noted
    elsewhere reveals that.
    """
    if 0 < len(noted_hash) < _SHORTEST_NOTED_HASH:
        raise InputError(
            Message(
                f"{noted_hash} is too short to prove anything. Give {_SHORTEST_NOTED_HASH} digits or more.",
                f"{noted_hash} 太短，不足以作为凭据。请至少给出哈希的前 {_SHORTEST_NOTED_HASH} 位。",
            )
        )
    last: Entry | None = None
    found = not noted_hash
    for entry in entries:
        number, previous = (last.number + 1, last.hash) if last else (1, _START)
        if (entry.number, entry.previous, entry.hash) != (number, previous, entry.computed_hash()):
            raise AuditError(
                Message(
                    f"The audit log breaks at entry {number}: it was changed or removed. "
                    "Tell the security officer, and compare it with a backup.",
                    f"审计日志在第 {number} 条处断裂：该条被修改或删除。请报告安全员，并与备份核对。",
                )
            )
        found = found or entry.hash.startswith(noted_hash.lower())
        last = entry
    if not found:
        raise AuditError(
            Message(
                f"No entry has the hash {noted_hash}: the log was cut short, rewritten or restored from a backup. "
                "Check your typing, then tell the security officer.",
                f"没有哈希为 {noted_hash} 的条目：日志被截断、重写或从备份恢复过。请核对输入，然后报告安全员。",
            )
        )
    return last
