"""What an element's tag, class, id and style say about the part that it plays in the page."""

import re
from collections.abc import Iterable
from functools import lru_cache

from extranet_agent.html.regions import HIDING_STYLE, MARGIN_TAGS

BODY, ASIDE, FURNITURE, COMMENTS, HIDDEN, BYLINE, CAPTION, FOOTER, SUMMARY, STREAM = (1 << bit for bit in range(10))
"""ASIDE may be clutter, and its text decides. FURNITURE (menus, share bars, adverts) nearly always is.
STREAM, which is other news, is told by its text and not by its markup."""
CLUTTER = FURNITURE | COMMENTS | HIDDEN | FOOTER | STREAM

TAG_ROLES = {
    **dict.fromkeys((*MARGIN_TAGS, "dialog", "menu"), FURNITURE),
    "footer": FOOTER,
    "form": ASIDE,
    "header": ASIDE,
    "noscript": HIDDEN,
    "figcaption": CAPTION,
}
_ARIA_ROLES = {
    **dict.fromkeys(("navigation", "banner", "complementary", "dialog", "alertdialog", "search", "menu"), FURNITURE),
    "tooltip": FURNITURE,
    "toolbar": FURNITURE,
    "contentinfo": FOOTER,
}

# Names are matched as whole words, or as the start or end of a run-together one ("sharebar", "topnav").
_NAME_ROLES = tuple(
    (role, re.compile(pattern))
    for role, pattern in (
        (COMMENTS, r"\b(?:comments?(?!ary|ed|ator)|disqus|pinglun|repl(?:y|ies)\b|respond\b|cmt\b|liuyan)|comments?\b"),
        (FOOTER, r"footer|\bfoot\b|copyright|\bcolophon|\bbanquan"),
        (
            FURNITURE,
            r"\b(?:nav(?:bar|igation|s)?|menus?|ads?|adv|sns|tags?|toc|pager|pages(?! con)|popup|modal|login|signup|"
            r"tools?|cta|bio|rank(?:ing)?|hot|ewm|erweima|fenxiang|tuijian|xgxw|xgyd|likes?|vote|rating|print|skip|dfp)\b"
            r"|\b(?:share|sharing|social|relate|recommend|recirc|newsletter|subscri(?:be|ption)|advert|adsby|"
            r"sponsor|promo(?!t)|breadcrumb|crumb|cookie|consent|sidebar|pagina|toolbar|outbrain|taboola|trending|"
            r"popular|qrcode|disclaimer|disclosure|statement\b|shengming|optin)"
            r"|(?:share|nav|sidebar|crumbs?)\b"
            r"|\b(?:author (?:box|info|card|desc\w*|profile|details|block)|about (?:the )?author"
            r"|read (?:more|next|also)"
            r"|more (?:stories|news|posts|articles|from|on)|most (?:read|viewed)|sign up|table of contents"
            r"|(?:next|prev|previous|recent|latest) (?:posts?|articles?|stor\w+|news)|qr code|side bar"
            r")\b",
        ),
        (BYLINE, r"\b(?:byline|dateline|meta|metadata|authors?|date|time|timestamp|posted|published|source|info)\b"),
        (SUMMARY, r"\b(?:summary|lead|lede|standfirst|intro|abstract|zhaiyao|daoyu)\b"),
        (
            HIDDEN,
            r"\b(?:(?:tooltip|popover|hover) (?:\w+ )?(?:block|card|content|text)"
            r"|sr only|screen reader|visually ?hidden|off screen|katex html)\b",
        ),
        (CAPTION, r"caption|\bcredits?\b"),
        (
            ASIDE,
            r"\b(?:widget|side|aside|rail|banner|header|teaser|cards?|gallery|slideshow|carousel|player|video|more|"
            r"buttons?|btn)\b",
        ),
        (
            BODY,
            r"\b(?:article|post|entry|story|news|blog|rich media|rich|main|detail|art|text) ?"
            r"(?:body|content|text|txt|con)\b"
            r"|\b(?:zoom|trs (?:editor|ueditor)|zhengwen)\b",
        ),
    )
)
# "has-sidebar" and "tag-economy" describe the page's layout or subject, and not the element.
_DESCRIPTIVE = re.compile(r"^(?:tag|category|format|type|status)[-_].|\b(?:has|with|no|not)[-_].|[:\[]")
_GENERATED = re.compile(r"(?<![a-z])(?=[a-f]*+\d)[\da-f]{4,40}(?![a-z])")
_WORD_BREAK = re.compile(r"(?<=[a-z])(?=[A-Z])|[\W\d_]+")
_PUNCTUATION = str.maketrans("-_", "  ")
_MAX_NAME_CHARACTERS = 300


def role_of(tag: str, attributes: Iterable[tuple[str, str]]) -> int:
    role = TAG_ROLES.get(tag, 0)
    for name, value in attributes:
        role |= named_role(value) if name in ("class", "id") else stated_role(name, value)
    return role


def stated_role(name: str, value: str) -> int:
    """What an attribute other than class and id says."""
    if name == "hidden" or (name == "style" and HIDING_STYLE.search(value)):
        return HIDDEN
    if name == "role":
        return _ARIA_ROLES.get(value, 0)
    return BODY if name == "itemprop" and "articleBody" in value else 0


def named_role(names: str) -> int:
    return _named_role(names[:_MAX_NAME_CHARACTERS])


@lru_cache(maxsize=16_384)
def _named_role(names: str) -> int:
    role = 0
    for name in names.split():
        role |= HIDDEN if name in ("hidden", "hide") and ":" not in names else _role_of_name(name)
    return role


@lru_cache(maxsize=32_768)
def _role_of_name(name: str) -> int:
    if _DESCRIPTIVE.search(name):
        return 0
    words = name.translate(_PUNCTUATION)
    if not (words.islower() and words.replace(" ", "").isalpha()):
        words = _WORD_BREAK.sub(" ", _GENERATED.sub(" ", name)).lower()
    return _role_of_words(" ".join(words.split()))


@lru_cache(maxsize=32_768)  # Many names differ only by a number.
def _role_of_words(words: str) -> int:
    return sum([role for role, pattern in _NAME_ROLES if pattern.search(words)]) if len(words) > 1 else 0
