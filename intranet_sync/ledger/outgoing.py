"""The portal's outgoing logs: one for each agent, so that whatever leaves has one addressee."""

from collections.abc import Iterator

from django.db import transaction

from bundle_format.payloads.base import Payload
from bundle_format.records import Record, content_of
from intranet_sync.ledger.models import OutgoingBlob, OutgoingEnd, OutgoingRecord


class OutgoingLog:
    """Changes join the caller's transaction. Being in a log is no permission to leave: export checks again."""

    def __init__(self, agent_id: str) -> None:
        self.name = agent_id
        self._rows = OutgoingRecord.objects.filter(agent=agent_id)

    def top(self) -> int:
        return OutgoingEnd.objects.filter(agent=self.name).values_list("top", flat=True).first() or 0

    def put(self, payload: Payload) -> bool:
        """Log a payload whose blobs are synced in the home's store. False when it is unchanged. Raises RecordError."""
        content, item = content_of(payload), payload.item()
        with transaction.atomic():
            end = self._locked_end()
            if self._rows.filter(item=item, content=content).exists():
                return False
            self.withdraw(item)
            row = OutgoingRecord.objects.create(agent=self.name, item=item, sequence=_advance(end), content=content)
            OutgoingBlob.objects.bulk_create(OutgoingBlob(record=row, blob=blob) for blob in payload.blobs())
        return True

    def withdraw(self, item: str) -> None:
        """Keep an item out of all later bundles. The agent is not told, and keeps what it has had."""
        self._rows.filter(item=item).delete()

    def sequence_of(self, item: str) -> int | None:
        return self._rows.filter(item=item).values_list("sequence", flat=True).first()

    def records(self, lo: int, hi: int) -> Iterator[Record]:
        rows = self._rows.filter(sequence__gt=lo, sequence__lte=hi).order_by("sequence")
        return (Record.numbered(sequence, content) for sequence, content in rows.values_list("sequence", "content"))

    def requeue(self, item: str) -> None:
        with transaction.atomic():
            self._rows.filter(item=item).update(sequence=_advance(self._locked_end()))

    def _locked_end(self) -> OutgoingEnd:
        return OutgoingEnd.objects.select_for_update().get_or_create(agent=self.name)[0]


def _advance(end: OutgoingEnd) -> int:
    end.top += 1
    end.save()
    return end.top
