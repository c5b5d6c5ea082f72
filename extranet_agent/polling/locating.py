"""Makes sense of a location as it was typed or pasted, without any request."""

import os
import re
from datetime import UTC
from pathlib import Path
from urllib.request import url2pathname

from extranet_agent.links.unwrapping import unwrap
from extranet_agent.model.clean_leads import one_line
from extranet_agent.model.errors import SourceError
from extranet_agent.model.mailbox import is_mailbox, parse_mailbox
from extranet_agent.model.source import Kind
from extranet_agent.polling.feeds.documents import MAX_DOCUMENT_BYTES, root_name, saved_document
from extranet_agent.polling.feeds.listing import read_listing
from extranet_agent.polling.mail.files import holds_mail
from shared.files import read_limited
from shared.messages import Message
from shared.urls import absolute, is_web_url

WEB_KINDS = ("auto", "feed", "sitemap", "page", "list")

OPML_IS_NO_SOURCE = Message(
    "This is a list of sources, not one source. Give it as a file to `gapferry agent source import`.",
    "这是信息源列表，不是单个信息源。请将其作为文件交给 `gapferry agent source import`。",
)

_BARE_SITE = re.compile(r"(?:[\w-]+\.)+(?P<end>[^\W\d]{2,})(?::\d+)?(?:[/?]\S*)?")
_FILE_ENDINGS = {
    "eml",
    "mbox",
    "msg",
    "xml",
    "rss",
    "atom",
    "json",
    "opml",
    "csv",
    "txt",
    "gz",
    "html",
    "htm",
    "xlsx",
    "boded",
}


def locate(location: str, kind: Kind, folder: Path | None) -> tuple[Kind, str]:
    """The kind, as far as it can be told here, and the location to store. Raises SourceError.

    A relative path counts from `folder`. With no folder, only the web and keywords are allowed.
    """
    if kind == "keyword":
        return kind, one_line(location)
    # Windows' "Copy as path" adds quotes.
    text = location.strip().strip("\"'<>“”\u200b\u202a")
    if folder and is_mailbox(text):
        parse_mailbox(text)
        return _agreed(kind, "imap"), text
    if folder and not is_web_url(text) and os.path.exists(path := _path(text, folder)):
        found = _kind_of_path(path)
        return ("sitemap" if (kind, found) == ("sitemap", "feed") else _agreed(kind, found)), str(path)
    if kind in WEB_KINDS and (url := web_address(text)):
        return kind, url
    if folder and is_web_url(text):
        _agreed(kind, "auto")
    raise SourceError(
        Message(
            "That is not a web address, an imaps:// mailbox, or a file or folder that exists. "
            "Check it, or add --kind keyword to search for these words.",
            "这不是网址、imaps:// 邮箱地址，也不是已存在的文件或文件夹。"
            "请检查；如要搜索这些词，请加上 --kind keyword。",
        )
    )


def _path(text: str, folder: Path) -> Path:
    name = url2pathname(text.removeprefix("file://")) if text.startswith("file://") else text
    return Path(os.path.abspath(folder / os.path.expanduser(name)))


def web_address(text: str) -> str | None:
    text = re.sub(r"^feed:(?://(?=https?:)|(?=https?:))", "", text).replace("：//", "://")
    bare = _BARE_SITE.fullmatch(text)
    if bare and bare["end"].lower() not in _FILE_ENDINGS:
        text = "https://" + text
    text = re.sub(r"^feed://", "http://", text)
    return absolute(unwrap(text)) if is_web_url(text) else None


def _agreed(wanted: Kind, found: Kind) -> Kind:
    if wanted not in ("auto", found):
        raise SourceError(
            Message(
                f"This location cannot be a source of the kind {wanted}. Leave the kind out, and it is detected.",
                f"该地址不能作为 {wanted} 类型的信息源。请不要指定类型，程序会自动识别。",
            )
        )
    return found


def _kind_of_path(path: Path) -> Kind:
    if holds_mail(path):
        return "mail"
    if path.suffix.lower() == ".csv":
        raise SourceError(OPML_IS_NO_SOURCE)
    text = saved_document(read_limited(path, MAX_DOCUMENT_BYTES))
    if root_name(text) == "boded":
        return "script"
    listing = read_listing(text, UTC)
    if listing.form == "opml":
        raise SourceError(OPML_IS_NO_SOURCE)
    return "feed" if listing.form == "feed" else "sitemap"
