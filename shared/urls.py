"""One spelling for each web address, so that a page is known again however it was linked."""

import re
from functools import lru_cache
from urllib.parse import unquote_plus

from ada_url import URL

MAX_URL_CHARACTERS = 8192

# Only names that never choose the content. `from`, `source` and `ref` do on some sites, so they stay.
_TRACKING = re.compile(
    r"(?:utm|pk|mtm|hsa|_hs|oly|vero)_\w+|_hs(?:enc|mi)|__hs(?:tc|sc|fp)|mc_[ce]id|mkt_tok|_ga|_gl|ck_subscriber_id"
    r"|(?:fb|g|d|ms|y|tw|tt)clid|msclkid|[gw]braid|gclsrc|gad_source|srsltid|igshid|_openstat|wt[._]mc(?:_id)?"
    r"|spm|spm_id_from|scm|isappinstalled|share_(?:source|medium|token|plat|from)|hm(?:sr|pl|cu|kw|ci)|bd_vid"
    r"|guccounter|guce_referrer(?:_sig)?|at_(?:medium|campaign)|ns_(?:campaign|mchannel|source|linkname|fee)",
    re.IGNORECASE,
)
# A visit's number. The vaguer the name, the more it takes: a conference has sessions too, and `sid` may name a story.
_SESSION_IN_PATH = re.compile(r";(?:\w*sess(?:ion)?_?id|sid)=[^/;]*|/\((?:[A-Z]\([\w-]+\))+\)(?=/)", re.IGNORECASE)
_SESSION = re.compile(
    r"(?:j_?sessionid|phpsessid|aspsessionid\w*|asp\.net_sessionid|cfid|cftoken|oscsid|zenid)=.*", re.IGNORECASE
)
_LIKELY_SESSION = re.compile(r"_?sess(?:ion)?_?(?:id)?=[\w.!-]{20,}", re.IGNORECASE)
_POSSIBLE_SESSION = re.compile(r"sid=(?:[0-9a-f]{32}|[0-9a-z]{26})", re.IGNORECASE)
_PAGE_NUMBER = re.compile(r"(?:[tp]|[at]?id|(?:article|news|info|doc)_?id)=\d+", re.IGNORECASE)
_ESCAPE = re.compile(r"%[0-9A-Fa-f]{2}")
_UNRESERVED = re.compile(r"[A-Za-z0-9_~-]")


def _parse(url: str, base: str | None = None) -> URL | None:
    if len(url) > MAX_URL_CHARACTERS:
        return None
    try:
        parsed = URL(url.strip(), base)
    except ValueError:
        return None
    return parsed if parsed.protocol in ("http:", "https:") else None


def is_web_url(url: str) -> bool:
    """Whether this is a whole http or https address of a sane length."""
    return url.lstrip()[:8].lower().startswith(("http://", "https://")) and _parse(url) is not None


def absolute(link: str, base: str = "") -> str | None:
    """The http(s) address that a browser would make of `link` on the page `base`, if any."""
    parsed = _parse(link, base if is_web_url(base) else None)
    return parsed.href if parsed else None


@lru_cache(maxsize=256)  # Each rule about a link asks for its host again.
def host_of(url: str) -> str:
    """The host that a browser would contact, in lower case, or "" if this is no web address."""
    parsed = _parse(url)
    return parsed.hostname.rstrip(".") if parsed else ""


def within(host: str, *domains: str) -> bool:
    """Whether `host` is one of `domains` or lies under one."""
    return any(host == domain or host.endswith("." + domain) for domain in domains)


def canonical(url: str) -> str:
    """`url` without tracking parameters, session ids, credentials or an anchor. Other text is left alone.

    The result is also what gets fetched, so the scheme, `www.`, a final slash and the order of parameters all stay.
    """
    parsed = _parse(url)
    if parsed is None:
        return url.strip()
    pairs = [pair for pair in _without_session(parsed.search[1:].split("&")) if pair]
    query = "&".join(pair for pair in pairs if not _TRACKING.fullmatch(unquote_plus(pair.partition("=")[0])))
    # In a script-built site, "#/news/7" and "#!/news/7" choose the page.
    route = parsed.hash if parsed.hash.startswith(("#/", "#!")) and len(parsed.hash) > 2 else ""
    tail = _ESCAPE.sub(_plainest, _SESSION_IN_PATH.sub("", parsed.pathname) + ("?" + query if query else ""))
    return f"{parsed.protocol}//{parsed.host}{tail}{route}"


def _without_session(pairs: list[str]) -> list[str]:
    pairs = [_SESSION_IN_PATH.sub("", pair) if ";" in pair else pair for pair in pairs if not _SESSION.fullmatch(pair)]
    if any(map(_PAGE_NUMBER.fullmatch, pairs)):
        pairs = [pair for pair in pairs if not _POSSIBLE_SESSION.fullmatch(pair)]
    return [pair for pair in pairs if not _LIKELY_SESSION.fullmatch(pair)] or pairs


def _plainest(escape: re.Match[str]) -> str:
    character = chr(int(escape[0][1:], 16))
    return character if _UNRESERVED.fullmatch(character) else escape[0].upper()
