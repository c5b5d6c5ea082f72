"""Turns a disarmed body into the article page's HTML: its pictures point at the portal, and so do its links."""

import re
from collections.abc import Iterable
from html import unescape

from django.urls import reverse
from django.utils.html import format_html
from django.utils.http import urlencode
from django.utils.safestring import SafeString

from intranet_sync.library.models import Picture
from intranet_sync.web.forms import whole_number
from shared.messages import Message
from shared.web.responses import said

# The allow-list writes every attribute in double quotes, and every other "<" as a reference.
_TAG = re.compile(r'<(/?\w+)((?:[^<>"]|"[^"]*")*+)>')
_ATTRIBUTE = re.compile(r'([\w-]+)="([^"]*)"')
_NOT_CARRIED = re.compile(r"<mark>(?=(?:<[^<>]*>)*\[未收录：)")


def body_html(disarmed: str, pictures: Iterable[Picture]) -> SafeString:
    """Pictures that the body does not place are added at its end."""
    by_number: dict[int | None, Picture] = {picture.number: picture for picture in pictures}
    unplaced, link_page = dict(by_number), reverse("link")

    def rewritten(tag: re.Match[str]) -> str:
        name, attributes = tag[1], {key: unescape(value) for key, value in _ATTRIBUTE.findall(tag[2])}
        if name == "img":
            number = whole_number(attributes.get("data-picture", ""))
            unplaced.pop(number, None)
            return _picture(by_number[number], attributes.get("alt", "")) if number in by_number else ""
        if name == "a" and (url := attributes.get("data-url")):
            return format_html('<a href="{}?{}" title="{}">', link_page, urlencode({"url": url}), url)
        return {"table": '<div class="scroll" tabindex="0"><table>', "/table": "</table></div>"}.get(name, tag[0])

    placed = _TAG.sub(rewritten, _NOT_CARRIED.sub('<mark class="not-carried">', disarmed))
    return SafeString(placed + "".join(_picture(picture, "") for picture in unplaced.values()))


def _picture(picture: Picture, description: str) -> str:
    if not picture.blob:
        notice = Message("A picture was withheld.", "此处有一张图片未获放行。")
        reason = picture.withheld_reason
        return format_html('<span class="withheld">{}</span>', said(notice + reason if reason else notice))
    return format_html(
        '<img src="{}" alt="{}" width="{}" height="{}">',
        reverse("picture", args=[picture.id]),
        description,
        picture.width,
        picture.height,
    )
