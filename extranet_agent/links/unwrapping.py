"""Finds a wrapped link's target without any request. Each wrapper is percent-decoded exactly once."""

import base64
import re
import string
from typing import Literal
from urllib.parse import unquote

from shared.urls import host_of, is_web_url, within

Opaque = Literal["", "tracker", "google-news"]

MAX_WRAPPERS = 8

GOOGLE = r"google\.(?:com|[a-z]{2}|com?\.[a-z]{2})"
_SAFE_LINKS = tuple(f"safelinks.protection.{end}" for end in ("outlook.com", "office365.us", "partner.outlook.cn"))
_PROOFPOINT = ("urldefense.com", "urldefense.proofpoint.com", "urldefense.us")
_RUN_LENGTHS = string.ascii_uppercase + string.ascii_lowercase + string.digits + "-_"

# Host and path, then the parameters that may hold the target.
_REDIRECTORS = (
    (rf"(?:www\.|news\.)?{GOOGLE}/(?:news/)?url", ("url", "q")),
    (rf"scholar\.{GOOGLE}/scholar_url", ("url",)),
    (r"(?:[\w-]+\.)?bing\.com/news/apiclick\.aspx", ("url",)),
    (r"(?:www\.)?f5bot\.com/url", ("u",)),
    (r"link\.zhihu\.com/", ("target",)),
    (r"lm?\.facebook\.com/l\.php", ("u",)),
    (r"linkprotect\.cudasvc\.com/url", ("a",)),
)
_TRACKERS = re.compile(
    r"(?:[\w-]+\.)*(?:list-manage\.com/track/click|mimecastprotect\.com/s/.+|mimecast\.com/s/.+|sendgrid\.net/.+"
    r"|(?:baidu|sogou|so)\.com/link|substack\.com/redirect/.+|hubspotlinks\.com/.+|rs6\.net/tn\.jsp"
    r"|mandrillapp\.com/track/click.*|mjt\.lu/lnk/.+|createsend\d*\.com/t/.+|mail\.beehiiv\.com/.+)"
)
_GOOGLE_NEWS = re.compile(r"news\.google\.com/(?:rss/articles|articles|read|__i/rss/rd/articles)/([\w-]+)", re.ASCII)


def place_of(url: str) -> str:
    """Host and path, for matching. The host is the one that a request would really go to."""
    path = re.match(r"[^/]*//[^/?#]*([^?#]*)", url)
    return host_of(url) + (path[1] or "/" if path else "/")


def parameter(url: str, name: str) -> str:
    """A query parameter, decoded once. `parse_qs` would also turn the target's own "+" into a space."""
    for pair in url.partition("#")[0].partition("?")[2].split("&"):
        key, _, value = pair.partition("=")
        if key == name:
            return _decode_once(value)
    return ""


def _decode_once(value: str) -> str:
    # Bytes that are not UTF-8 (a GBK query) stay escaped, and so reach the site as they were.
    decoded = unquote(value, errors="surrogateescape")
    return re.sub("[\udc80-\udcff]", lambda byte: f"%{ord(byte[0]) - 0xDC00:02X}", decoded)


def unwrap(url: str) -> str:
    """The innermost http(s) target. A link that is not wrapped, or not readably so, comes back as it is."""
    return layers(url)[-1]


def layers(url: str) -> list[str]:
    """`url`, then each link inside it."""
    found = [url.strip()]
    while len(found) <= MAX_WRAPPERS and is_web_url(inner := _peel(found[-1]).strip()):
        found.append(inner)
    return found


def opacity(url: str) -> Opaque:
    """Whether an unwrapped link still hides its target."""
    place = place_of(url)
    if google_news_id(url):
        return "google-news"
    # SendGrid also answers on the sender's own domain.
    sendgrid = place.endswith(("/ls/click", "/wf/click")) and parameter(url, "upn")
    unreadable = within(host_of(url), *_SAFE_LINKS, *_PROOFPOINT, "awstrack.me")
    return "tracker" if sendgrid or unreadable or _TRACKERS.fullmatch(place) else ""


def google_news_id(url: str) -> str:
    found = _GOOGLE_NEWS.fullmatch(place_of(url))
    return found[1] if found else ""


def _peel(url: str) -> str:
    host, place = host_of(url), place_of(url)
    if within(host, *_SAFE_LINKS):
        return parameter(url, "url")
    if within(host, *_PROOFPOINT):
        return _proofpoint(url, place.removeprefix(host))
    if within(host, "awstrack.me"):
        segments = place.split("/")
        return _decode_once(segments[2]) if len(segments) > 2 and segments[1] == "L0" else ""
    if identifier := google_news_id(url):
        return _old_google_news(identifier)
    for pattern, names in _REDIRECTORS:
        if re.fullmatch(pattern, place):
            return next(filter(is_web_url, (parameter(url, name) for name in names)), "")
    return ""


def _unpadded_base64(text: str) -> bytes:
    try:
        return base64.urlsafe_b64decode(text + "=" * (-len(text) % 4))
    except ValueError:
        return b""


def _proofpoint(url: str, path: str) -> str:
    if path == "/v1/url":
        return parameter(url, "u")
    if path == "/v2/url":
        return _decode_once(parameter(url, "u").replace("-", "%").replace("_", "/"))
    found = re.search(r"/v3/__(.+?)__;([\w=-]*)!", url)
    if not found:
        return ""
    removed = _unpadded_base64(found[2])
    restored = b""
    for piece in re.split(r"(\*\*[\w-]|\*)", found[1], flags=re.ASCII):
        if not piece.startswith("*"):
            restored += piece.encode()
            continue
        # A lone star stands for one character, and a run for a count of bytes.
        length = _RUN_LENGTHS.index(piece[2]) + 2 if piece != "*" else len(removed.decode(errors="ignore")[:1].encode())
        if not 0 < length <= len(removed):
            return ""
        restored, removed = restored + removed[:length], removed[length:]
    return re.sub(r"^(https?):/(?!/)", r"\1://", restored.decode(errors="replace"))


def _old_google_news(identifier: str) -> str:
    """Ids from before 2024 are a protobuf that holds the URL. Newer ones hold a token, which is no web address."""
    data = _unpadded_base64(identifier)
    if not data.startswith(b"\x08\x13\x22") or len(data) < 6:
        return ""
    length, start = (data[3], 4) if data[3] < 0x80 else (data[3] & 0x7F | data[4] << 7, 5)
    return data[start : start + length].decode(errors="replace") if start + length <= len(data) else ""
