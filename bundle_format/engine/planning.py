"""Which range of a log an export covers."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from bundle_format import limits
from bundle_format.engine.notes import Acknowledgement, Sending
from bundle_format.engine.receipts import log_receipts
from bundle_format.engine.standing import rolled_back_warning
from bundle_format.engine.station import Log, Station
from bundle_format.errors import FerryError
from bundle_format.head import Kind
from bundle_format.peers import OTHER_SIDE, Peer
from bundle_format.records import Record
from shared.home import Role
from shared.messages import Message


@dataclass(frozen=True)
class Plan:
    log: Log
    recipients: Sequence[Peer]
    kind: Kind
    lo: int
    top: int
    resend: bool = False
    """Whether a receipt made it reach back."""
    only: Sequence[Record] | None = None
    """The very records that passed a check, in place of whatever the log holds by the time they are packed."""

    def records(self) -> Iterable[Record]:
        return self.log.records(self.lo, self.top) if self.only is None else self.only


def nobody_trusted(role: Role) -> FerryError:
    other = OTHER_SIDE[role]
    return FerryError(
        Message(
            f"No {other} is trusted yet. Copy the {other}'s identity.json here, and run `gapferry {role} trust FILE`.",
            f"尚未信任任何 {other}。请把 {other} 的 identity.json 复制过来，并运行 `gapferry {role} trust 文件`。",
        )
    )


def plan_export(station: Station, log: Log, peers: Sequence[Peer], kind: Kind | None, since: int | None) -> Plan:
    """Log our receipts, then choose the range. Hold the station's lock from here until the bundle is written."""
    if len(peers) > limits.RECIPIENTS:
        raise FerryError(
            Message(
                f"A bundle goes to at most {limits.RECIPIENTS} recipients. Remove some with the `distrust` command.",
                f"一个摆渡包最多发给 {limits.RECIPIENTS} 个接收方。请用 `distrust` 命令移除一部分。",
            )
        )
    receipts = [(peer, found) for peer in peers if (found := Acknowledgement.load(station.store, peer.id))]
    for peer, receipt in receipts:
        if receipt.rolled_back:
            raise FerryError(rolled_back_warning(station.home.role, peer))
    log_receipts(station, log, peers)
    sending, top = Sending.of(station.store, log.name), log.top()
    if since is not None:
        if not 0 <= since <= top:
            renew = f"gapferry {station.home.role} epoch new"
            raise FerryError(
                Message(
                    f"Record {since} is outside this log, which ends at {top}. Check the number; "
                    f"if it is right, this side was restored from a backup, so run `{renew}`.",
                    f"编号 {since} 超出了日志范围（日志止于 {top}）。请核对数字；"
                    f"如果无误，说明本端是从备份恢复的，请运行 `{renew}`。",
                )
            )
        return Plan(log, peers, "since", since, top)
    if kind:
        starts = {"full": 0, "differential": sending.last_full_hi}
        return Plan(log, peers, kind, starts.get(kind, sending.last_hi), top)
    if any(peer.id not in sending.introduced for peer in peers):
        return Plan(log, peers, "full", 0, top)
    lo = min([sending.last_hi, *(each.resend_from for _, each in receipts if each.resend_from is not None)])
    return Plan(log, peers, "incremental", lo, top, resend=lo < sending.last_hi)
