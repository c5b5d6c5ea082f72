"""How an outside source is doing, for the portal's ferry page."""

from typing import ClassVar

from pydantic import AwareDatetime

from bundle_format.payloads.base import Payload
from shared.messages import Message


class SourceHealth(Payload):
    kind: ClassVar[str] = "source-health"

    source_id: str
    name: str
    source_kind: str
    category: str = ""
    state: str
    """new, healthy, quiet, failing, paused, ended or removed. A later release may add more."""
    detail: Message | None = None
    last_success: AwareDatetime | None = None
    last_lead: AwareDatetime | None = None
    failures: int = 0

    def item(self) -> str:
        return f"source-{self.source_id}"
