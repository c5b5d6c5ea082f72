"""Reading a side's audit log."""

from collections.abc import Iterable
from dataclasses import astuple, fields
from datetime import date
from pathlib import Path

from bundle_format.engine.station import Station
from shared import audit
from shared.audit import Entry
from shared.files import write_atomic
from shared.spreadsheets import csv_bytes


def verify_log(station: Station, noted_hash: str = "") -> Entry | None:
    """The last entry. The hash may be typed in groups. Raises AuditError if the chain does not hold."""
    return audit.verify(station.store.entries(), "".join(noted_hash.split()))


def find_entries(station: Station, since: date | None = None, text: str = "") -> list[Entry]:
    """Oldest first. `since` is a day in UTC, and `text` may stand in any field."""
    first_day = since.isoformat() if since else ""
    return [
        entry
        for entry in station.store.entries()
        if entry.time >= first_day and text.lower() in " ".join(map(str, astuple(entry))).lower()
    ]


def as_csv(entries: Iterable[Entry]) -> bytes:
    return csv_bytes([[each.name for each in fields(Entry)], *map(astuple, entries)])


def save_entries(station: Station, entries: Iterable[Entry], target: Path) -> None:
    station.check_target(target)
    write_atomic(target, as_csv(entries), private=True)
