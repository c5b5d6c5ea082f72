"""Writing return bundles. Only records that pass the check, and that the operator was shown, are packed."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from django.db import transaction

from bundle_format import ranges
from bundle_format.engine.planning import Plan, plan_export
from bundle_format.engine.receipts import Receipt
from bundle_format.engine.sending import Exported, Options, send
from bundle_format.engine.station import Station
from bundle_format.errors import FerryError
from bundle_format.head import Kind
from bundle_format.payloads.release import Release
from bundle_format.payloads.request import Request
from bundle_format.peers import Peer
from bundle_format.records import Record
from intranet_sync.ferry.clearance import Clearance, clear
from intranet_sync.ferry.sticks import station_for
from intranet_sync.ledger.one_way import require_return_trip
from intranet_sync.ledger.outgoing import OutgoingLog
from intranet_sync.ledger.station import station_of
from intranet_sync.outbound.models import Submission
from intranet_sync.settings.ferry import Ferry
from shared.home import Home
from shared.messages import Message
from shared.progress import Progress, unwatched


@dataclass(frozen=True)
class Preview:
    """Exactly what one return bundle will hold."""

    agent: Peer
    leaving: list[tuple[Record, Message]]
    blocked: list[tuple[Record, Message]]

    @property
    def hashes(self) -> set[str]:
        """Of each record but the receipt, which is written afresh for every bundle."""
        return {record.digest() for record, _ in self.leaving if record.kind != Receipt.kind}

    def to_json(self) -> dict[str, Any]:
        return {
            "agent": self.agent.id,
            "leaving": [
                {"kind": record.kind, "item": record.item, "data": record.data()} for record, _ in self.leaving
            ],
            "blocked": [{"kind": record.kind, "item": record.item, "reason": why} for record, why in self.blocked],
        }

    def lines(self) -> Iterator[Message]:
        yield Message(f"This will leave, for {self.agent.label}:", f"以下内容将发往 {self.agent.label}：")
        yield from (Message(f"  {text.en}", f"  {text.zh}") for _, text in self.leaving)
        yield from (Message("Held back:", "已拦下：") + reason for _, reason in self.blocked)


def preview(home: Home, agent: Peer, *, kind: Kind | None = None, since: int | None = None) -> Preview:
    """What `export` would write now. Changes nothing."""
    require_return_trip(home)
    station = station_of(home)
    with station.lock(), transaction.atomic():
        found = _examine(home, plan_export(station, OutgoingLog(agent.id), [agent], kind, since))
        transaction.set_rollback(True)
    return found


def export(
    home: Home,
    media: Path,
    agent: Peer,
    *,
    shown: Collection[str] | None = None,
    kind: Kind | None = None,
    since: int | None = None,
    most_bytes: int | None = None,
    actor: str | None = None,
    progress: Progress = unwatched,
) -> Exported:
    """One return bundle. Raises FerryError, as when it would hold more than the preview whose hashes are `shown`."""
    station = station_for(home, media, "export", actor)
    try:
        require_return_trip(home)
    except FerryError as error:
        station.store.audit("export", "refused", path=str(media), reason=error.message)
        raise
    with station.lock():
        with transaction.atomic():
            plan = plan_export(station, OutgoingLog(agent.id), [agent], kind, since)
            now = _examine(home, plan)
            if shown is not None and not now.hashes.issubset(shown):
                raise FerryError(
                    Message(
                        "What is to leave has changed since it was shown. Nothing was written. Export again.",
                        "待发出的内容在显示之后有了变化。未写入任何内容。请重新导出。",
                    )
                )
            _note(station, now)
        options = Options.of(home.settings(Ferry), encrypt=True, most_bytes=most_bytes)
        leaving = [record for record, _ in now.leaving]
        exported = send(station, replace(plan, only=leaving), media, options, progress)
        _mark_as_left(agent, leaving, exported)
        return exported


def _examine(home: Home, plan: Plan) -> Preview:
    [agent] = plan.recipients
    found = Preview(agent, [], [])
    for record in plan.records():
        verdict = _clear_receipt(record) if record.kind == Receipt.kind else clear(home, agent.id, record)
        (found.leaving if verdict.allowed else found.blocked).append((record, verdict.description))
    return found


def _clear_receipt(record: Record) -> Clearance:
    held = ranges.spelled(Receipt.model_validate(record.data()).held)
    return Clearance(True, Message(f"Receipt for records: {held}", f"回执，已收到的记录：{held}"))


def _note(station: Station, checked: Preview) -> None:
    agent = checked.agent.id
    for record, reason in checked.blocked:
        # The range moves past it, so if it is approved later it must be logged afresh.
        OutgoingLog(agent).withdraw(record.item)
        station.store.audit("export", "held back", recipient=agent, item=record.item, reason=reason)
    records = [
        {
            "item": record.item,
            "sha256": record.digest(),
            "blobs": record.blobs,
            "sequence": record.sequence,
            "state": record.data().get("state"),
        }
        for record, _ in checked.leaving
    ]
    station.store.audit("export", "cleared", recipient=agent, records=records)


def _mark_as_left(agent: Peer, cleared: list[Record], exported: Exported) -> None:
    """The log cannot say this later: it forgets what is held back, and a new epoch starts its count again."""
    for record in cleared:
        # One that did not fit, or was skipped, now lies beyond the bundle's range.
        sequence = OutgoingLog(agent.id).sequence_of(record.item)
        is_wanted = record.kind == Release.kind or (record.kind == Request.kind and record.data().get("wish"))
        if is_wanted and sequence and sequence <= exported.head.range[1]:
            Submission.named_by(record.item).update(has_left=True)
