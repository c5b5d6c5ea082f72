"""The files that an article offers: in its body, or under an 附件 label just outside it."""

import re
from urllib.parse import unquote

from lxml.html import HtmlElement

from extranet_agent.extraction.article.embedded import FILE_ADDRESS, FILE_ENDING, OFFERED
from extranet_agent.extraction.article.layout import Box, Layout, Line
from extranet_agent.extraction.article.roles import COMMENTS, FOOTER, FURNITURE
from extranet_agent.html.parsing import MAX_URL_CHARACTERS, absolute

MAX_ATTACHMENTS = 100

_FILE_NAME = re.compile(rf"{FILE_ENDING}(?=$|[\s(（)）】\]》])", re.IGNORECASE)
_DOWNLOAD_ADDRESS = re.compile(r"down(?:load|file)|attach|getfile|file_?id|annex|fujian", re.IGNORECASE)
_PICTURE = re.compile(r"\.(?:jpe?g|png|tiff?|bmp|webp)(?=$|[?#\s(（)）】\]》])", re.IGNORECASE)
_HOST = re.compile(r"^(?:\w+:)?//[^/]*")
_LABEL = re.compile(
    r"^\W*(?:相关|相關|下载)?(?:附件|附表|附录|文件下载|资料下载|attachments?\b|annex|downloads?\b)", re.IGNORECASE
)
_OWN_LABEL = re.compile(r"\W*(?:附件|attachment) ?\d*\s*[:：.、]", re.IGNORECASE)
_BARE_NAME = re.compile(
    r"(?:\W|[点點][击擊]|立即|此处|这里|下[载載]|查看|预览|附件\d*(?=\W*[:：])|附件|download|attachment|here|click)*+",
    re.IGNORECASE,
)
_PAGE_ENDINGS = (".html", ".htm", ".shtml", "/")
_NEAR_LINES = 6
_LABELLED_LINES = 40


def offers_file(line: Line) -> bool:
    if line.linked and len(line.runs) == 1 and (link := line.runs[0].link) is not None:
        return _is_file(link, line.text, labelled=False)
    return bool(line.linked) and any(_is_file(link, text, labelled=False) for link, text in _links(line).items())


def find_attachments(layout: Layout, body: Box, headline: Line | None, base: str) -> tuple[tuple[str, str], ...]:
    """(address, name) pairs, in the page's order. One more than MAX_ATTACHMENTS says that there are too many."""
    found: dict[str, str] = {}
    start = headline.number if headline and 0 < body.start - headline.number < _LABELLED_LINES else body.start
    label, reach = -_LABELLED_LINES, body.end + _NEAR_LINES
    for line in layout.lines[start:]:
        if line.number > max(reach, body.end + _LABELLED_LINES) or len(found) > MAX_ATTACHMENTS:
            break
        if _LABEL.match(line.text):
            label = line.number
        labelled = line.number - label <= 2
        links = _links(line)
        if not links or not (labelled or line.number <= reach):
            continue
        unwanted = COMMENTS | FOOTER | (0 if labelled or body.holds(line) else FURNITURE)
        if any(box.role & unwanted and not box.start <= body.start < box.end for box in line.box.lineage()):
            continue
        for link, text in links.items():
            is_file = _is_file(link, text, labelled=labelled) or (lists_attachment(line) and _may_be_file(link))
            if is_file and (address := absolute(base, link.get("href", ""))):
                found.setdefault(address, _name(link, text, line, address))
                reach = max(reach, line.number + _NEAR_LINES)
                label = line.number if labelled else label
    return tuple(found.items())[: MAX_ATTACHMENTS + 1]


def names_file(text: str) -> bool:
    return _FILE_NAME.search(text) is not None


def lists_attachment(line: Line) -> bool:
    return _OWN_LABEL.match(line.text) is not None


def _may_be_file(link: HtmlElement) -> bool:
    address = link.get("href", "#").strip().lower()
    return not address.startswith("#") and not address.partition("?")[0].endswith(_PAGE_ENDINGS)


def _links(line: Line) -> dict[HtmlElement, str]:
    links: dict[HtmlElement, str] = {}
    for run in line.runs:
        if run.link is not None:
            links[run.link] = links.get(run.link, "") + run.text
    return links


def _is_file(link: HtmlElement, text: str, *, labelled: bool) -> bool:
    address = link.get("href", "").strip()
    if (address.endswith(_PAGE_ENDINGS) and "?" not in address) or len(address) > MAX_URL_CHARACTERS:
        return False
    if FILE_ADDRESS.search(address) or link.get("type") in (OFFERED, "application/pdf"):
        return True
    if address.lower().endswith(_PAGE_ENDINGS) or address.startswith("#"):
        return False
    saved_as = link.get("download")
    names = f"{text} {link.get('title', '')} {saved_as or ''}"
    if "." in names and _FILE_NAME.search(names):
        return True
    offered = labelled or saved_as is not None or _LABEL.match(text) is not None
    # A scan is offered by its name or under a label. A link round a thumbnail only enlarges it.
    if ("." in text and _PICTURE.search(text)) or (offered and text.strip() and _PICTURE.search(address)):
        return True
    return offered and _DOWNLOAD_ADDRESS.search(_HOST.sub("", address)) is not None


def _name(link: HtmlElement, text: str, line: Line, address: str) -> str:
    beside = line.text.replace(text.strip(), "") if line.size < 300 else ""
    choices = (text, link.get("title", ""), link.get("download", ""), beside)
    name = next((choice for choice in choices if not _BARE_NAME.fullmatch(choice)), _last_segment(address))
    name = " ".join(name.split())[:200]
    if ending := _FILE_NAME.search(name):
        return name[: ending.end()].lstrip("【[《")
    ending = _FILE_NAME.search(_last_segment(address))
    return name + (ending[0] if ending else "")


def _last_segment(address: str) -> str:
    return unquote(re.split("[?#]", address)[0].rpartition("/")[2])[:200]
