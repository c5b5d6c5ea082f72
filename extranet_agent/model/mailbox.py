"""The address of a mailbox: imaps://USER@HOST[:PORT]/FOLDER, or imap:// for STARTTLS."""

import re
from dataclasses import dataclass, field
from urllib.parse import quote, unquote

from extranet_agent.model.errors import SourceError
from shared.messages import Message

NO_PASSWORD = Message(
    "The mailbox has no password. Store it with `gapferry agent secret set NAME`, "
    "then edit the source with --secret NAME.",
    "该邮箱尚未设置密码。请用 `gapferry agent secret set 名称` 保存，再用 --secret 名称 修改该信息源。",
)

# The user is usually a mail address, and nobody escapes its @.
_ADDRESS = re.compile(
    r"(imaps?)://([^:/]+?)(?::(.*))?@([\w.-]+|\[[0-9a-f:]+\])(?::(\d{1,5}))?(?:/(.*))?", re.IGNORECASE
)


@dataclass(frozen=True)
class Mailbox:
    user: str
    host: str
    port: int
    folder: str
    starttls: bool
    password: str = field(repr=False)
    """Only as typed. A stored address never has one."""

    @property
    def address(self) -> str:
        host = f"[{self.host}]" if ":" in self.host else self.host
        folder = self.folder.replace("%", "%25").replace("@", "%40")
        return f"{'imap' if self.starttls else 'imaps'}://{quote(self.user, safe='@+')}@{host}:{self.port}/{folder}"


def is_mailbox(location: str) -> bool:
    return location.lower().startswith(("imap://", "imaps://"))


def parse_mailbox(location: str) -> Mailbox:
    found = _ADDRESS.fullmatch(location)
    if not found or int(found[5] or 0) > 65_535 or re.search(r"[\x00-\x1f]", unquote(location)):
        raise SourceError(
            Message(
                "That is not a mailbox's address. Write it as imaps://USER@HOST/FOLDER.",
                "这不是有效的邮箱地址。请写成 imaps://用户名@服务器/文件夹。",
            )
        )
    starttls = found[1].lower() == "imap" and found[5] != "993"
    return Mailbox(
        user=unquote(found[2]),
        host=found[4].strip("[]").lower(),
        port=int(found[5] or (143 if starttls else 993)),
        folder=unquote(found[6] or "").rstrip("/") or "INBOX",
        starttls=starttls,
        password=unquote(found[3] or ""),
    )
