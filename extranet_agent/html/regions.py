"""Parts of a page that their markup declares to be navigation or advertising."""

import re
from functools import lru_cache

from lxml.html import HtmlElement

UNSEEN_TAGS = frozenset(
    {"script", "style", "template", "svg", "iframe", "object", "select", "textarea", "button", "datalist", "link"}
)
MARGIN_TAGS = frozenset({"nav", "footer", "aside"})
_ROLES = frozenset({"navigation", "contentinfo", "complementary", "menu", "menubar", "dialog", "search"})
# Chinese sites often name these in pinyin: daohang is navigation, yqlj "friendly links", guanggao and gg advertising.
_WORDS = re.compile(
    r"\w*nav(?:bar|igation|i|s|box|list)?|\w*menus?|\w*footer\w*|foot|ft|copyright|sidebar|aside|(?:bread)?crumbs?"
    r"|ads?|advert\w*|adbox|sponsor\w*|promos?|related|relate|recommend\w*|similar|trending|popular|hot|rank(?:ing)?"
    r"|share|social|comments?|login|cookies?|modal|popup|dropdown|pagination|pager|paging"
    r"|daohang|yqlj|friendlinks?|guanggao|tuijian|xiangguan"
)
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+")
HIDING_STYLE = re.compile(r"display\s*:\s*none", re.IGNORECASE)


@lru_cache(maxsize=4096)
def _names_margin(names: str) -> bool:
    return any(_WORDS.fullmatch(word.lower()) for word in _WORD.findall(names))


def is_marginal(element: HtmlElement) -> bool:
    """A hint only: a wrapper round the whole page may be called "has-sidebar"."""
    if element.tag in MARGIN_TAGS or element.get("role") in _ROLES:
        return True
    return element.tag not in ("html", "body") and _names_margin(
        f"{element.get('class', '')[:200]} {element.get('id', '')[:100]}"
    )


def is_hidden(element: HtmlElement) -> bool:
    return element.get("hidden") is not None or bool(HIDING_STYLE.search(element.get("style", "")))
