"""Where a submission stands, for the person who made it."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.utils import timezone

from intranet_sync.ledger.addressees import stage_of
from intranet_sync.outbound.grades import Grade, grade_named
from intranet_sync.outbound.models import ACTIVE, ENDED, PAUSED, STOPPED, Submission
from intranet_sync.settings.outbound import Outbound
from shared.home import Home
from shared.messages import Message, verbatim

# Each state's tone, its place on the way (submitted, approved, on the stick, outside), and its name.
_STATES = {
    "inside": ("", 0, Message("Stays inside", "仅限内网")),
    "blocked": ("bad", 0, Message("Blocked", "已拦截")),
    "rejected": ("bad", 0, Message("Rejected", "未获批准")),
    "awaiting": ("warn", 1, Message("Awaiting approval", "待审批")),
    "waiting": ("", 2, Message("Waiting for the ferry", "等待摆渡")),
    "written": ("", 3, Message("On the stick", "已写入 U 盘")),
    "active": ("good", 4, Message("Active outside", "外网已生效")),
    "delivering": ("good", 4, Message("Delivering", "正在送达")),
    "fetched": ("good", 4, Message("Fetched", "已抓取")),
    "partly failed": ("warn", 4, Message("Partly failed", "部分失败")),
    "failed": ("bad", 4, Message("Failed", "失败")),
    "received": ("good", 4, Message("Received outside", "外网已收到")),
    "in-outbox": ("good", 4, Message("In the outbox", "已进入发件箱")),
    "passed-on": ("good", 4, Message("Passed on", "已转发")),
    "pausing": ("warn", 0, Message("Pausing", "正在暂停")),
    "ending": ("warn", 0, Message("Ending", "正在结束")),
    "paused": ("", 0, Message("Paused", "已暂停")),
    "expired": ("", 0, Message("Expired", "已到期")),
    "ended": ("", 0, Message("Ended", "已结束")),
    "withdrawn": ("", 0, Message("Withdrawn", "已撤回")),
}
_TOO_LATE = Message(
    "It was on a stick already, and that cannot be undone. No later bundle will carry it.",
    "该内容此前已写入 U 盘，无法收回。今后的回程包不会再携带它。",
)
_STILL_GATHERING = Message(
    "The outside has not yet confirmed that it has stopped gathering for this.", "外网端尚未确认已停止为此采集。"
)
_STOP_WAITING = Message("The word to stop leaves with the next return bundle.", "停止指令将随下一个回程包发出。")
_STOP_WRITTEN = Message("The word to stop is on the stick.", "停止指令已写入 U 盘。")
_NOT_AUTHORISED = Message(
    "Its owner has not authorised it to leave. To send it out, edit it and tick “I authorise”.",
    "所有者尚未授权外发。如需发往外网，请修改并勾选“我授权”。",
)
_NOTHING_TO_ASK = Message(
    "It asks nothing of the outside: it has no web search, alert or address, and only picks from the library.",
    "它不需要外网端做任何事：没有联网搜索、快讯或网址，只在资料库中匹配。",
)


@dataclass(frozen=True)
class SubmissionProgress:
    state: str
    tone: str
    step: int
    label: Message
    reasons: tuple[Message, ...] = ()
    articles: int = 0


def progress_of(home: Home, submission: Submission) -> SubmissionProgress:
    report = submission.report or {}
    is_answered = report.get("revision") == submission.revision
    if halted := _halted(submission):
        if submission.is_release:
            return replace(halted, reasons=(*halted.reasons, _TOO_LATE)) if submission.has_left else halted
        if not submission.has_left and report.get("state") in (None, *STOPPED):
            return halted
        is_written = stage_of(home, submission.agent, submission.item) in ("written", "acknowledged")
        reasons = [*halted.reasons, _STILL_GATHERING + (_STOP_WRITTEN if is_written else _STOP_WAITING)]
        return replace(
            _at({PAUSED: "pausing", ENDED: "ending"}.get(halted.state, halted.state), *reasons), state=halted.state
        )
    if not submission.is_release and (ends := submission.wish.ends) and ends < timezone.localdate():
        return _at("expired")
    if is_answered:
        reasons = [Message(**report["detail"])] if report["detail"] else []
        return replace(_at(report["state"], *reasons), articles=report.get("articles", 0))
    stage = stage_of(home, submission.agent, submission.item)
    return _at("written" if stage in ("written", "acknowledged") else "waiting")


def overview(home: Home, submissions: Iterable[Submission]) -> list[tuple[Submission, Grade, SubmissionProgress]]:
    settings = home.settings(Outbound)
    return [(one, grade_named(one.grade, settings), progress_of(home, one)) for one in submissions]


def awaiting(approver: User) -> QuerySet[Submission]:
    """What this person could decide now. What is blocked never reaches an approver."""
    undecided = Submission.objects.filter(state=ACTIVE, approved_hash="", rejection="", blocked=[])
    return undecided.exclude(authorised_hash="").exclude(owner=approver).order_by("changed_at")


def _halted(submission: Submission) -> SubmissionProgress | None:
    if submission.state != ACTIVE:
        return _at("withdrawn" if submission.is_release else submission.state)
    if not submission.authorised_hash:
        asks = submission.is_release or any(submission.content.get(way) for way in ("search", "alert", "addresses"))
        return _at("inside", _NOT_AUTHORISED if asks else _NOTHING_TO_ASK)
    if submission.blocked:
        return _at("blocked", *submission.blocks)
    if submission.rejection:
        return _at("rejected", verbatim(submission.rejection))
    return None if submission.approved_hash else _at("awaiting")


def _at(state: str, *reasons: Message) -> SubmissionProgress:
    return SubmissionProgress(state, *_STATES.get(state, ("", 4, verbatim(state))), reasons)
