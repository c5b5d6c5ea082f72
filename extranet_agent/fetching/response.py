"""What a request came to."""

import re
from dataclasses import dataclass
from datetime import UTC, datetime
from email.message import Message as MailHeaders
from email.policy import default as mail_policy
from email.utils import collapse_rfc2231_value, parsedate_to_datetime
from functools import cached_property
from urllib.parse import unquote_to_bytes, urlsplit

import httpx

from extranet_agent.fetching.errors import Challenged, StatusError, WrongCharset
from extranet_agent.fetching.policy import parse_target
from shared.disarm import filetypes
from shared.text.decoding import decode_saved, decode_served
from shared.text.garbling import is_mislabelled

LONGEST_PAUSE_SECONDS = 86_400.0
_CHALLENGE_STATUSES = (202, 403, 412, 503, 521)
_UNSEEN = re.compile(rb"<(script|style)\b.*?(?:</\1|\Z)|<!--.*?(?:-->|\Z)", re.DOTALL | re.IGNORECASE)


@dataclass(frozen=True)
class Response:
    url: str
    """The last address, after redirects and refreshes."""
    status: int
    headers: httpx.Headers
    body: bytes
    """Decompressed, not decoded."""
    charset: str = ""
    """What the source says that the site writes in, whatever its header says."""
    moved_to: str = ""
    """Where the first address has moved for good, by 301 and 308 alone."""
    rendered_from: str = ""
    """The encoding of the page that a browser made this body from."""

    @property
    def content_type(self) -> str:
        return str(self.headers.get("content-type", ""))

    @property
    def text(self) -> str:
        """Raises WrongCharset where a browser would show it garbled."""
        return self._decoded[1]

    @property
    def encoding(self) -> str:
        """That in which the page was written, and in which it writes its links' queries. Raises WrongCharset."""
        return self.rendered_from or self._decoded[0]

    @cached_property
    def _decoded(self) -> tuple[str, str]:
        # A source's charset is meant for some of what it leads to: its feed may be right and its pages wrong.
        for label in [f"text/html; charset={self.charset}"] * bool(self.charset) + [self.content_type]:
            encoding, text = decode_served(self.body, label, self.url)
            if not (is_mislabelled(self.body, encoding) and is_mislabelled(_UNSEEN.sub(b"", self.body), encoding)):
                return encoding, text
        raise WrongCharset(encoding)

    @property
    def file_name(self) -> str:
        raw = next((value for name, value in self.headers.raw if name.lower() == b"content-disposition"), b"")
        return download_name(raw, self.url) or "attachment"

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


def download_name(disposition: bytes, url: str) -> str:
    """As the server offers it, else the end of the address. Chinese servers send either in UTF-8 or GBK, unlabelled."""
    headers = MailHeaders()
    headers["Content-Disposition"] = decode_saved(disposition).replace("\n", " ")
    names = [value for key, value in headers.get_params([], "Content-Disposition") if key == "filename" and value]
    # RFC 6266, 4.3: `filename*`, which comes with its charset as a tuple, beats `filename`.
    best = max(names, key=lambda value: isinstance(value, tuple), default="")
    if isinstance(best, tuple) and not best[0]:  # It has lost its charset.
        best = decode_saved(best[2].encode("latin-1", "replace"))
    name = re.sub(r"(?i)^utf-8''", "", collapse_rfc2231_value(best))
    if name.startswith("=?"):
        name = str(mail_policy.header_factory("subject", name))
    name = name or urlsplit(url).path.rpartition("/")[2]
    return decode_saved(unquote_to_bytes(name.encode(errors="replace")))
