"""Every change to a submission. Each is audited, and brings the outgoing log into line, in one transaction."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass

from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone

from bundle_format.payloads.release import Parcel
from bundle_format.payloads.request import Wish
from intranet_sync.audit import trail
from intranet_sync.ledger.addressees import stage_of
from intranet_sync.ledger.one_way import require_return_trip
from intranet_sync.ledger.outgoing import OutgoingLog
from intranet_sync.ledger.station import station_of
from intranet_sync.outbound import checking
from intranet_sync.outbound.describing import joined
from intranet_sync.outbound.models import ACTIVE, ENDED, PAUSED, RELEASE, SUBSCRIPTION, Submission
from intranet_sync.outbound.screening import screen
from intranet_sync.people.accounts.roles import Role, has_role
from shared.errors import InputError
from shared.home import Home
from shared.messages import Message

_ACTIONS = {ACTIVE: "resumed", PAUSED: "paused", ENDED: "ended"}
_IS_OVER = Message("It has ended, and cannot be changed. Make a new one.", "该项已结束，无法更改。请新建一项。")


@dataclass(frozen=True)
class Draft:
    name: str
    content: Wish | Parcel
    agent: str
    grade: str
    authorised: bool
    sources: tuple[int, ...] = ()
    kinds: tuple[str, ...] = ()


def submit(home: Home, owner: User, draft: Draft, old: Submission | None = None) -> Submission:
    """Make or edit one. A change to what would leave, or to its grade, voids the approval. Raises GapferryError."""
    new = Submission(owner=owner, kind=RELEASE if isinstance(draft.content, Parcel) else SUBSCRIPTION)
    with _changing(home, old or new) as submission:
        if submission.owner != owner or submission.kind != new.kind:
            raise InputError(Message("Only its owner can change it.", "只有所有者可以修改。"))
        if submission.state == ENDED:
            raise InputError(_IS_OVER)
        if submission.is_release and submission.has_left:
            raise InputError(Message("It has left already. Make a new release.", "该内容已经发出。请新建外发。"))
        if submission.ever_approved and submission.agent != draft.agent:
            raise InputError(
                Message("Its addressee cannot change now. Make a new one.", "接收方已无法更改。请新建一项。")
            )
        _fill(home, submission, draft)
        outcome = "blocked" if submission.blocked else "submitted" if draft.authorised else "saved"
        _audit(submission, outcome, owner, authorised=draft.authorised, reasons=submission.blocked)
    return submission


def submit_by_command(home: Home, draft: Draft) -> Submission:
    """A request of whoever administers this machine, approved as it is made. Raises InputError if it is blocked."""
    submission = Submission(kind=SUBSCRIPTION, by_command=True)
    _fill(home, submission, draft)
    if not submission.blocked and (passages := screen(home, submission).passages):
        needs_approver = Message(
            "Ask for it on the portal, where an approver can clear it.", "请在门户中提交，由审批员复核。"
        )
        submission.blocked = [reason.to_json() for reason in (*(hit.message for hit in passages), needs_approver)]
    if submission.blocked:
        _audit(submission, "blocked", None, reasons=submission.blocked)
        raise InputError(joined([Message("This cannot leave.", "该请求不得外发。"), *submission.blocks]))
    with _changing(home, submission):
        _grant(submission)
        _audit(submission, "approved", None, by_command=True, addresses=submission.wish.addresses)
    return submission


def approve(
    home: Home,
    approver: User,
    old: Submission,
    seen_hash: str,
    seen_grade: str,
    cleared: Mapping[str, str] | None = None,
) -> Submission:
    """For the content and grade that the approver saw. If the check now objects, it comes back blocked instead.

    `cleared` has a reason for each passage under review, by its id. Raises InputError while one has none.
    """
    with _changing(home, old) as submission:
        _require_second_person(submission, approver)
        present = (submission.content_hash, submission.grade)
        authorised = (submission.authorised_hash, submission.authorised_grade)
        if not (seen_hash, seen_grade) == present == authorised or not submission.is_undecided:
            raise InputError(
                Message("It has changed since you opened it. Read it again.", "你打开之后内容已有变化。请重新审阅。")
            )
        if not checking.content_objections(home, submission):
            _clear_passages(home, submission, approver, cleared or {})
        _grant(submission, approver)
        objections = checking.consent_objections(submission) or checking.content_objections(home, submission)
        submission.blocked = [reason.to_json() for reason in objections]
        if objections:
            _void(submission)
        _audit(submission, "blocked" if submission.blocked else "approved", approver, reasons=submission.blocked)
    return submission


def reject(home: Home, approver: User, old: Submission, reason: str) -> Submission:
    """Also takes an approval back."""
    if not reason:
        raise InputError(
            Message("Give a reason, so that its owner knows what to change.", "请填写理由，以便提交人修改。")
        )
    with _changing(home, old) as submission:
        _require_second_person(submission, approver)
        _void(submission)
        submission.approver, submission.decided_at, submission.rejection = approver, timezone.now(), reason
        _audit(submission, "rejected", approver, reason=reason)
    return submission


def set_state(home: Home, actor: User | None, old: Submission, state: str) -> Submission:
    """Pause, resume or end a subscription, or withdraw a release. The caller has checked that the actor may."""
    with _changing(home, old) as submission:
        if submission.state == ENDED:
            raise InputError(_IS_OVER)
        submission.state = state
        _audit(submission, _ACTIONS[state], actor, had_left=submission.has_left)
    return submission


def reopen_releases() -> None:
    """After a restore. The backup cannot know what was withdrawn since, so what has not left is approved afresh."""
    with transaction.atomic():
        for release in Submission.objects.filter(kind=RELEASE, state=ACTIVE, has_left=False).exclude(approved_hash=""):
            _void(release)
            release.revision += 1
            release.save()
            _update_log(release)
            _audit(release, "reopened", None)


@contextmanager
def _changing(home: Home, old: Submission) -> Iterator[Submission]:
    require_return_trip(home)
    # Whoever stops a release must be told truly whether it is on a stick, so no export may be under way.
    may_be_leaving = old.is_release and old.ever_approved
    with station_of(home).lock() if may_be_leaving else nullcontext(), transaction.atomic():
        submission = Submission.objects.select_for_update().get(pk=old.pk) if old.pk else old
        before = _what_crosses(submission)
        is_wanted = submission.ever_approved and (submission.is_release or before[0])
        if is_wanted and stage_of(home, submission.agent, submission.item) in ("written", "acknowledged"):
            submission.has_left = True
        yield submission
        if submission.state == ACTIVE and submission.approved_hash and checking.consent_objections(submission):
            _void(submission)  # Its approver has lost the role, so it goes back into the queue.
        if _what_crosses(submission) != before:
            submission.revision += 1
        submission.save()
        _update_log(submission)


def _what_crosses(submission: Submission) -> tuple[object, ...]:
    approved = not checking.consent_objections(submission)
    return approved, submission.state == ENDED, approved and (submission.content_hash, submission.grade)


def _update_log(submission: Submission) -> None:
    log = OutgoingLog(submission.agent)
    if not checking.consent_objections(submission):
        log.put(checking.approved_payload(submission))
    elif submission.ever_approved and not submission.is_release:
        log.put(checking.stop_payload(submission))
    else:
        log.withdraw(submission.item)


def _fill(home: Home, submission: Submission, draft: Draft) -> None:
    submission.name, submission.agent, submission.grade = draft.name, draft.agent, draft.grade
    submission.content = draft.content.model_dump(mode="json")
    submission.sources, submission.kinds = list(draft.sources), list(draft.kinds)
    present = (submission.content_hash, submission.grade)
    submission.authorised_hash, submission.authorised_grade = present if draft.authorised else ("", "")
    still_holds = draft.authorised and (submission.approved_hash, submission.approved_grade) == present
    if not still_holds or checking.content_objections(home, submission):
        _void(submission)
    objections = checking.content_objections(home, submission) if draft.authorised else []
    submission.blocked = [reason.to_json() for reason in objections]


def _clear_passages(home: Home, submission: Submission, approver: User, reasons: Mapping[str, str]) -> None:
    passages = screen(home, submission).passages
    if missing := sum(not reasons.get(hit.id) for hit in passages):
        raise InputError(
            Message(
                f"Passages that still need your reason: {missing}. Say of each why it may leave, or reject it all.",
                f"还有 {missing} 处未填写复核理由。请逐处说明可以外发的理由，或予以驳回。",
            )
        )
    submission.cleared = {hit.id: reasons[hit.id] for hit in passages}
    for hit in passages:
        _audit(submission, "passage cleared", approver, passage=hit.id, finding=hit.message, reason=reasons[hit.id])


def _grant(submission: Submission, approver: User | None = None) -> None:
    submission.approver, submission.decided_at, submission.rejection = approver, timezone.now(), ""
    submission.approved_hash, submission.approved_grade = submission.content_hash, submission.grade
    submission.ever_approved = True


def _void(submission: Submission) -> None:
    submission.approver = submission.decided_at = None
    submission.approved_hash = submission.approved_grade = submission.rejection = ""
    submission.cleared = {}


def _require_second_person(submission: Submission, approver: User) -> None:
    if approver == submission.owner or not has_role(approver, Role.APPROVER):
        raise InputError(Message("An approver other than its owner must decide.", "须由所有者以外的审批员决定。"))


def _audit(submission: Submission, outcome: str, actor: User | None, **details: object) -> None:
    trail.record(
        submission.kind,
        outcome,
        actor=actor.username if actor else None,
        item=submission.item,
        sha256=submission.content_hash,
        grade=submission.grade,
        recipient=submission.agent,
        owner=submission.owner.username if submission.owner else "",
        **{name: value for name, value in details.items() if value != []},
    )
