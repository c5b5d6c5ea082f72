"""Alert services. Of a known service's mail, only links in the shape of a result are taken."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from extranet_agent.links.unwrapping import GOOGLE, parameter, place_of
from extranet_agent.polling.mail.body_links import Link
from extranet_agent.polling.mail.mime import Letter
from shared.urls import host_of, within


@dataclass(frozen=True)
class Service:
    sender: str
    """A pattern for the From address."""
    signature: str
    """A pattern for a link that only this service's mails hold. Forwarding replaces the sender, but not this."""
    subject: str
    """A pattern whose group is the query."""
    is_result: Callable[[Link], bool]


def _through(place: str) -> Callable[[Link], bool]:
    return lambda link: any(re.fullmatch(place, place_of(wrapper)) for wrapper in link.layers[:-1])


def _talkwalker_result(link: Link) -> bool:
    # Results are direct links. The site's name follows a "date | country |" and leads to its home page.
    own = within(host_of(link.target), "talkwalker.com") or place_of(link.target).lower().endswith("/talkwalker")
    return not own and not link.before.endswith("|") and not is_furniture(link.target)


GOOGLE_ALERTS = Service(
    r"googlealerts-noreply@google\.com",
    rf"(?:www\.)?{GOOGLE}/(?:url\?.*&ct=ga(?:&|$)|alerts/(?:remove|feedback|share|edit|verify)\?)",
    r"Google ?(?:Alerts?|快讯|快訊|アラート) ?[-–:：] ?(.+)",
    _through(rf"(?:www\.)?{GOOGLE}/url"),
)
SCHOLAR = Service(
    r"scholar(?:alerts|citations)-noreply@google\.com",
    rf"scholar\.{GOOGLE}/(?:scholar_url\?.*oi=scholaralrt|scholar_alerts\?)",
    r"(.+) [-–] [^-–]+$",
    _through(rf"scholar\.{GOOGLE}/scholar_url"),
)
TALKWALKER = Service(
    r"alerts@talkwalker\.com",
    r"alerts\.talkwalker\.com/alerts/(?:unsubscribe|manage)",
    r"Alert for (.+)",
    _talkwalker_result,
)
F5BOT = Service(
    r".+@f5bot\.com",
    r"(?:www\.)?f5bot\.com/(?:url\?|disable)",
    r"found something: (.+)",
    _through(r"(?:www\.)?f5bot\.com/url"),
)
_SERVICES = (GOOGLE_ALERTS, SCHOLAR, TALKWALKER, F5BOT)

_FURNITURE = re.compile(
    r"(?:[\w-]+\.)*(?:(?:twitter|x)\.com/(?:intent/.*|share|\w+/?)|facebook\.com/(?:sharer.*|share\.php|dialog/.*|[\w.]+/?)"
    r"|linkedin\.com/(?:share.*|sharing/.*|company/.*|in/.*)|instagram\.com/[\w.]+/?|pinterest\.com/pin/create.*"
    r"|youtube\.com/(?:@|c/|user/|channel/)[^/]+/?|service\.weibo\.com/share/.*|weibo\.com/(?:u/)?\w+/?|t\.me/share.*"
    r"|connect\.qq\.com/widget/.*|reddit\.com/submit|api\.whatsapp\.com/send|wa\.me/.*|mailchi\.mp/.*"
    r"|campaign-archive\d?\.com/.*|apps\.apple\.com/.*|play\.google\.com/store/.*|aka\.ms/.*)",
    re.IGNORECASE,
)
_FORWARDED = re.compile(
    r"^(?:\s*(?:(?:fwd?|re|wg|tr|转发|轉寄|轉發|回复|答复)\s*[:：]|\[[^\]]*\]|【[^】]*】))+", re.IGNORECASE
)
_DIGEST = re.compile(r"(?:daily|weekly) digest|每[日周週天]摘要", re.IGNORECASE)


def is_furniture(url: str) -> bool:
    """A home page, share button, social profile or web copy of the mail."""
    place = place_of(url)
    home_page = place.partition("/")[2] == "" and not re.search(r"[?&](?!utm_)\w+=|#[/!].", url)
    return bool(home_page or _FURNITURE.fullmatch(place)) and not parameter(url, "story_fbid")


def recognise(letter: Letter, links: list[Link]) -> list[Service]:
    """The services whose alerts this mail holds. Several may be pasted into one forwarded mail."""
    addresses = [f"{place_of(url)}?{url.partition('?')[2]}" for link in links for url in link.layers]
    return [
        service
        for service in _SERVICES
        if re.fullmatch(service.sender, letter.sender) or any(re.match(service.signature, url) for url in addresses)
    ]


def subject_query(service: Service, subject: str) -> str:
    found = re.search(service.subject, _FORWARDED.sub("", subject[:500]).strip())
    return found[1].strip() if found and not _DIGEST.fullmatch(found[1].strip()) else ""


def heading_query(service: Service, lines: list[str]) -> str:
    """The query named by a heading among `lines`, in a mail that reports on several."""
    for position, line in reversed(list(enumerate(lines))):
        if service is F5BOT and (found := re.fullmatch(r'Keyword: "?(.+?)"?', line)):
            return found[1]
        if service is GOOGLE_ALERTS and (found := re.fullmatch(r"===[^\[]*\[(.+)\][^\]]*===", line)):
            return found[1].strip()
        # In HTML the query stands over "Daily update ⋅ date", whatever the language.
        if service is GOOGLE_ALERTS and "⋅" in line and position:
            return lines[position - 1]
    return ""
