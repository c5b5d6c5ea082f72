"""A source, and everything that the operator can set on it."""

import re
import unicodedata
from collections.abc import Mapping
from datetime import date, datetime, timedelta, timezone, tzinfo
from secrets import token_hex
from typing import Annotated, Any, Literal, Self
from zoneinfo import ZoneInfo

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError
from w3lib.encoding import resolve_encoding

from extranet_agent.model.errors import SourceError
from extranet_agent.secrets import REFERENCE
from extranet_agent.settings.sources import Sources
from shared.home import Home
from shared.invalid import cause_of
from shared.messages import Message

Kind = Literal["auto", "feed", "sitemap", "page", "list", "keyword", "mail", "imap", "script"]
"""`auto` is an address that has not answered yet. `mail` is a file or folder, and `imap` a server."""
ContentType = Literal["text", "pictures", "attachments"]

_LINE = r"^[^\x00-\x1f\ufffe\uffff]*$"
_Line = Annotated[str, Field(max_length=200, pattern=_LINE)]
_LongLine = Annotated[str, Field(max_length=16_384, pattern=_LINE)]
_Lines = Annotated[tuple[Annotated[_Line, Field(min_length=1)], ...], Field(max_length=500)]
_HeaderName = Annotated[str, Field(pattern=r"^[A-Za-z0-9_-]{1,100}$")]


def parse_zone(name: str) -> tzinfo:
    """A name such as Asia/Shanghai, or an offset such as +08:00. Raises SourceError."""
    offset = re.fullmatch(r"(?:UTC|GMT)?([+-])(0?\d|1[0-4])(?::?([0-5]\d))?", name.upper())
    if offset:
        return timezone(int(offset[1] + "1") * timedelta(hours=int(offset[2]), minutes=int(offset[3] or 0)))
    try:
        return ZoneInfo("Asia/Shanghai" if name in ("北京时间", "Asia/Beijing") else name)
    except (KeyError, ValueError, OSError) as error:
        raise SourceError(
            Message(
                f'"{name}" is not a time zone. Give a name such as Asia/Shanghai, or an offset such as +08:00.',
                f"“{name}”不是有效的时区。请填写时区名（如 Asia/Shanghai）或时差（如 +08:00）。",
            )
        ) from error


def _checked_zone(name: str) -> str:
    if name:
        parse_zone(name)
    return name


def _checked_charset(name: str) -> str:
    if name and not resolve_encoding(name):
        raise SourceError(
            Message(
                f'"{name}" is not a charset. Give one such as gbk, big5 or utf-8.',
                f"“{name}”不是有效的字符编码。请填写 gbk、big5、utf-8 等。",
            )
        )
    return name


class Source(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", hide_input_in_errors=True)

    id: str = Field(default_factory=lambda: token_hex(4))
    kind: Kind = "auto"
    location: Annotated[_LongLine, Field(min_length=1, repr=False)]
    """An address, an absolute path, or a keyword's query. It may hold a token, so it never crosses."""
    name: _Line = ""
    """Crosses in bundles. `sources.registry` keeps tokens out of it."""
    category: _Line = ""
    paused: bool = False
    limited: bool = False
    """Closed on the portal from its first article."""

    schedule: _Line = ""
    """An interval or a cron line. Empty: the default."""
    zone: Annotated[_Line, AfterValidator(_checked_zone)] = ""
    ends: date | None = None
    """The last day on which it is polled."""

    all_terms: _Lines = ()
    any_terms: _Lines = ()
    none_terms: _Lines = ()
    types: Annotated[tuple[ContentType, ...], Field(min_length=1)] = ("text", "pictures", "attachments")
    max_age_days: Annotated[int, Field(ge=1, le=36_500)] | None = None
    senders: _Lines = ()
    providers: _Lines = ()
    """For a keyword: which of the chosen providers to ask. Empty: all of them."""

    proxy: _LongLine = Field("", repr=False)
    headers: Annotated[dict[_HeaderName, _LongLine], Field(max_length=50)] = Field({}, repr=False)
    cookies: _LongLine = Field("", repr=False)
    site: _LongLine = ""
    """Where the headers and cookies go. Empty: the source's own site."""
    secret: _Line = Field("", repr=False)
    """The name of the mailbox's password, or of its refresh token when there is an `oauth_url`."""
    oauth_url: _LongLine = ""
    oauth_client: _Line = ""
    oauth_secret: _Line = Field("", repr=False)
    """The name of the client secret."""
    oauth_scope: _LongLine = ""

    charset: Annotated[_Line, AfterValidator(_checked_charset)] = ""
    """Stands in for the header of a site that labels its text wrongly."""
    filter_file: _LongLine = ""
    list_depth: Annotated[int, Field(ge=1, le=1000)] | None = None
    """How many pages of a list to walk. None: the default."""
    request: _Line = ""
    """The portal's request that this source serves. Such a source is confined to the web."""

    @classmethod
    def make(cls, values: Mapping[str, Any]) -> Self:
        """Raises SourceError that names the wrong option."""
        try:
            return cls.model_validate(values)
        except ValidationError as error:
            first = error.errors()[0]
            option = str(first["loc"][0]).replace("_", " ")
            cause = cause_of(first)
            raise SourceError(
                Message(
                    f"The source's {option} is wrong ({cause.en}). Correct it and try again.",
                    f"信息源的 {option} 有误（{cause.zh}）。请改正后重试。",
                )
            ) from None

    def changed(self, **values: Any) -> Self:
        return self.make(self.model_dump() | values)

    def wants(self, content: ContentType) -> bool:
        return content in self.types

    def has_ended(self, now: datetime) -> bool:
        return bool(self.ends and now.astimezone(parse_zone(self.zone) if self.zone else None).date() > self.ends)

    def is_active(self, now: datetime) -> bool:
        return not self.paused and not self.has_ended(now)

    def secret_names(self) -> set[str]:
        referred = REFERENCE.findall(" ".join((self.proxy, self.cookies, *self.headers.values())))
        return {name.lower() for name in (self.secret, self.oauth_secret, *referred) if name}


def zone_of(source: Source, home: Home) -> tzinfo:
    """The source's time zone, else the one in the settings, else this machine's."""
    name = source.zone or unicodedata.normalize("NFKC", home.settings(Sources).zone)
    return parse_zone(name) if name else local_zone()


def local_zone() -> tzinfo:
    from tzlocal import get_localzone

    try:
        return get_localzone()
    except (LookupError, ValueError, OSError):
        return timezone(datetime.now().astimezone().utcoffset() or timedelta())
