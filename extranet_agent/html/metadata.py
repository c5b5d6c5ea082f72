"""What a page declares about itself for machines: meta tags, microdata and JSON-LD."""

import html
import json
import re
from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from typing import Any

from lxml import etree
from lxml.html import HtmlElement

_MAX_JSON_CHARACTERS = 1_000_000
_MAX_OBJECTS = 200
_MAX_SCRIPTS = 100
_MAX_DEPTH = 6
# Only these hold what the page is about. Under other keys lie its publisher, reviews or related products.
_SUBJECT_KEYS = ("@graph", "mainEntity", "itemListElement", "item")
_ITEM_TYPES = etree.XPath("descendant-or-self::*/@itemtype", smart_strings=False)
_MAX_NAMES = 10
_ARTICLE_TYPE = re.compile("Article|Posting|Report|Review|Recipe|HowTo")
_LINKED_FIELDS = ("headline", "datePublished", "dateCreated", "dateModified", "author", "publisher", "articleBody")


def linked_data(root: HtmlElement) -> list[str]:
    """The source of the page's JSON-LD."""
    return [script.text for script in root.iter("script") if "ld+json" in script.get("type", "") and script.text]


class Metadata:
    """Values by lower-case name. Those from JSON-LD carry the prefix "ld:"."""

    def __init__(self, root: HtmlElement, linked: list[str] | None = None) -> None:
        """`linked` is the `linked_data` of a tree that has lost its scripts since."""
        self._root = root
        self._linked = [_loaded(source) for source in (linked_data(root) if linked is None else linked)[:_MAX_SCRIPTS]]
        self.tags: dict[str, str] = {}
        """Each meta tag's content, under each of its names."""
        for meta in root.iter("meta"):
            if content := meta.get("content", "").strip():
                for attribute in ("property", "name", "itemprop"):
                    names = meta.get(attribute, "").strip().lower()
                    for name in filter(None, (names, *names.split()[:_MAX_NAMES])):
                        self.tags.setdefault(name, content)
        self.open_graph_type = self.tags.get("og:type", "").lower()

    @cached_property
    def schema_types(self) -> Counter[str]:
        """How many things of each schema.org type it describes, in lower case."""
        stated = Counter(kind for data in self._linked for kind in _types(data, 0))
        marked = Counter[str](url.strip().rstrip("/").rpartition("/")[2].lower() for url in _ITEM_TYPES(self._root))
        return stated | marked

    @cached_property
    def _values(self) -> dict[str, str]:
        titles = (title for title in self._root.iter("title") if next(title.iterancestors("svg"), None) is None)
        pairs = [("<title>", title.text or "") for title in titles]
        objects = [item for data in self._linked for item in _objects(data)][:_MAX_OBJECTS]
        named = {str(item["@id"]): item for item in objects if "@id" in item}
        articles = [item for item in objects if _ARTICLE_TYPE.search(str(item.get("@type")))]
        for item in articles + [item for item in objects if "Page" in str(item.get("@type"))]:
            pairs += [(f"ld:{name.lower()}", _as_text(item.get(name), named)) for name in _LINKED_FIELDS]
        # The first value for a name counts.
        return {name: value.strip() for name, value in reversed(pairs) if value.strip()} | self.tags

    def each(self, *names: str) -> Iterator[str]:
        """The values that the page gives for these names, in the order of the names, each on one line."""
        return (" ".join(html.unescape(self._values[name]).split()) for name in names if name in self._values)

    def raw(self, name: str) -> str:
        return self._values.get(name, "")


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


def _objects(data: object) -> list[dict[str, Any]]:
    found = [item for item in (data if isinstance(data, list) else [data]) if isinstance(item, dict)]
    for item in found[:_MAX_OBJECTS]:
        for inner in (item.get("@graph"), item.get("mainEntity")):
            found.extend(part for part in (inner if isinstance(inner, list) else [inner]) if isinstance(part, dict))
    return found[:_MAX_OBJECTS]


def _as_text(value: object, named: dict[str, dict[str, Any]]) -> str:
    texts = []
    for item in value[:10] if isinstance(value, list) else [value]:
        if isinstance(item, dict):
            item = item.get("name") or named.get(str(item.get("@id")), {}).get("name")
        if isinstance(item, str):
            # JSON can spell half a surrogate pair, which no file or database will take.
            texts.append(item.encode(errors="ignore").decode())
    return ", ".join(texts)
