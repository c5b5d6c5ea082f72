"""The files on a stick that no export wrote. They are judged by their names alone, and never opened."""

import os
import re
from collections import deque
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

from bundle_format.engine.reports import Report
from bundle_format.engine.station import Store
from bundle_format.stick import find_bundles, stick_of
from shared.media import STICK_MARKER
from shared.messages import Message

MOST_ENTRIES = 100_000
_MOST_LOGGED, _MOST_SHOWN = 200, 10
_OURS = re.compile(rf"{re.escape(STICK_MARKER)}|gapferry-identity-[a-z]+-[0-9a-f]{{8}}\.json", re.IGNORECASE)
_HOUSEKEEPING_FOLDER = re.compile(
    r"System Volume Information|\$RECYCLE\.BIN|RECYCLE[RD]|FOUND\.\d{3}|lost\+found|LOST\.DIR|\.Trash(?:es|-\d+)?"
    r"|\.Spotlight-V100|\.fseventsd|\.TemporaryItems|\.DocumentRevisions-V100",
    re.IGNORECASE,
)
_HOUSEKEEPING_FILE = re.compile(
    r"\._.*|\.DS_Store|Thumbs\.db|desktop\.ini|\.VolumeIcon\.icns|\.apdisk|\.directory|\.metadata_never_index"
    r"|\.com\.apple\..*",
    re.IGNORECASE,
)
_PROGRAM = re.compile(
    r"\.?autorun(?:\.\w+)?|\.?autoopen|.*\.(?:exe|com|scr|pif|dll|sys|cpl|ocx|ms[ipc]|msix|appx|bat|cmd|ps[md]?1"
    r"|vb[se]?|jse?|ws[fh]|hta|lnk|url|scf|reg|inf"
    r"|chm|jar|apk|sh|bash|run|desktop|appimage|deb|rpm|so|elf|py[wcz]?|pl|app|command|pkg|dmg|iso|vhdx?|docm|dotm"
    r"|xl[sta]m|xll|pptm)[. ]*",
    re.IGNORECASE | re.DOTALL,
)


@dataclass
class Foreign:
    programs: list[str] = field(default_factory=list)
    others: list[str] = field(default_factory=list)
    is_cut: bool = False
    """The stick holds more than was looked at."""

    def __bool__(self) -> bool:
        return bool(self.programs or self.others or self.is_cut)

    def to_json(self) -> dict[str, object]:
        named = {"programs": self.programs[:_MOST_LOGGED], "files": self.others[:_MOST_LOGGED]}
        return {**named, "count": len(self.programs) + len(self.others), "cut_short": self.is_cut}


def foreign_files(path: Path) -> Foreign:
    """A program counts even in a housekeeping folder, which is where worms keep theirs."""
    root, found, room = stick_of(path), Foreign(), MOST_ENTRIES
    ours = {file for bundle in (find_bundles(root) if root.is_dir() else ()) for file in bundle.files.values()}
    waiting = deque([(root, False)] if root.is_dir() else [])
    while waiting and room:
        folder, is_housekeeping = waiting.popleft()
        try:
            with os.scandir(folder) as listing:
                entries = sorted(islice(listing, room), key=lambda entry: entry.name)
        except OSError:
            found.others += [] if is_housekeeping else [_shown(folder, root) + "/"]
            continue
        room -= len(entries)
        for entry in entries:
            file = Path(entry.path)
            if entry.is_dir(follow_symlinks=False) and not entry.name.lower().endswith(".app"):
                waiting.append((file, is_housekeeping or bool(_HOUSEKEEPING_FOLDER.fullmatch(entry.name))))
            elif file in ours or _OURS.fullmatch(entry.name) or _HOUSEKEEPING_FILE.fullmatch(entry.name):
                continue
            elif _PROGRAM.fullmatch(entry.name):
                found.programs.append(_shown(file, root))
            elif not is_housekeeping:
                found.others.append(_shown(file, root))
    found.is_cut = not room
    return found


def report_foreign(store: Store, path: Path, found: Foreign, report: Report) -> None:
    if not found:
        return
    store.audit(
        "import", "programs found" if found.programs else "other files found", path=str(path), **found.to_json()
    )
    if found.programs:
        names, report.has_programs = _listed(found.programs), True
        report.warnings.append(
            Message(
                f"The stick also holds programs or autorun files: {names.en}. None was opened. "
                "Stop, keep the stick as it is, and tell the security officer.",
                f"U 盘上还有程序或自动运行文件：{names.zh}。均未打开。请停止操作，保持 U 盘原样，并报告安全员。",
            )
        )
    if found.others:
        names = _listed(found.others)
        report.notes.append(
            Message(
                f"The stick also holds other files, which were not opened: {names.en}.",
                f"U 盘上还有其他文件，均未打开：{names.zh}。",
            )
        )
    if found.is_cut:
        report.warnings.append(
            Message(
                f"The stick holds over {MOST_ENTRIES:,} files, and the rest were not looked at. Tell the security "
                f"officer.",
                f"U 盘上的文件超过 {MOST_ENTRIES:,} 个，其余的未予查看。请报告安全员。",
            )
        )


def _shown(file: Path, root: Path) -> str:
    """A name may hold a line break, or a mark that turns "exe" round."""
    return "".join(letter if letter.isprintable() else "?" for letter in file.relative_to(root).as_posix())


def _listed(names: list[str]) -> Message:
    shown, more = names[:_MOST_SHOWN], len(names) - _MOST_SHOWN
    return Message(
        ", ".join(shown) + f" and {more} more" * (more > 0), "、".join(shown) + f" 等 {len(names)} 个" * (more > 0)
    )
