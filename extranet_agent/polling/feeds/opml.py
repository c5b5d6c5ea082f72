"""Subscription lists, as feed readers exchange them."""

from collections.abc import Iterable
from typing import NamedTuple

from lxml import etree

from extranet_agent.polling.feeds.documents import parse_xml


class Outline(NamedTuple):
    url: str
    title: str
    category: str


def read_outlines(text: str) -> list[Outline]:
    """Every outline with an xmlUrl, at any depth. The folders around it become its category."""
    outlines = []
    for element in parse_xml(text).iter("{*}outline"):
        url = next((value for key, value in element.items() if key.lower() == "xmlurl"), "").strip()
        if url:
            folders = [_title(folder) for folder in element.iterancestors("{*}outline")]
            outlines.append(Outline(url, _title(element), "/".join(filter(None, reversed(folders)))))
    return outlines


def _title(element: etree._Element) -> str:
    return (element.get("text") or element.get("title") or "").strip()


def write_outlines(outlines: Iterable[Outline]) -> bytes:
    root = etree.Element("opml", version="2.0")
    etree.SubElement(etree.SubElement(root, "head"), "title").text = "Gapferry"
    folders = {"": etree.SubElement(root, "body")}
    for url, title, category in outlines:
        if category not in folders:
            folders[category] = etree.SubElement(folders[""], "outline", text=category)
        etree.SubElement(folders[category], "outline", type="rss", text=title, title=title, xmlUrl=url)
    return etree.tostring(root, encoding="utf-8", xml_declaration=True, pretty_print=True)
