"""The checks of `doctor` that concern keys, the ferry, and what the audit log tells of the clock and backups."""

from collections.abc import Iterable, Iterator
from datetime import datetime, timedelta

from bundle_format.engine.planning import nobody_trusted
from bundle_format.engine.standing import age_of, standings
from bundle_format.engine.station import Station
from bundle_format.keyring import Keyring
from shared import audit
from shared.doctor.checks import Check, Verdict
from shared.home import Home
from shared.messages import Message

_CLOCK_SLACK = timedelta(minutes=10)
_OLD_BACKUP = timedelta(days=7)
# Longer than a weekend.
_OLD_FERRY = timedelta(days=4)


def station_checks(station: Station) -> dict[str, Check]:
    return {
        "audit": lambda: _check_audit(station),
        "clock": lambda: _check_clock(station),
        "backups": lambda: _check_backups(station),
        "ferry": lambda: _check_ferry(station),
    }


def check_keys(home: Home) -> Iterator[Verdict]:
    keyring = Keyring(home)
    statement = keyring.identity().statement
    keyring.signing_key(statement)
    if keyring.holds_age_key(statement):
        yield "ok", Message(f"Fingerprint {statement.fingerprint}.", f"指纹 {statement.fingerprint}。")
    else:
        yield (
            "problem",
            Message(
                f"The key that opens bundles is not in {keyring.age_file}. Copy that file back from a backup, "
                f"or run `gapferry {home.role} key rotate age` and go on as docs/ferry.md says.",
                f"{keyring.age_file} 中没有用于解密摆渡包的密钥。请从备份中复制回该文件，"
                f"或运行 `gapferry {home.role} key rotate age` 后按 docs/ferry.md 处理。",
            ),
        )
    if not keyring.root_file(statement).exists():
        yield (
            "note",
            Message(
                "The root key is not in the home. Unless it was taken offline, copy it back from a backup.",
                "根密钥不在数据目录中。若并非已离线保管，请从备份中复制回来。",
            ),
        )


def _check_audit(station: Station) -> Iterator[Verdict]:
    count = last.number if (last := audit.verify(station.store.entries())) else 0
    yield "ok", Message(f"The chain holds. Entries: {count:,}.", f"哈希链完整，共 {count:,} 条。")


def _last_time(entries: Iterable[audit.Entry]) -> datetime | None:
    last = max(entries, key=lambda entry: entry.number, default=None)
    return datetime.fromisoformat(last.time) if last else None


def _check_clock(station: Station) -> Iterator[Verdict]:
    """With no time server to ask, a wrong clock shows only as something that seems to lie in the future."""
    now = station.clock()
    reading = f"{now.astimezone():%Y-%m-%d %H:%M %z}"
    shown = Message(f"It is {reading} here.", f"本机时间为 {reading}。")
    marks = [(Message("the audit log's last entry", "审计日志的最后一条"), _last_time(station.store.entries()))]
    for each in standings(station):
        label = each.peer.label
        what = Message(f"the latest bundle from {label}", f"来自 {label} 的最新摆渡包")
        marks.append((what, each.latest.sent_at if each.latest else None))
    for what, moment in marks:
        if moment and moment > now + _CLOCK_SLACK:
            dated = f"{moment.astimezone():%Y-%m-%d %H:%M}"
            fix = Message(
                f"But {what.en} is dated {dated}. Set the clock and the time zone on both sides.",
                f"但{what.zh}的时间是 {dated}。请校准两端的时钟和时区。",
            )
            yield "problem", shown + fix
            return
    yield "ok", shown


def _check_backups(station: Station) -> Iterator[Verdict]:
    made = _last_time(entry for entry in station.store.entries() if (entry.action, entry.outcome) == ("backup", "made"))
    command = f"gapferry {station.home.role} backup FOLDER"
    fix = Message(f"Run `{command}`, and schedule it.", f"请运行 `{command}`，并设置定时备份。")
    if made is None:
        yield "note", Message("None has been made.", "尚未备份过。") + fix
        return
    age = age_of(made)
    latest = Message(f"The latest is {age.en} old.", f"最近一次距今 {age.zh}。")
    yield ("note", latest + fix) if station.clock() - made > _OLD_BACKUP else ("ok", latest)


def _check_ferry(station: Station) -> Iterator[Verdict]:
    if not (found := standings(station)):
        yield "note", nobody_trusted(station.home.role).message
    for each in found:
        yield from (("problem", warning) for warning in each.warnings)
        if not each.warnings:
            latest, *rest = each.summary()
            is_old = each.latest and station.clock() - each.latest.seen_at > _OLD_FERRY
            notable = is_old or each.beyond_recovery or each.awaiting_upgrade
            yield ("note", sum(rest, latest)) if notable else ("ok", latest)
