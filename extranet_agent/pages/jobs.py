"""The work on one lead, going out and coming back. Both are JSON, and neither needs a key or the database."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

from extranet_agent.fetching.access import DIRECT, Access
from extranet_agent.fetching.fetcher import Fetcher
from extranet_agent.model.particulars import Particulars
from extranet_agent.model.session import Session
from extranet_agent.model.source import Source
from extranet_agent.model.stored_lead import FileMarks, Offer
from shared.messages import Message


class _Json(BaseModel):
    model_config = ConfigDict(
        frozen=True, ser_json_bytes="base64", val_json_bytes="base64", validate_by_name=True, serialize_by_alias=True
    )


class Job(_Json):
    format: Literal[2] = 2
    url: str
    offer: Offer
    page: bytes | None = None
    sources: tuple[Source, ...]
    """Those that found it, the first finder first."""
    zone: str = "UTC"
    """For times that name none."""
    access: Access = DIRECT
    session: Session = ()
    screen: bool = True
    """Whether the sources' terms, age limits and filters may drop it."""
    follow_trackers: bool = False
    may_move: bool = True
    """Whether a link that hides its target is only resolved. Not once its snippet has crossed under that address."""
    needs_browser: bool = False
    must_scan: bool = False
    repeated: frozenset[str] = frozenset()
    """Marks of the host's boilerplate lines."""
    etag: str = ""
    last_modified: str = ""
    known_hash: Annotated[str, Field(alias="known_digest")] = ""
    known_files: FileMarks = {}


class FetchedFile(_Json):
    """A picture or attachment. `data` is harmless, unless `withheld` is set too: it is then for the quarantine."""

    url: str
    name: str = ""
    data: bytes | None = None
    withheld: Message | None = None
    archive: str = ""
    note: Message | None = None


class Content(_Json):
    title: str
    body: str
    """As `clean_body` leaves it."""
    content_hash: Annotated[str, Field(alias="digest")]
    """Changes with the words, and not with a view counter."""
    particulars: Particulars
    line_marks: tuple[str, ...] = ()
    pictures: tuple[FetchedFile, ...] = ()
    attachments: tuple[FetchedFile, ...] = ()
    complete: bool = True
    """False when a part of it is missing that may be had later."""
    cut_short: bool = False
    """A later page of it could not be had."""
    body_withheld: Message | None = None
    page: str = ""
    """The whole first page, for the template of a list source."""


class JobOutcome(StrEnum):
    ARTICLE = "article"
    UNCHANGED = "unchanged"
    MOVED = "moved"
    """It stands for `final_url`, which is a lead in its own right."""
    DROPPED = "dropped"
    FAILED = "failed"
    POSTPONED = "postponed"
    """Through no fault of the page's. Nothing crosses, and no try is counted."""


class Result(_Json):
    format: Literal[2] = 2
    outcome: JobOutcome
    content: Content | None = None
    reason: Message | None = None
    refusals: dict[str, Message] = {}
    """Why a source, by its id, does not want the page."""
    lasting: bool = False
    """The failure would only happen again."""
    gone: bool = False
    """The site says that there is no such page."""
    tried: bool = True
    """False when the host was paused, so that nothing was sent."""
    retry_after_seconds: float = 0
    final_url: str = ""
    etag: str = ""
    last_modified: str = ""
    file_marks: FileMarks = {}
    """Of the attachments that answered."""
    browser_helped: bool = False


Deliver = Callable[[Job, Result], None]
"""Called once for each job, from any thread."""


@dataclass(frozen=True)
class Executor:
    fetcher: Fetcher
    """For polling sources, on the executor's own timetable of hosts."""
    submit: Callable[[Job], object]
    jobs_a_host: int
