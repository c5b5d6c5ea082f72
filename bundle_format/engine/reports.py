"""What an import did, bundle by bundle."""

from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from bundle_format import ranges
from bundle_format.head import Head
from bundle_format.reading import Bundle
from shared.messages import Message

BundleState = Literal[
    "imported", "already", "previewed", "partial", "refused", "unfinished", "quarantined", "passed", "verified"
]

_STATES: dict[BundleState, Message] = {
    "imported": Message("imported", "已导入"),
    "already": Message("already imported", "此前已导入"),
    "previewed": Message("would be imported", "将会导入"),
    "partial": Message("partly imported", "部分导入"),
    "refused": Message("refused", "已拒绝"),
    "unfinished": Message("unfinished", "未写完"),
    "quarantined": Message("not imported", "未导入"),
    "passed": Message("passed over", "已跳过"),
    "verified": Message("verified", "校验通过"),
}
_WORDS = {
    "article": Message("articles", "文章"),
    "retraction": Message("retractions", "撤回"),
    "source-health": Message("source reports", "信息源状态"),
    "request": Message("requests", "采集请求"),
    "request-report": Message("request reports", "请求状态"),
    "release": Message("releases", "外发"),
    "confirmation": Message("confirmations", "外发确认"),
    "receipt": Message("receipts", "回执"),
    "receipts": Message("receipts", "回执"),
    "added": Message("new", "新增"),
    "updated": Message("updated", "更新"),
    "retracted": Message("retracted", "撤回"),
    "quarantined": Message("quarantined", "隔离"),
    "mended": Message("files mended", "修复文件"),
    "ignored": Message("left out", "略过"),
    "kept": Message("kept for an upgrade", "留待升级后处理"),
    "full": Message("full", "全量"),
    "incremental": Message("incremental", "增量"),
    "differential": Message("differential", "差异"),
    "since": Message("resend", "补发"),
}


def word_for(name: str) -> Message:
    return _WORDS.get(name, Message(name, name))


def counted(counts: dict[str, int]) -> Message:
    words = [(word_for(name), count) for name, count in counts.items() if count]
    return Message(
        ", ".join(f"{word.en}: {count}" for word, count in words) or "nothing new",
        "，".join(f"{word.zh} {count}" for word, count in words) or "没有新内容",
    )


def extent(head: Head) -> Message:
    if head.range[0] == head.range[1]:
        return Message("a heartbeat with nothing new", "心跳包，没有新内容")
    span, held = ranges.spelled([head.range]), counted(head.counts)
    return Message(f"records {span} ({held.en})", f"记录 {span}（{held.zh}）")


def describe(bundle: Bundle) -> Message:
    head = bundle.head
    kind, held = word_for(head.kind), extent(head)
    return Message(
        f"Signed by {bundle.peer.label} with key {bundle.key.id[:8]}: {kind.en} export {head.export} of epoch "
        f"{head.epoch}, {held.en}.",
        f"由 {bundle.peer.label} 用密钥 {bundle.key.id[:8]} 签名：第 {head.epoch} 纪元第 {head.export} 次导出"
        f"（{kind.zh}），{held.zh}。",
    )


def facts(bundle: Bundle) -> dict[str, Any]:
    """For the audit log and for --json."""
    head = bundle.head
    return {
        "bundle": bundle.id,
        "sender": bundle.peer.id,
        "sender_name": bundle.peer.statement.name,
        "key": bundle.key.id,
        "epoch": head.epoch,
        "export": head.export,
        "kind": head.kind,
        "range": ranges.inclusive([head.range])[0],
        "counts": head.counts,
    }


@dataclass
class BundleOutcome:
    path: Path
    state: BundleState = "refused"
    facts: dict[str, Any] = field(default_factory=dict)
    """Empty unless the signature held."""
    description: Message | None = None
    changes: Counter[str] = field(default_factory=Counter)
    notes: list[Message] = field(default_factory=list)
    attention: bool = False
    """Something to act on, although the bundle was taken."""
    incomplete: bool = False
    """Some of its volumes are refused, and some taken."""

    @property
    def taken(self) -> bool:
        return self.state in ("imported", "already", "previewed", "partial", "verified")

    @property
    def troubled(self) -> bool:
        fine = ("imported", "already", "previewed", "passed", "verified")
        return self.attention or self.incomplete or self.state not in fine

    @property
    def is_idle(self) -> bool:
        """Nothing to tell. A stick in daily use holds hundreds of such bundles."""
        return self.state in ("already", "passed") and not self.troubled and not self.changes

    @property
    def headline(self) -> Message:
        state, name = _STATES[self.state], self.path.name
        if self.state == "previewed" and self.incomplete:
            state = Message("would be partly imported", "只能导入一部分")
        if self.state not in ("imported", "partial"):
            return Message(f"{name}: {state.en}.", f"{name}：{state.zh}。")
        changes = counted(self.changes)
        return Message(f"{name}: {state.en} ({changes.en}).", f"{name}：{state.zh}（{changes.zh}）。")

    def to_json(self) -> dict[str, Any]:
        return {
            "path": str(self.path),
            "state": self.state,
            **self.facts,
            "articles": self.facts.get("counts", {}).get("article", 0),
            "changes": dict(self.changes),
            "notes": [str(note) for note in self.notes],
        }


@dataclass
class Report:
    outcomes: list[BundleOutcome] = field(default_factory=list)
    notes: list[Message] = field(default_factory=list)
    warnings: list[Message] = field(default_factory=list)
    """About the state after the whole stick: gaps, above all."""
    has_programs: bool = False

    @property
    def is_evidence(self) -> bool:
        """The operator was told to keep the stick as it is, so nothing should be written to it."""
        return self.has_programs or any(outcome.state == "refused" for outcome in self.outcomes)

    @property
    def status(self) -> Literal["done", "attention", "refused"]:
        """How the whole stick went. "attention": something was taken, and somebody has to act."""
        if not any(outcome.taken for outcome in self.outcomes):
            return "refused"
        return "attention" if self.warnings or any(outcome.troubled for outcome in self.outcomes) else "done"
