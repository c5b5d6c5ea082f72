"""What kind of page a page declares itself to be: meta tags, microdata and JSON-LD."""

import json
from collections import Counter
from collections.abc import Iterator

from lxml import etree
from lxml.html import HtmlElement

_MAX_JSON_CHARACTERS = 1_000_000
_MAX_SCRIPTS = 100
_MAX_DEPTH = 6
# Only these hold what the page is about. Under other keys lie its publisher, reviews or related products.
_SUBJECT_KEYS = ("@graph", "mainEntity", "itemListElement", "item")
_ITEM_TYPES = etree.XPath("descendant-or-self::*/@itemtype", smart_strings=False)


class Metadata:
    def __init__(self, root: HtmlElement, linked_data: list[str]) -> None:
        self.tags: dict[str, str] = {}
        """Each meta tag's content, by its name in lower case."""
        for meta in root.iter("meta"):
            name = meta.get("property") or meta.get("name") or meta.get("itemprop")
            if name and (content := meta.get("content", "").strip()):
                self.tags.setdefault(name.strip().lower(), content)
        stated = Counter(kind for source in linked_data[:_MAX_SCRIPTS] for kind in _types(_loaded(source), 0))
        marked = Counter(address.strip().rstrip("/").rpartition("/")[2].lower() for address in _ITEM_TYPES(root))
        self.schema_types = stated | marked
        """How many things of each schema.org type it describes, in lower case."""
        self.open_graph_type = self.tags.get("og:type", "").lower()


def _loaded(source: str) -> object:
    try:
        return json.loads(source[:_MAX_JSON_CHARACTERS].strip().rstrip(";"), strict=False)
    except (ValueError, RecursionError):
        return None


def _types(value: object, depth: int) -> Iterator[str]:
    if depth > _MAX_DEPTH:
        return
    for item in value if isinstance(value, list) else [value]:
        if isinstance(item, dict):
            stated = item.get("@type")
            for kind in stated if isinstance(stated, list) else [stated]:
                if isinstance(kind, str) and kind.isascii():
                    yield kind.rpartition("/")[2].lower()
            for key in _SUBJECT_KEYS:
                if key in item:
                    yield from _types(item[key], depth + 1)
