"""What a page declares about itself for machines: meta tags, microdata and JSON-LD."""

import html
import json
import re
from collections.abc import Iterator
from typing import Any

from lxml.html import HtmlElement

_MAX_JSON_CHARACTERS = 1_000_000
_MAX_OBJECTS = 200
_MAX_NAMES = 10
_ARTICLE_TYPE = re.compile("Article|Posting|Report|Review|Recipe|HowTo")
_LINKED_FIELDS = ("headline", "datePublished", "dateCreated", "dateModified", "author", "publisher", "articleBody")


class Declared:
    """Values by lower-case name. Those from JSON-LD carry the prefix "ld:"."""

    def __init__(self, root: HtmlElement) -> None:
        self._values: dict[str, str] = {}
        objects: list[dict[str, Any]] = []
        for element in root.iter("meta", "script", "title"):
            if element.tag == "meta":
                for attribute in ("property", "name", "itemprop"):
                    for name in element.get(attribute, "").split()[:_MAX_NAMES]:
                        self._add(name, element.get("content", ""))
            elif element.tag == "title":
                if next(element.iterancestors("svg"), None) is None:
                    self._add("<title>", element.text or "")
            elif "ld+json" in element.get("type", "") and len(objects) < _MAX_OBJECTS:
                objects.extend(_objects(element.text or ""))
        named = {str(item["@id"]): item for item in objects if "@id" in item}
        articles = [item for item in objects if _ARTICLE_TYPE.search(str(item.get("@type")))]
        for item in articles + [item for item in objects if "Page" in str(item.get("@type"))]:
            for name in _LINKED_FIELDS:
                self._add(f"ld:{name}", _as_text(item.get(name), named))

    def _add(self, name: str, value: str) -> None:
        if name and value.strip():
            self._values.setdefault(name.strip().lower(), value.strip())

    def each(self, *names: str) -> Iterator[str]:
        """The values that the page gives for these names, in the order of the names, each on one line."""
        return (" ".join(html.unescape(self._values[name]).split()) for name in names if name in self._values)

    def raw(self, name: str) -> str:
        return self._values.get(name, "")


def _objects(source: str) -> list[dict[str, Any]]:
    try:
        data = json.loads(source[:_MAX_JSON_CHARACTERS].strip().rstrip(";"), strict=False)
    except (ValueError, RecursionError):
        return []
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
