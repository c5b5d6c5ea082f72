"""What a request came to."""

from dataclasses import dataclass
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime

import httpx

from extranet_agent.fetching.errors import Challenged, StatusError
from extranet_agent.fetching.policy import parse_target
from shared.disarm import filetypes

LONGEST_PAUSE_SECONDS = 86_400.0
_CHALLENGE_STATUSES = (202, 403, 412, 503, 521)


@dataclass(frozen=True)
class Response:
    url: str
    """The last address, after redirects and refreshes."""
    status: int
    headers: httpx.Headers
    body: bytes
    """Decompressed, not decoded."""
    moved_to: str = ""
    """Where the first address has moved for good, by 301 and 308 alone."""

    @property
    def content_type(self) -> str:
        return str(self.headers.get("content-type", ""))

    @property
    def etag(self) -> str:
        return str(self.headers.get("etag", ""))

    @property
    def last_modified(self) -> str:
        return str(self.headers.get("last-modified", ""))

    @property
    def not_modified(self) -> bool:
        return self.status == 304

    @property
    def retry_after_seconds(self) -> float:
        """The pause that the site asks for, in seconds or as a date, up to a day. 0 for none."""
        value = self.headers.get("retry-after", "").strip()
        try:
            if value.isdecimal():
                seconds = float(value)
            else:
                moment = parsedate_to_datetime(value)
                seconds = (moment.replace(tzinfo=moment.tzinfo or UTC) - datetime.now(UTC)).total_seconds()
        except (ValueError, OverflowError):
            return 0.0
        return min(max(seconds, 0.0), LONGEST_PAUSE_SECONDS)

    @property
    def is_page(self) -> bool:
        """By the bytes first, since servers call PDFs text/html and pages application/octet-stream."""
        real_type = filetypes.sniff(self.body)
        start = self.body[:1024].removeprefix(b"\xef\xbb\xbf").lstrip().lower()
        if start.startswith((b"<!doctype html", b"<html")):
            return True
        if self.body and real_type not in (filetypes.TEXT, filetypes.UNKNOWN):
            return False
        return start.startswith(b"<") or "html" in (self.content_type.lower() or "html")

    @property
    def has_script(self) -> bool:
        return b"<script" in self.body.lower()

    @property
    def is_challenge(self) -> bool:
        """What sites answer when they set a cookie by script before showing anything."""
        return self.status in _CHALLENGE_STATUSES and not self.retry_after_seconds and self.has_script

    def raise_for_status(self) -> None:
        if self.status >= 300 and not self.not_modified:
            error = Challenged if self.is_challenge else StatusError
            raise error(parse_target(self.url).host, self.status, self.retry_after_seconds)
