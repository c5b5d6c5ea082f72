"""The last check of each record before it leaves."""

from dataclasses import dataclass

from django.db import transaction

from bundle_format.payloads.base import Payload
from bundle_format.records import Record, content_of
from intranet_sync.ledger.outgoing import OutgoingLog
from intranet_sync.outbound import checking
from intranet_sync.outbound.describing import describe, joined
from intranet_sync.outbound.models import Submission
from intranet_sync.settings.outbound import Outbound
from shared.home import Home
from shared.messages import Message


@dataclass(frozen=True)
class Clearance:
    allowed: bool
    description: Message
    """What the operator is shown: all that the record says or, if it is not allowed, why."""


def clear(home: Home, agent_id: str, record: Record) -> Clearance:
    """Asked about every record but the receipt, at the preview and again just before packing.

    The log is not trusted: a record passes only if it is, byte for byte, what an approved submission gives now.
    A refusal is noted on the submission for its owner, in the caller's transaction, which a preview rolls back.
    """
    submission = Submission.named_by(record.item).filter(agent=agent_id).select_for_update().first()
    settings = home.settings(Outbound)
    if submission is None:
        return Clearance(False, Message(f"Nobody approved {record.item}.", f"{record.item} 未经批准。"))
    stop, payload = checking.stop_payload(submission), checking.approved_payload(submission)
    if submission.ever_approved and not submission.is_release and _is(record, stop):
        return Clearance(True, describe(stop, settings))
    reasons = checking.consent_objections(submission) or checking.content_objections(home, submission)
    if not reasons and _is(record, payload):
        return Clearance(True, describe(payload, settings))
    reasons = reasons or [Message("The record is not what was approved.", "该记录与获批的内容不符。")]
    _hold_back(submission, reasons)
    return Clearance(False, joined([Message(f"{record.item[:16]}:", f"{record.item[:16]}："), *reasons]))


def _hold_back(submission: Submission, reasons: list[Message]) -> None:
    submission.blocked = [reason.to_json() for reason in reasons]
    submission.approved_hash = submission.approved_grade = ""
    submission.revision += 1
    submission.save()
    if submission.ever_approved and not submission.is_release:
        # The agent may be gathering for an earlier version. The export drops this item first, hence the wait.
        transaction.on_commit(lambda: OutgoingLog(submission.agent).put(checking.stop_payload(submission)))


def _is(record: Record, payload: Payload) -> bool:
    return record.line == Record.numbered(record.sequence, content_of(payload)).line
