"""How an outside source is doing, for the portal's ferry page."""

from typing import ClassVar

from pydantic import AwareDatetime

from bundle_format.payloads.base import Payload
from shared.messages import Message

HEALTH_WORDS = {
    "failing": Message("failing", "故障"),
    "quiet": Message("quiet", "久无更新"),
    "healthy": Message("healthy", "正常"),
    "new": Message("new", "新添加"),
    "paused": Message("paused", "已暂停"),
    "ended": Message("ended", "已到期"),
    "removed": Message("removed", "已删除"),
}
"""Each state in the words that both sides show, the worst first."""


class SourceHealth(Payload):
    kind: ClassVar[str] = "source-health"

    source_id: str
    name: str
    source_kind: str
    category: str = ""
    state: str
    """One of `HEALTH_WORDS`. A later release may add more."""
    detail: Message | None = None
    last_success: AwareDatetime | None = None
    last_lead: AwareDatetime | None = None
    failures: int = 0
    places: tuple[str, ...] = ()
    """A hash of each of its addresses, by which a portal knows a source that was added again."""
    limited: bool = False
    """The portal is to keep it closed until an administrator decides."""

    def item(self) -> str:
        return f"source-{self.source_id}"
