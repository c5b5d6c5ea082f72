"""A publishing system of many government sites keeps a list's records in an XML island, for a script to show."""

import re
from copy import deepcopy

from lxml.html import HtmlElement

from extranet_agent.html.parsing import parse_html

_RECORD = re.compile(r"<record>\s*<!\[CDATA\[")
_NEXT_GROUP = re.compile(r"<nextgroup>\s*<!\[CDATA\[(.{0,5000}?)\]\]>", re.DOTALL)
_BARE = re.compile(r"\s*(?:<\?xml[^>]{0,200}>\s*)?<datastore>")
_SCRIPT_END = re.compile(r"<(?=/script)", re.IGNORECASE)


def parse_list_page(text: str) -> HtmlElement:
    """The later groups of records come as an island with no page round it."""
    if _BARE.match(text):
        text = f"<body><script>{_SCRIPT_END.sub('&lt;', text)}</script>"
    return parse_html(text)


def unpacked(root: HtmlElement) -> HtmlElement:
    """The page with its islands' records in their place. `root` is not changed."""
    if not any(_RECORD.search(script.text or "") for script in root.iter("script")):
        return root
    root = deepcopy(root)
    for script in list(root.iter("script")):
        if rows := [packed.partition("]]>")[0] for packed in _RECORD.split(script.text or "")[1:]]:
            # Two holders of our own give the list one shape, with or without a page round it.
            script.clear(keep_tail=True)
            script.tag = "div"
            script.set("class", "datastore")
            holder = script.makeelement("div", {"class": "recordset"})
            holder.extend(parse_html("<body>" + "".join(rows)).findall("body/*"))
            script.append(holder)
    return root


def next_group(root: HtmlElement) -> str:
    """The address, as written, of the records that follow those of the page's largest island; or ""."""
    island = max((script.text or "" for script in root.iter("script")), key=_count_records, default="")
    found = _NEXT_GROUP.search(island) if _count_records(island) else None
    link = parse_html(found[1]).find(".//a") if found else None
    return "" if link is None else link.get("href", "")


def _count_records(text: str) -> int:
    return len(_RECORD.findall(text))
