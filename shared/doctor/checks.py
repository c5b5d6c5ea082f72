"""What a check says, and running checks so that one that breaks does not hide the rest."""

from collections.abc import Callable, Generator, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Literal

from shared.errors import GapferryError
from shared.messages import Message

CheckState = Literal["ok", "note", "problem"]
Verdict = tuple[CheckState, Message]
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
class CheckResult:
    check: str
    state: CheckState
    """A note is worth knowing; a problem needs somebody to act, and its message says how."""
    message: Message


def run_checks(checks: Mapping[str, Check], faults: tuple[type[Exception], ...] = ()) -> Iterator[CheckResult]:
    """`faults` are the side's database errors."""
    unreadable: tuple[type[Exception], ...] = (OSError, *faults)
    for name, check in checks.items():
        try:
            for state, message in check():
                yield CheckResult(name, state, message)
        except GapferryError as error:
            yield CheckResult(name, "problem", error.message)
        except unreadable as error:
            reason = " ".join(str(error).split())
            yield CheckResult(
                name,
                "problem",
                Message(
                    f"It cannot be read: {reason}. Check the disk, the permissions and any database server. "
                    "If it is damaged, `restore` the latest backup into a new home.",
                    f"无法读取：{reason}。请检查磁盘、权限和数据库服务器。"
                    "如已损坏，请用 `restore` 把最近一次备份恢复到新的数据目录。",
                ),
            )


def run_vital(name: str, check: Check, faults: tuple[type[Exception], ...] = ()) -> Generator[CheckResult, None, bool]:
    """Run a check that the later ones rely on. Returns whether they can go on."""
    results = list(run_checks({name: check}, faults))
    yield from results
    if failed := any(result.state == "problem" for result in results):
        rest = Message("The remaining checks wait until this is mended.", "此问题解决后才能进行其余检查。")
        yield CheckResult(name, "note", rest)
    return not failed
