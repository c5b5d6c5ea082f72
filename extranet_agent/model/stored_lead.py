"""A lead as the agent remembers it."""

from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum
from typing import Annotated

from pydantic import AwareDatetime, BaseModel, ConfigDict, Field

from bundle_format.payloads.article import article_item
from shared.messages import Message
from shared.urls import host_of


class LeadState(StrEnum):
    WAITING = "waiting"
    FAILED = "failed"
    """The page could not be had. It is tried again while it has a due time."""
    DROPPED = "dropped"
    """No source wants it."""
    GATHERED = "gathered"
    CLOSED = "closed"
    """Retracted, pruned, or gathered under another address."""


class Offer(BaseModel):
    """What a source said of a lead."""

    model_config = ConfigDict(frozen=True)

    title: str = ""
    snippet: str = ""
    published: AwareDatetime | None = None
    author: str = ""
    publisher: str = ""
    opaque: str = ""
    fields: dict[str, tuple[str, ...]] = {}
    content_type: str = ""
    page_hash: str = ""
    """Set when the source brought the page along. Such a lead is never fetched."""
    content: str = ""
    """A feed entry's own markup, which crosses if the page cannot be had. Kept only until it is."""


class FileMark(BaseModel):
    """How an attachment was last seen, by which to notice that it has been replaced."""

    model_config = ConfigDict(frozen=True, validate_by_name=True, serialize_by_alias=True)

    content_hash: Annotated[str, Field(alias="digest")]
    etag: str = ""
    last_modified: str = ""


FileMarks = dict[str, FileMark]
"""By each attachment's place and name. Its address will not do: some sites sign it anew at each visit."""


@dataclass(frozen=True)
class StoredLead:
    url: str
    offer: Offer
    first_seen: datetime
    state: LeadState = LeadState.WAITING
    due_at: datetime | None = None
    had_at: datetime | None = None
    attempts: int = 0
    reason: Message | None = None
    forced: bool = False
    """The operator wants it, whatever the sources' terms and filters say."""
    alias: str = ""
    content_hash: str = ""
    complete: bool = True
    """False while a page, picture or attachment of it is worth another try."""
    etag: str = ""
    last_modified: str = ""
    file_marks: FileMarks = field(default_factory=dict)
    page: bytes | None = None

    @property
    def item(self) -> str:
        return article_item(self.url)

    @property
    def host(self) -> str:
        return host_of(self.url)
