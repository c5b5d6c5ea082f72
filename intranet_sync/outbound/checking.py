"""The rules of leaving. They are applied on submission, on approval, and again at export."""

from collections.abc import Iterator

from bundle_format.payloads.release import Release
from bundle_format.payloads.request import Request
from intranet_sync.outbound.grades import grade_named
from intranet_sync.outbound.models import ACTIVE, Submission
from intranet_sync.outbound.screening import screen
from intranet_sync.people.accounts.roles import Role, has_role
from intranet_sync.settings.outbound import Outbound
from shared.home import Home
from shared.messages import Message


def content_objections(home: Home, submission: Submission) -> list[Message]:
    """Why it cannot leave: its grade, what the scan blocks and, once it is approved, a passage that nobody cleared."""
    screening = screen(home, submission)
    found = [*_grade_objections(submission.grade, home.settings(Outbound)), *screening.objections]
    if found or not submission.approved_hash:
        return found
    uncleared = Message("No approver has cleared this:", "此处未经审批员复核：")
    return [uncleared + hit.message for hit in screening.passages if hit.id not in submission.cleared]


def consent_objections(submission: Submission) -> list[Message]:
    """Why it lacks its owner's word or a second person's, for this very content and grade."""
    present = (submission.content_hash, submission.grade)
    if submission.state != ACTIVE or (submission.authorised_hash, submission.authorised_grade) != present:
        return [Message("Its owner has not authorised this content and grade.", "所有者未授权此内容和密级。")]
    if (submission.approved_hash, submission.approved_grade) != present:
        return [Message("Nobody has approved this content and grade.", "此内容和密级未经批准。")]
    owner, approver = submission.owner, submission.approver
    if submission.by_command and not submission.is_release and owner is None:
        return []
    if owner is None or not owner.is_active:
        return [Message("Its owner's account is closed.", "所有者的账号已停用。")]
    if approver is None or approver == owner or not has_role(approver, Role.APPROVER):
        return [Message("Whoever approved it is not an approver now.", "批准人现已不是审批员。")]
    return []


def approved_payload(submission: Submission) -> Request | Release:
    """All that crosses for it."""
    if submission.is_release:
        return Release(
            release=submission.token,
            revision=submission.revision,
            grade=submission.grade,
            approved_hash=submission.content_hash,
            parcel=submission.parcel,
        )
    return Request(
        request=submission.token,
        revision=submission.revision,
        state="active",
        grade=submission.grade,
        wish=submission.wish,
    )


def stop_payload(submission: Submission) -> Request:
    """For a subscription that the agent may know, and should not gather for now."""
    return Request(
        request=submission.token,
        revision=submission.revision,
        state="ended" if submission.state == "ended" else "paused",
    )


def _grade_objections(name: str, settings: Outbound) -> Iterator[Message]:
    grade = grade_named(name, settings)
    if not name:
        yield Message("It has no grade, and nothing ungraded leaves.", "尚未定密，未定密的内容一律不得外发。")
    elif not grade.may_leave:
        yield Message(
            f"The grade “{grade.label.en}” is above what this site lets out.",
            f"密级“{grade.label.zh}”高于本单位允许外发的上限。",
        )
