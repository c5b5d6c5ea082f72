"""How things stand with each peer, in figures and in words: gaps, forks and what is acknowledged."""

from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from bundle_format import ranges
from bundle_format.engine.notes import Acknowledgement, Arrival, Departure, Following, Sending
from bundle_format.engine.receipts import acknowledged
from bundle_format.engine.station import Station
from bundle_format.peers import Peer
from bundle_format.ranges import Range, Ranges
from shared.home import Role
from shared.messages import Message


@dataclass(frozen=True)
class Standing:
    peer: Peer
    epoch: int
    """The peer's epoch that we follow; 0 before anything has arrived."""
    held: Ranges
    gaps: Ranges
    beyond_recovery: Ranges
    latest: Arrival | None
    latest_taken: Arrival | None
    """The latest bundle of which any volume was imported."""
    quarantined: tuple[Arrival, ...]
    awaiting_upgrade: int
    """Records that are stored whole, because this release does not understand all of them."""
    own_epoch: int
    last_sent: Departure | None
    acknowledged: Ranges
    unacknowledged: Ranges
    """Written to a stick, and in no receipt yet. That is not a gap."""
    receipt: Acknowledgement | None
    warnings: tuple[Message, ...]
    """What somebody must act on."""

    def to_json(self) -> dict[str, Any]:
        spans = ("held", "gaps", "beyond_recovery", "acknowledged", "unacknowledged")
        return {
            "id": self.peer.id,
            "name": self.peer.statement.name,
            "fingerprint": self.peer.statement.fingerprint,
            "epoch": self.epoch,
            **{name: ranges.inclusive(getattr(self, name)) for name in spans},
            "latest_bundle": self.latest and self.latest.bundle,
            "latest_sent_at": self.latest and self.latest.sent_at,
            "latest_seen_at": self.latest and self.latest.seen_at,
            "quarantined": [arrival.bundle for arrival in self.quarantined],
            "awaiting_upgrade": self.awaiting_upgrade,
            "own_epoch": self.own_epoch,
            "last_sent_at": self.last_sent and self.last_sent.sent_at,
            "receipt_at": self.receipt and self.receipt.received_at,
            "resend_from": self.receipt and self.receipt.resend_from,
            "warnings": [str(warning) for warning in self.warnings],
        }

    def summary(self) -> list[Message]:
        """A few lines for the status commands, without the warnings."""
        lines = [self._latest_line()]
        if self.beyond_recovery:
            lines.append(beyond_recovery_warning(self.peer, self.beyond_recovery))
        if self.awaiting_upgrade:
            lines.append(awaiting_upgrade_warning(self.awaiting_upgrade))
        if self.receipt and self.last_sent:
            held, rest = ranges.spelled(self.acknowledged), ranges.spelled(self.unacknowledged)
            lines.append(
                Message(
                    f"It has acknowledged records {held}; sent and not yet acknowledged: {rest}.",
                    f"对方已确认记录 {held}；已发出但尚未确认：{rest}。",
                )
            )
        if self.receipt and self.receipt.resend_from is not None:
            first = self.receipt.resend_from + 1
            lines.append(Message(f"The next export resends from record {first}.", f"下次导出将从记录 {first} 起重发。"))
        return lines

    def _latest_line(self) -> Message:
        label, latest = self.peer.label, self.latest
        if latest is None:
            return Message(f"{label}: nothing has arrived from it yet.", f"{label}：尚未收到它的摆渡包。")
        age = age_of(min(latest.sent_at, latest.seen_at))
        fate = Message("", "") if latest == self.latest_taken else Message(", and not imported", "，未能导入")
        return Message(
            f"{label}: the latest bundle is export {latest.export} of epoch {latest.epoch}, {age.en} old{fate.en}; "
            f"records held: {ranges.spelled(self.held)}.",
            f"{label}：最新的摆渡包是第 {latest.epoch} 纪元的第 {latest.export} 次导出，距今 {age.zh}{fate.zh}；"
            f"已有记录：{ranges.spelled(self.held)}。",
        )


def age_of(moment: datetime) -> Message:
    minutes = max(0, int((datetime.now(UTC) - moment).total_seconds()) // 60)
    if minutes < 120:
        return Message(f"{minutes} min", f"{minutes} 分钟")
    if minutes < 48 * 60:
        return Message(f"{minutes // 60} hours", f"{minutes // 60} 小时")
    return Message(f"{minutes // 1440} days", f"{minutes // 1440} 天")


def standings(station: Station) -> list[Standing]:
    return [standing(station, peer) for peer in station.peers]


def standing(station: Station, peer: Peer) -> Standing:
    store, log = station.store, station.log_for(peer.id)
    following, sending = Following.of(store, peer.id), Sending.of(store, log.name)
    receipt, confirmed = Acknowledgement.load(store, peer.id), acknowledged(station, peer.id)
    quarantined = tuple(filter(None, (Arrival.load(store, peer.id, bundle) for bundle in following.quarantined)))
    warnings = gap_warnings(station, peer, following)
    warnings += [
        Message(f"{peer.label}, bundle {arrival.bundle[:8]}:", f"{peer.label}，摆渡包 {arrival.bundle[:8]}：")
        + arrival.reason
        for arrival in quarantined[-1:]
        if arrival.reason
    ]
    if receipt and receipt.rolled_back:
        warnings.append(rolled_back_warning(station.home.role, peer))
    latest = Arrival.load(store, peer.id, following.latest)
    return Standing(
        peer=peer,
        epoch=following.epoch,
        held=following.held,
        gaps=following.gaps,
        beyond_recovery=following.beyond_recovery,
        latest=latest,
        latest_taken=_latest_taken(station, latest),
        quarantined=quarantined,
        awaiting_upgrade=store.count_kept(peer.id),
        own_epoch=sending.epoch,
        last_sent=Departure.load(store, log.name, sending.latest),
        acknowledged=confirmed,
        unacknowledged=ranges.without([(0, sending.last_hi)], confirmed),
        receipt=receipt,
        warnings=tuple(warnings),
    )


def _latest_taken(station: Station, latest: Arrival | None) -> Arrival | None:
    if latest is None or latest.applied or latest.state == "imported":
        return latest
    taken = (each for each in Arrival.every(station.store, latest.sender) if each.applied)
    return max(taken, key=lambda each: (each.line == latest.line, each.epoch, each.export), default=None)


def gap_warnings(station: Station, peer: Peer, following: Following) -> list[Message]:
    """One sentence for all of a sender's gaps, with the one command that heals them."""
    if not following.gaps:
        return []
    seen = [each for each in Arrival.every(station.store, peer.id) if each.line == following.line]
    parts = [_describe(gap, seen) for gap in following.gaps]
    command = f"gapferry {peer.statement.role} export --since {following.gaps[0][0]}"
    where = Message("outside", "外网端")
    if peer.statement.role == "portal":
        where = Message("inside", "内网端")
        command += f" --agent {station.keyring.identity().statement.id[:8]}"
    cure = Message(f"{where.en}, run `{command}`", f"请在{where.zh}运行 `{command}`")
    first = following.gaps[0][0]
    if any(each.state == "partial" and not each.reason and each.range[0] <= first < each.range[1] for each in seen):
        cure = Message(
            f"its import has not finished, so import that stick again, or else {cure.en}",
            f"该次导入尚未完成，请重新导入那个 U 盘；如已找不到，{cure.zh}",
        )
    return [
        Message(
            f"{peer.label}: missing {', '.join(part.en for part in parts)}; {cure.en}",
            f"{peer.label}：缺少 {'、'.join(part.zh for part in parts)}；{cure.zh}",
        )
    ]


def _describe(gap: Range, seen: list[Arrival]) -> Message:
    """Name the exports that should have filled a gap, as far as the heads that we have seen tell."""
    lo, hi = gap
    span = ranges.spelled([gap])
    numbers = {each.export for each in seen if each.range[0] < hi and each.range[1] > lo}
    after = min((each.export for each in seen if each.range[0] >= hi), default=None)
    if after is not None:
        before = max((each.export for each in seen if each.export < after), default=0)
        absent = [(before, after - 1)]
    elif not numbers:
        return Message(f"{span} (the export continues on another stick)", f"{span}（导出续写在另一个 U 盘上）")
    else:
        absent = []
    exports = ranges.union([*absent, *((number - 1, number) for number in numbers)])
    if not exports:
        return Message(span, span)
    return Message(f"{span} (export {ranges.spelled(exports)})", f"{span}（第 {ranges.spelled(exports)} 次导出）")


def beyond_recovery_warning(peer: Peer, lost: Ranges) -> Message:
    span = ranges.spelled(lost)
    return Message(
        f"{peer.label} has pruned records {span}, which never arrived. They are beyond recovery, "
        "unless an old stick or a backup still holds them.",
        f"{peer.label} 已清理记录 {span}，而它们从未到达本端。除非旧 U 盘或备份中还有，否则无法找回。",
    )


def awaiting_upgrade_warning(count: int) -> Message:
    return Message(
        f"{count} records hold something that this release cannot read. They are stored whole; "
        "upgrade Gapferry here, and the next import processes them.",
        f"有 {count} 条记录含有本版本无法识别的内容，已完整保存。升级本端的 Gapferry 后，下次导入时会处理它们。",
    )


def rolled_back_warning(role: Role, peer: Peer) -> Message:
    return Message(
        f"{peer.label} holds an export that this {role} does not remember, so this {role} was restored or cloned. "
        f"Run `gapferry {role} epoch new`, then export.",
        f"{peer.label} 持有一次本端没有记录的导出，说明本端曾被恢复或克隆。"
        f"请运行 `gapferry {role} epoch new`，然后再导出。",
    )
