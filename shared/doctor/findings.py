"""What a check says, and running checks so that one that breaks does not hide the rest."""

from collections.abc import Callable, Generator, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Literal

from shared.errors import GapferryError
from shared.messages import Message

State = Literal["ok", "note", "problem"]
Verdict = tuple[State, Message]
Check = Callable[[], Iterable[Verdict]]

SUBJECTS = {
    "settings": Message("Settings", "设置"),
    "disk": Message("Disk", "磁盘"),
    "permissions": Message("Permissions", "权限"),
    "keys": Message("Keys", "密钥"),
    "scanner": Message("Virus scanner", "病毒扫描"),
    "database": Message("Database", "数据库"),
    "audit": Message("Audit log", "审计日志"),
    "clock": Message("Clock", "时钟"),
    "backups": Message("Backups", "备份"),
    "ferry": Message("Ferry", "摆渡"),
    "blobs": Message("Stored files", "存储的文件"),
    "index": Message("Index", "索引"),
    "browser": Message("Browser", "浏览器"),
    "web": Message("Web", "网页服务"),
}


@dataclass(frozen=True)
class Finding:
    check: str
    state: State
    """A note is worth knowing; a problem needs somebody to act, and its message says how."""
    message: Message


def run_checks(checks: Mapping[str, Check], faults: tuple[type[Exception], ...] = ()) -> Iterator[Finding]:
    """`faults` are the side's database errors."""
    unreadable: tuple[type[Exception], ...] = (OSError, *faults)
    for name, check in checks.items():
        try:
            for state, message in check():
                yield Finding(name, state, message)
        except GapferryError as error:
            yield Finding(name, "problem", error.message)
        except unreadable as error:
            reason = " ".join(str(error).split())
            yield Finding(
                name,
                "problem",
                Message(
                    f"It cannot be read: {reason}. Check the disk, the permissions and any database server. "
                    "If it is damaged, `restore` the latest backup into a new home.",
                    f"无法读取：{reason}。请检查磁盘、权限和数据库服务器。"
                    "如已损坏，请用 `restore` 把最近一次备份恢复到新的数据目录。",
                ),
            )


def run_vital(name: str, check: Check, faults: tuple[type[Exception], ...] = ()) -> Generator[Finding, None, bool]:
    """Run a check that the later ones rely on. Returns whether they can go on."""
    findings = list(run_checks({name: check}, faults))
    yield from findings
    if failed := any(finding.state == "problem" for finding in findings):
        rest = Message("The remaining checks wait until this is mended.", "此问题解决后才能进行其余检查。")
        yield Finding(name, "note", rest)
    return not failed
