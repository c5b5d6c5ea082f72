"""Pictures for the editor's copy of a page, which may load nothing itself. A run of a script never needs them."""

import base64
import re

from extranet_agent.fetching.errors import FetchError
from extranet_agent.fetching.fetcher import Fetcher
from extranet_agent.fetching.policy import parse_target
from extranet_agent.html.parsing import absolute
from extranet_agent.scripts.snapshot import Document
from shared.urls import is_web_url

_MAX_PICTURES = 60
_MAX_BYTES = 2_000_000
# An SVG's scripts do not run in an <img>.
_PICTURE_TYPE = re.compile(r"image/[\w.+-]+")


def pictures_in(document: Document) -> dict[int, str]:
    """Each one's address, by its element's index."""
    found = {}
    for picture in document.select(f"(//img | //input[@type='image'])[position() <= {_MAX_PICTURES}]"):
        if picture.node and (written := picture.node.element.get("src", "").strip()):
            if written.startswith("data:image/"):
                found[picture.node.index] = written
            elif is_web_url(url := absolute(document.base, written)):
                found[picture.node.index] = url
    return found


def fetch_picture(fetcher: Fetcher, url: str, page: str) -> str:
    """As a data: address, or "". It is asked for without cookies, so it cannot disturb the script's session."""
    headers = {"referer": f"{parse_target(page).origin}/"}
    try:
        response = fetcher.get(url, headers=headers, limit_bytes=_MAX_BYTES, robots=False)
    except FetchError:
        return ""
    kind = _PICTURE_TYPE.match(response.headers.get("content-type", "").lower())
    return f"data:{kind[0]};base64,{base64.b64encode(response.body).decode()}" if kind else ""
