"""What a request came to."""

from dataclasses import dataclass
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime

import httpx

from extranet_agent.fetching.errors import StatusError
from extranet_agent.fetching.policy import parse_target

LONGEST_PAUSE_SECONDS = 86_400.0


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

    def raise_for_status(self) -> None:
        if self.status >= 300 and not self.not_modified:
            raise StatusError(parse_target(self.url).host, self.status, self.retry_after_seconds)
