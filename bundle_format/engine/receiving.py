"""The receiving engine: trust statements first, then each bundle's head, then one transaction for each volume."""

import shutil
from collections.abc import Callable
from contextlib import AbstractContextManager, ExitStack, suppress
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

from bundle_format import limits, ranges
from bundle_format.engine import lineage
from bundle_format.engine.applying import CLOSED, Applier
from bundle_format.engine.foreign import foreign_files, report_foreign
from bundle_format.engine.notes import Acknowledgement, Arrival, Following
from bundle_format.engine.receipts import Receipt, receipt_handler
from bundle_format.engine.rehearsal import Rehearsal
from bundle_format.engine.reports import BundleOutcome, BundleState, Report, describe, facts
from bundle_format.engine.sending import passage_of
from bundle_format.engine.standing import (
    awaiting_upgrade_warning,
    beyond_recovery_warning,
    gap_warnings,
    rolled_back_warning,
)
from bundle_format.engine.station import Handlers, Origin, Station
from bundle_format.engine.trusting import follow_statements
from bundle_format.errors import BundleError, UnfinishedError
from bundle_format.head import volume_name
from bundle_format.reading import (
    Bundle,
    UnknownSigner,
    claims_sender,
    damaged_small_files,
    open_bundle,
    read_volume,
    repaired_warning,
    revoked_key,
    stage_volume,
)
from bundle_format.stick import Folder, find_bundles
from shared.errors import GapferryError
from shared.messages import Message
from shared.progress import Progress, unwatched

_RESERVE_BYTES = 16 * limits.MIB
_CLOCK_SLACK = timedelta(days=1)
_EARLIEST_TRUE_TIME = datetime(2020, 1, 1, tzinfo=UTC)
_AFTERWARDS = Message("After this import:", "导入之后：")


def receive(
    station: Station,
    path: Path,
    handlers: AbstractContextManager[Handlers],
    *,
    dry_run: bool = False,
    progress: Progress = unwatched,
) -> Report:
    """Import every bundle at `path` that is for us. One bad bundle or volume never stops the rest.

    `handlers` is entered under the lock, and not at all for a dry run, which reads every volume and writes nothing.
    """
    folders = find_bundles(path.absolute())
    with ExitStack() as stack:
        stack.enter_context(station.lock())
        applier = None
        if dry_run:
            station = replace(station, store=Rehearsal(station.store))
        else:
            applier = Applier(station, {**stack.enter_context(handlers), Receipt: receipt_handler(station)})
        report = _Import(station, applier).run(path, folders, progress)
        report_foreign(station.store, path, foreign_files(path), report)
        return report


class _Import:
    """Without an applier it is a preview, and its station's store is a rehearsal."""

    def __init__(self, station: Station, applier: Applier | None) -> None:
        self.station = station
        self.store = station.store
        self.applier = applier
        self.own = station.keyring.identity().statement
        self.report = Report()

    def run(self, path: Path, folders: list[Folder], progress: Progress) -> Report:
        report = self.report
        self.peers, report.warnings = follow_statements(self.station, folders, save=bool(self.applier))
        if self.applier:
            report.warnings += self.applier.catch_up()
        lost_before = {peer.id: Following.of(self.store, peer.id).beyond_recovery for peer in self.peers}
        for index, folder in enumerate(folders):

            def advance(share: float, index: int = index) -> None:
                progress(int(1000 * (index + share)), 1000 * len(folders))

            report.outcomes.append(self._bundle(folder, advance))
        if all(outcome.state == "passed" for outcome in report.outcomes):
            nothing = Message(
                f"{path} holds no bundle for this {self.own.role}. Check that it is the right stick, and that the "
                f"other side trusts {self.own.label}.",
                f"{path} 上没有发给本端的摆渡包。请确认 U 盘无误，且对端已信任 {self.own.label}。",
            )
            report.warnings.append(nothing)
            self._audit("refused", path=str(path), reason=nothing)
        senders = {outcome.facts.get("sender") for outcome in report.outcomes if outcome.state != "passed"}
        for peer in (peer for peer in self.peers if peer.id in senders):
            following = Following.of(self.store, peer.id)
            missing = gap_warnings(self.station, peer, following)
            if ranges.without(following.beyond_recovery, lost_before[peer.id]):
                missing.append(beyond_recovery_warning(peer, following.beyond_recovery))
            report.warnings += missing if self.applier else [_AFTERWARDS + warning for warning in missing]
            if (receipt := Acknowledgement.load(self.store, peer.id)) and receipt.rolled_back:
                report.warnings.append(rolled_back_warning(self.own.role, peer))
            elif receipt and receipt.resend_from is not None:
                first = receipt.resend_from + 1
                report.notes.append(
                    Message(
                        f"{peer.label} reports a gap. The next export resends from record {first}.",
                        f"{peer.label} 报告有缺失。下次导出将从记录 {first} 起重发。",
                    )
                )
        return report

    def _audit(self, outcome: str, **details: Any) -> None:
        self.store.audit("import", outcome, **details)

    def _end(self, outcome: BundleOutcome, state: BundleState, *notes: Message) -> BundleOutcome:
        outcome.state = state
        outcome.notes += notes
        if state != "passed":
            self._audit(state, path=str(outcome.path), **outcome.facts, notes=outcome.notes)
        return outcome

    def _bundle(self, folder: Folder, advance: Callable[[float], None]) -> BundleOutcome:
        outcome = BundleOutcome(folder.path)
        try:
            try:
                bundle = open_bundle(folder, self.peers)
            except (UnknownSigner, UnfinishedError):
                if claims_sender(folder, self.own.role):
                    return self._end(outcome, "passed", Message("It is going the other way.", "它是反方向的摆渡包。"))
                raise
            outcome.facts, outcome.description = facts(bundle), describe(bundle)
            if self.own.id not in bundle.head.recipients:
                return self._end(outcome, "passed", Message("It is addressed to others.", "它是发给其他接收方的。"))
            if bundle.revoked:
                raise revoked_key(bundle)
            return self._signed(bundle, outcome, advance)
        except BundleError as error:
            return self._end(outcome, "unfinished" if isinstance(error, UnfinishedError) else "refused", error.message)
        except Exception as error:
            # The database may be the very thing that failed.
            with suppress(Exception):
                self._audit("failed", path=str(folder.path), **outcome.facts, reason=str(error))
            raise

    def _signed(self, bundle: Bundle, outcome: BundleOutcome, advance: Callable[[float], None]) -> BundleOutcome:
        now = self.station.clock()
        sender, placement = bundle.peer.id, lineage.place(self.store, self.own.role, bundle)
        arrival = Arrival.load(self.store, sender, bundle.id) or _arrival(bundle, now)
        arrival.folder = str(bundle.folder.path).encode(errors="replace").decode()
        if placement.objection:
            if arrival.state == "dismissed":
                return self._end(outcome, "passed", Message("It is a fork that was set aside.", "它是已被搁置的分叉。"))
            with self.store.transaction():
                lineage.quarantine(self.store, bundle, placement.objection, arrival)
                return self._end(outcome, "quarantined", placement.objection)
        if arrival.state == "imported" and arrival.line == placement.line:
            return self._end(outcome, "already")
        if damaged := damaged_small_files(bundle):
            outcome.notes.append(repaired_warning(damaged))
        latest = Arrival.load(self.store, sender, Following.of(self.store, sender).latest)
        outcome.notes += _clock_warnings(arrival, latest, now)
        if placement.late:
            outcome.attention = True
            outcome.notes.append(_late_warning(bundle))
        lineage.admit(self.store, bundle, placement, arrival)
        total = len(bundle.head.volumes)
        refusals: list[Message] = []
        for number in sorted(set(range(1, total + 1)) - set(arrival.applied)):
            try:
                self._volume(bundle, number, arrival, CLOSED if placement.late else arrival.line, outcome)
            except GapferryError as error:
                name = volume_name(number, bundle.head.encrypted)
                self._audit("volume refused", **outcome.facts, volume=name, reason=error.message)
                refusals.append(error.message)
            advance(number / total)
        if outcome.changes["kept"]:
            outcome.notes.append(awaiting_upgrade_warning(outcome.changes["kept"]))
        if refusals:
            with self.store.transaction():
                arrival.reason = refusals[0]
                arrival.save(self.store, sender, bundle.id)
            outcome.notes += dict.fromkeys(refusals)
            if not arrival.applied:
                return self._end(outcome, "refused")
        outcome.incomplete = bool(refusals)
        return self._end(outcome, "previewed" if self.applier is None else "partial" if refusals else "imported")

    def _volume(self, bundle: Bundle, number: int, arrival: Arrival, generation: int, outcome: BundleOutcome) -> None:
        volume, name = bundle.head.volumes[number - 1], volume_name(number, bundle.head.encrypted)
        origin = Origin(bundle.peer.id, bundle.peer.statement.name, bundle.id, bundle.key.id)
        with self.station.staging() as staging:
            _check_space(staging, 2 * volume.packed + volume.layout.parity_bytes + 2 * volume.unpacked)
            staged, repaired = stage_volume(bundle, number, staging)
            unpacked = read_volume(bundle, number, staged, self.station.keyring.age_identities())
            commit = self.applier and self.applier.prepare(unpacked.records, unpacked.read_blob, origin, generation)
            with self.store.transaction():
                changes = commit() if commit else {}
                if generation != CLOSED:
                    following = Following.of(self.store, origin.sender)
                    # What the sender had pruned is not in this volume, whatever its range says.
                    covered = (max(volume.range[0], bundle.head.pruned_below - 1), volume.range[1])
                    following.held = ranges.union([*following.held, covered])
                    following.save(self.store, origin.sender)
                applied = (*arrival.applied, number)
                state = "imported" if len(applied) == len(bundle.head.volumes) else "partial"
                arrival.model_copy(update={"applied": applied, "state": state}).save(
                    self.store, origin.sender, bundle.id
                )
                digest = bundle.manifest.sums[name]
                self._audit(
                    "volume applied", **outcome.facts, volume=name, sha256=digest, repaired=repaired, changes=changes
                )
        arrival.applied = applied
        outcome.changes.update(changes)
        if repaired:
            outcome.notes.append(repaired_warning([name]))


def _arrival(bundle: Bundle, now: datetime) -> Arrival:
    return Arrival(
        **passage_of(bundle.manifest),
        key=bundle.key.id,
        sender=bundle.peer.id,
        seen_at=now,
        folder="",
        pruned_below=bundle.head.pruned_below,
    )


def _check_space(folder: Path, needed_bytes: int) -> None:
    if shutil.disk_usage(folder).free < needed_bytes + _RESERVE_BYTES:
        needed = (needed_bytes + _RESERVE_BYTES) // limits.MIB + 1
        raise BundleError(
            Message(
                f"{folder.parent} needs {needed} MiB of free space. Free some, then import the stick again.",
                f"{folder.parent} 需要 {needed} MiB 剩余空间。请腾出空间后重新导入。",
            )
        )


def _clock_warnings(arrival: Arrival, latest: Arrival | None, now: datetime) -> list[Message]:
    later = latest is not None and (arrival.epoch, arrival.export) > (latest.epoch, latest.export)
    backwards = latest is not None and later and arrival.sent_at < latest.sent_at
    if not backwards and _EARLIEST_TRUE_TIME <= arrival.sent_at <= now + _CLOCK_SLACK:
        return []
    when = f"{arrival.sent_at:%Y-%m-%d %H:%M %Z}"
    return [
        Message(
            f"It is dated {when}, which cannot be right or runs backwards. That changes nothing here, "
            "but check the clocks on both sides.",
            f"其时间为 {when}，明显有误或出现倒退。这不影响导入，但请检查两端的时钟。",
        )
    ]


def _late_warning(bundle: Bundle) -> Message:
    renew = f"gapferry {bundle.peer.statement.role} epoch new"
    return Message(
        "It belongs to a closed epoch or fork, so it adds only retractions and unknown items. "
        f"If it is in fact the sender's latest, run `{renew}` there and export again.",
        f"它属于已关闭的纪元或分叉，因此只会加入撤回和未知的条目。"
        f"如果它其实是发送方最新的导出，请在发送方运行 `{renew}` 并重新导出。",
    )
