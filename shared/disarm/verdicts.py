"""What the check says of one file."""

from dataclasses import dataclass

from shared.messages import Message


@dataclass(frozen=True)
class Admitted:
    data: bytes
    """The harmless version. Keep this, not the original."""
    media_type: str
    text: str = ""
    """Words that the check came across on its way. `shared.documents` reads a file in full."""
    width: int = 0
    height: int = 0
    note: Message | None = None
    """What was taken out, if a reader should know."""


@dataclass(frozen=True)
class Withheld:
    reason: Message
    media_type: str = "application/octet-stream"


Verdict = Admitted | Withheld


@dataclass(frozen=True)
class CheckedFile:
    """An attachment, or a member of one."""

    name: str
    original: bytes
    verdict: Verdict
    archive: str = ""
    """For a member, the archives and folders that it lay in: "forms.zip/2026"."""


class Unsafe(Exception):
    """Ends the check of one file, inside the confined process."""

    def __init__(self, reason: Message) -> None:
        super().__init__(reason.en)
        self.reason = reason


MACROS = Message("It contains macros.", "文件含有宏。")
EMBEDDED = Message("It has other files or programs embedded in it.", "文件内嵌了其他文件或程序。")
LOCKED = Message("It is protected by a password, so it cannot be checked.", "文件有密码保护，无法检查。")
COMMAND_FIELD = Message("It has a field that starts a program or loads a file.", "文件含有会启动程序或载入文件的域。")
UNREADABLE = Message("It is damaged, so it cannot be checked.", "文件已损坏，无法检查。")
TOO_COSTLY = Message("Checking it took more time or memory than allowed.", "检查该文件所需的时间或内存超过上限。")
UNLINKED = Message("References to outside files were removed.", "已移除对外部文件的引用。")
SIGNATURE_KEPT = Message(
    "Its seal or signature is intact: no signed part was changed. Gapferry has not verified it.",
    "电子签章保持完整：被签署的内容均未改动。Gapferry 未验证该签章。",
)
SIGNATURE_BROKEN = Message(
    "It was written afresh, so its digital signature no longer verifies. A seal's picture still shows.",
    "文件已重新生成，其数字签名无法再通过验证；印章图样仍可显示。",
)
