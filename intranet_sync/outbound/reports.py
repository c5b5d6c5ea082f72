"""Takes in what the agent says of requests and releases."""

from collections import Counter
from collections.abc import Mapping, Sequence

from bundle_format.engine.station import Commit, Origin, ReadBlob
from bundle_format.payloads.base import Payload
from bundle_format.payloads.release import Confirmation
from intranet_sync.audit import trail
from intranet_sync.ledger.outgoing import OutgoingLog
from intranet_sync.library.transactions import storable
from intranet_sync.outbound.models import STOPPED, Submission

_LONGEST_DETAIL = 2000


def take_reports(payloads: Sequence[Payload], read_blob: ReadBlob, origin: Origin) -> Commit:
    return lambda: _store(payloads, origin)


def _store(payloads: Sequence[Payload], origin: Origin) -> Mapping[str, int]:
    counts: Counter[str] = Counter()
    for payload in payloads:
        # An agent's log goes to all its portals, so a report may be another's. Only the addressee is believed.
        rows = Submission.named_by(payload.item()).filter(agent=origin.sender)
        submission = rows.first()
        if submission is None:
            continue
        report = payload.model_dump(mode="json")
        report["state"] = storable(report["state"], 40)
        if detail := report["detail"]:
            report["detail"] = {language: storable(text, _LONGEST_DETAIL) for language, text in detail.items()}
        has_stopped = report["state"] in STOPPED and report["revision"] == submission.revision
        rows.update(
            report=report, has_left=isinstance(payload, Confirmation) or (submission.has_left and not has_stopped)
        )
        if report["state"] in ("in-outbox", "passed-on") and report["revision"] == submission.revision:
            OutgoingLog(origin.sender).withdraw(submission.item)  # It has arrived, and need never cross again.
        if any(report[name] != (submission.report or {}).get(name) for name in ("state", "revision")):
            details = {"bundle": origin.bundle, "key": origin.key, "sender": origin.sender}
            trail.record(submission.kind, "reported", item=submission.item, state=report["state"], **details)
        counts[payload.kind] += 1
    return counts
