"""The `audit` commands of either side."""

from collections.abc import Iterable
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from gapferry.cli.both.options import BundlesArgument, OpenStation
from gapferry.cli.terminal import ATTENTION, HomeOption, JsonOption, choose_media, emit, show, table, tr
from gapferry.cli.wording import command, group, option, tell
from shared.messages import Message

if TYPE_CHECKING:
    from bundle_format.engine.custody import Custody
    from shared.audit import Entry

_SHOWN_HASH = 32
_FILE_STATES = {
    "signed": tr("as signed", "与签名一致"),
    "differs": tr("DIFFERS", "与签名不符"),
    "missing": tr("MISSING", "缺失"),
    "unsigned": tr("NOT SIGNED", "未经签名"),
}


def audit_commands(open_station: OpenStation) -> typer.Typer:
    app = group("audit", "Read and check the audit log.", "查看和校验审计日志。")

    @command(app, "Check that no entry was changed or removed.", "校验日志条目是否被修改或删除。")
    def verify(
        noted: Annotated[
            str,
            option(
                "A hash noted at an earlier check. It must still be there.",
                "此前校验时记下的哈希，它必须仍在日志中。",
                "--hash",
            ),
        ] = "",
        home: HomeOption = None,
        as_json: JsonOption = False,
    ) -> None:
        from bundle_format.engine.auditing import verify_log

        with open_station(home) as station:
            last = verify_log(station, noted)
        if as_json:
            emit({"entries": last.number if last else 0, "hash": last.hash if last else None})
        else:
            show(_chain_holds(last))

    @command(app, "Print the entries, oldest first.", "按时间顺序列出日志条目。", "list")
    def list_entries(
        since: Annotated[
            datetime | None, option("From this day on (UTC).", "从这一天（UTC）起。", formats=["%Y-%m-%d", "%Y/%m/%d"])
        ] = None,
        find: Annotated[
            str,
            option(
                "Only entries with this text: an action, a user or a bundle's id.",
                "只列出含有此文字的条目，如操作、用户或摆渡包编号。",
            ),
        ] = "",
        csv: Annotated[
            Path | None, option("Write them to this file, for Excel.", "写入此文件，供 Excel 打开。")
        ] = None,
        home: HomeOption = None,
        as_json: JsonOption = False,
    ) -> None:
        from bundle_format.engine.auditing import find_entries, save_entries

        with open_station(home) as station:
            chosen = find_entries(station, since.date() if since else None, find)
            if csv:
                save_entries(station, chosen, csv)
        if csv:
            tell(f"Entries written to {csv}: {len(chosen)}.", f"已把 {len(chosen)} 条日志写入 {csv}。")
        elif as_json:
            for entry in chosen:
                emit(_as_json(entry))
        else:
            _show_entries(chosen)

    @command(
        app,
        "Print a stick's custody record: each file's hash, and who handled it.",
        "打印 U 盘的交接记录：每个文件的哈希，以及经手情况。",
    )
    def custody(path: BundlesArgument = None, home: HomeOption = None, as_json: JsonOption = False) -> None:
        from dataclasses import asdict

        from bundle_format.engine.custody import MOST_OTHER_FILES, custody_record

        stick = choose_media(path)
        with open_station(home) as station:
            found = custody_record(station, stick)
        label, records, others, last = found.made_by, found.bundles, found.other_files, found.last_entry
        if as_json:
            for record in records:
                handled, files = [*map(_as_json, record.entries)], [*map(asdict, record.files)]
                emit({"path": record.folder, **record.facts, "sound": record.sound, "files": files, "entries": handled})
            emit({"path": stick, "other_files": others, "hash": last.hash if last else None})
        else:
            now = f"{datetime.now().astimezone():%Y-%m-%d %H:%M %z}"
            show(
                Message(
                    f"Custody record of {stick}, made by {label} at {now}.",
                    f"{stick} 的交接记录，由 {label} 于 {now} 生成。",
                )
            )
            for record in records:
                _show_record(record)
            count = f"{len(others)}{'+' if len(others) == MOST_OTHER_FILES else ''}"
            show(
                Message(
                    f"\nBundles: {len(records)}. Files that belong to none: {count}.",
                    f"\n摆渡包 {len(records)} 个。不属于任何摆渡包的文件 {count} 个。",
                )
            )
            for name in others:
                show(f"  {_one_line(name)}")
            show(_chain_holds(last))
        if not all(record.sound for record in records):
            tell(
                "A bundle is not as it was signed. Show this record to the security officer.",
                "有摆渡包与签名时不符。请把此记录交给安全员。",
            )
            raise typer.Exit(ATTENTION)

    return app


def _chain_holds(last: "Entry | None") -> Message:
    if last is None:
        return Message("The audit log is empty.", "审计日志为空。")
    noted = last.hash[:_SHOWN_HASH]
    return Message(
        f"The audit log holds, up to entry {last.number}. Note this hash on paper for the next check: {noted}",
        f"审计日志完好，共 {last.number} 条。请把此哈希记在纸上，供下次校验：{noted}",
    )


def _as_json(entry: "Entry") -> dict[str, Any]:
    return {**vars(entry), "details": entry.read_details()}


def _one_line(text: str) -> str:
    """A name with a line break in it could pass for another line of the record."""
    return " ".join(text.split())


def _readable(value: Any) -> str:
    if isinstance(value, dict):
        if value.keys() == {"en", "zh"}:
            return str(Message(**value))
        return "{" + ", ".join(f"{name}: {_readable(part)}" for name, part in value.items()) + "}"
    return "[" + ", ".join(map(_readable, value)) + "]" if isinstance(value, list) else str(value)


def _show_entries(entries: Iterable["Entry"], leave_out: Iterable[str] = ()) -> None:
    for entry in entries:
        show(_one_line(f"{entry.number} {entry.time} {entry.actor}: {entry.action}, {entry.outcome}"))
        for name, value in entry.read_details().items():
            if name not in leave_out and value not in (None, "", [], {}):
                show(f"    {name}: {_one_line(_readable(value))}")


def _show_record(record: "Custody") -> None:
    show(f"\n{_one_line(record.folder.name)}\n{record.summary}")
    if record.facts:
        show(tr(f"Bundle id: {record.facts['bundle']}", f"摆渡包编号：{record.facts['bundle']}"))
    table(
        [tr("File", "文件"), tr("Bytes", "字节"), "SHA-256", tr("State", "状态")],
        [(file.name, file.size, file.sha256, _FILE_STATES[file.state]) for file in record.files],
    )
    _show_entries(record.entries, leave_out=record.facts)
    if not record.entries:
        show(Message("This side has not handled it.", "本端未曾处理过它。"))
