"""Writing and reading the portal's audit log."""

from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

from django.db import connection, transaction

from intranet_sync.audit.models import AuditEntry
from shared.audit import Entry, next_entry


def record(action: str, outcome: str, /, *, actor: str | None = None, **details: Any) -> None:
    """Add an entry, as part of the caller's transaction if there is one. The actor defaults to the system's user."""
    with transaction.atomic():
        if connection.vendor == "postgresql":
            # Two writers would both chain to the same entry. SQLite has one writer anyway.
            with connection.cursor() as cursor:
                cursor.execute("LOCK TABLE audit_auditentry IN EXCLUSIVE MODE")
        last = AuditEntry.objects.order_by("-number").values().first()
        entry = next_entry(Entry(**last) if last else None, actor, action, outcome, details)
        AuditEntry.objects.create(**asdict(entry))


def entries() -> Iterator[Entry]:
    for row in AuditEntry.objects.order_by("number").values().iterator():
        yield Entry(**row)
