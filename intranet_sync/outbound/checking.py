"""The rules of leaving. They are applied on submission, on approval, and again at export."""

from collections.abc import Iterator

from django.contrib.auth.models import User

from bundle_format.payloads.release import Parcel, Release
from bundle_format.payloads.request import Request, Wish
from intranet_sync.outbound.grades import grade_named
from intranet_sync.outbound.models import ACTIVE, ReadFile, Submission
from intranet_sync.outbound.scan.text import Watchlist, scan_text
from intranet_sync.people.accounts.roles import Role, has_role
from intranet_sync.settings.outbound import Outbound
from shared.blobs import BlobError
from shared.home import Home
from shared.messages import Message

_PICTURES = Message(
    "It is or holds a picture, which the scan cannot read. Submit it without pictures.",
    "该文件是图片或含有图片，扫描无法识别。请去掉图片后再提交。",
)


def content_objections(home: Home, submission: Submission) -> list[Message]:
    """Why it could not leave whoever approved it: its grade, or what the scan finds."""
    settings = home.settings(Outbound)
    found = (
        _scan_parcel(home, submission.parcel, settings)
        if submission.is_release
        else _scan_wish(submission.wish, settings)
    )
    return [*_grade_objections(submission.grade, settings), *found]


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


def _scan_wish(wish: Wish, settings: Outbound) -> list[Message]:
    ordinary = {name.casefold() for name in settings.ordinary_names}
    # A directory's account may be a mail address, whose first half names the person just as well.
    names = {name.partition("@")[0] for pair in User.objects.values_list("username", "first_name") for name in pair}
    people = sorted(name for name in names if len(name) > 1 and name.casefold() not in ordinary)
    lines = (*wish.all_terms, *wish.phrases, *wish.any_terms, *wish.none_terms, *wish.addresses, *wish.sources)
    return scan_text("\n".join(lines), Watchlist(settings.sensitive_terms, settings.inside_domains, tuple(people)))


def _scan_parcel(home: Home, parcel: Parcel, settings: Outbound) -> list[Message]:
    watchlist = Watchlist(settings.sensitive_terms, settings.inside_domains)
    found = scan_text("\n".join((parcel.title, parcel.note, *(file.name for file in parcel.files))), watchlist)
    for number, file in enumerate(parcel.files, 1):
        # By number, since its name may be what is sensitive, and reasons go into the audit log.
        where = Message(f"File {number}:", f"文件 {number}：")
        found += (where + reason for reason in _scan_file(home, file.blob, watchlist, settings))
    return found


def _scan_file(home: Home, blob: str, watchlist: Watchlist, settings: Outbound) -> list[Message]:
    try:
        home.blobs.get(blob)
    except BlobError as error:
        return [error.message]
    read = ReadFile.objects.filter(blob=blob).first()
    if read is None:
        return [Message("It was never scanned.", "该文件未经扫描。")]
    if read.unreadable:
        return [Message(**read.unreadable)]
    return scan_text(read.text, watchlist) + ([_PICTURES] if read.has_pictures and not settings.allow_pictures else [])
