"""Decides which of a template's texts are fields worth keeping, and names them."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import islice
from statistics import mean

from extranet_agent.extraction.templates.matcher import match
from extranet_agent.extraction.templates.model import Column, Term
from extranet_agent.extraction.templates.tokens import kind_of, width
from extranet_agent.extraction.templates.tree import MAX_DEPTH, Node

MAX_COLUMNS = 60
_BESIDE_HEADLINE, _NEAR_HEADLINE, _WITHIN_ARTICLE = 10, 40, 150
_TITLE_BREAK = re.compile(r" [-–—:] | ?[|_｜丨] ?|(?<=[^ -~])-+|-+(?=[^ -~])")
_FURNITURE = re.compile(
    r".*(?:当前|當前|您|你|所在).*位置|.*[上下]一[篇条條则則页頁].?|分享.*|字[号號](?:大小)?|.*字[体體].*|[大中小]"
    r"|.*(?:相[关關]|延[伸展]|[热熱][点點门門])(?:新[闻聞]|[阅閱][读讀]|文章|[链鏈]接)|.*(?:推[荐薦]|排行榜?)|[广廣]告"
    r"|you are here|share (?:this|on).*|(?:related|sponsored) \w+|advertisements?",
    re.IGNORECASE,
)
# Chinese sites must show these registrations at the foot of every page.
_REGISTRATION = re.compile("ICP[备证]|公网安备|网站标识码")
_MAX_IMPRINT_TEXTS = 30
_TAG_NAMES = {"title": "page title", "h1": "title", "h2": "heading", "h3": "heading", "h4": "heading", "time": "date"}
_CHINESE = re.compile("[\u4e00-\u9fff]{2}")
_CHINESE_NAMES = {
    "page title": "网页标题",
    "title": "标题",
    "heading": "小标题",
    "date": "日期",
    "time": "时间",
    "link": "链接",
    "email": "电子邮箱",
    "price": "价格",
    "phone": "电话",
    "number": "数字",
    "text": "文字",
}


@dataclass(eq=False)
class _Candidate:
    label: str
    terms: list[tuple[Term, str]]
    """Each with the role of the values that it gives to this field."""
    pages: dict[int, list[Node]] = field(default_factory=lambda: defaultdict(list))

    def nodes(self) -> list[Node]:
        return [node for nodes in self.pages.values() for node in nodes]

    def is_labelled(self) -> bool:
        return bool(self.label) and not self.nodes()[0].implied

    def values(self) -> dict[int, frozenset[str]]:
        return {page: frozenset(node.text for node in nodes) for page, nodes in self.pages.items()}


def choose_columns(root: Term, trees: Sequence[Node]) -> tuple[Column, ...]:
    """The template's columns, in the page's order. Fills in `Term.fields` for each."""
    candidates = _merged(_candidates(root, trees))
    titles = [" ".join(text.text for text in tree.texts() if text.place(1) in ("title", "h1")) for tree in trees]
    places = {text: index for tree in trees for index, text in enumerate(tree.texts())}
    headlines = [_headline(tree, places) for tree in trees]
    worth, distances = {}, {}
    for candidate in candidates:
        distance = mean(abs(places[nodes[0]] - headlines[page]) for page, nodes in candidate.pages.items())
        worth[candidate], distances[candidate] = _worth(candidate, titles) / (1 + distance / 150), distance
    distinct: dict[object, _Candidate] = {}
    for candidate in sorted(candidates, key=lambda candidate: -worth[candidate]):
        values = frozenset(candidate.values().items())
        if worth[candidate] > 0 and (candidate.label or ("", values) not in distinct):
            distinct.setdefault((candidate.label, values), candidate)
            distinct.setdefault(("", values), candidate)
    kept = set(list(dict.fromkeys(distinct.values()))[:MAX_COLUMNS])
    landmarks = Counter(landmark_of(text) for text in places if is_value(text))
    chinese = 2 * sum(bool(_CHINESE.search(title)) for title in titles) > len(titles)
    columns, used = [], Counter[str]()
    for candidate in sorted(
        (c for c in candidates if c in kept), key=lambda c: mean(map(places.__getitem__, c.nodes()))
    ):
        stem = _name(candidate)
        stem = _CHINESE_NAMES.get(stem, stem) if chinese and not candidate.label else stem
        used[stem] += 1
        name = stem if used[stem] == 1 else f"{stem} ({used[stem]})"
        for term, role in candidate.terms:
            term.fields[role] = name
        usual = len(candidate.pages) >= 0.8 * len(trees) and not candidate.nodes()[0].within("head")
        crosses, landmark = _tells_of_article(candidate, distances[candidate]), _landmark(candidate, landmarks)
        columns.append(Column(name, usual, candidate.is_labelled(), crosses, landmark, *_affixes(candidate)))
    return tuple(columns)


def _candidates(root: Term, trees: Sequence[Node]) -> list[_Candidate]:
    found: dict[tuple[Term, str], _Candidate] = {}
    for page, tree in enumerate(trees):
        for node, term in match(tree, root):
            if is_value(node):
                key = term, role_of(node)
                found.setdefault(key, _Candidate(node.label, [key])).pages[page].append(node)
    return list(found.values())


def is_value(node: Node) -> bool:
    return not node.names and kind_of(node.text) != "mark"


def role_of(value: Node) -> str:
    """Tells apart the values of one ctoken: by label, and a telephone number from the address above it."""
    kind = kind_of(value.text)
    return f"{value.label}<{kind}>" if kind in ("phone", "email") else value.label


def landmark_of(value: Node) -> str:
    return f"{value.landmark()} {role_of(value)}".strip()


def _landmark(candidate: _Candidate, everywhere: Counter[str]) -> str:
    landmark, count = Counter(map(landmark_of, candidate.nodes())).most_common(1)[0]
    telling = candidate.label or any(sign in landmark for sign in (".", "#", "@", "h1"))
    return landmark if telling and everywhere[landmark] <= 1.4 * count else ""


def _merged(candidates: list[_Candidate]) -> list[_Candidate]:
    """Join the ctokens that are one field: a label's several values, and forms that never share a page."""
    groups: dict[object, list[_Candidate]] = defaultdict(list)
    for candidate in sorted(candidates, key=lambda candidate: -len(candidate.pages)):
        node = candidate.nodes()[0]
        group = groups[candidate.label or (node.place(MAX_DEPTH), node.landmark())]
        into = next((other for other in group[:20] if _one_field(other, candidate)), None)
        if into is None:
            group.append(candidate)
            continue
        into.terms += candidate.terms
        for page, nodes in candidate.pages.items():
            into.pages[page] += nodes
    return [candidate for group in groups.values() for candidate in group]


def _one_field(one: _Candidate, other: _Candidate) -> bool:
    shared = one.pages.keys() & other.pages.keys()
    if shared:
        return all(listed_together(one.pages[page][0], other.pages[page][0]) for page in shared)
    first, second = one.nodes()[0], other.nodes()[0]
    akin = one.label or one.terms[0][0] is other.terms[0][0] or kind_of(first.text) == kind_of(second.text)
    return bool(akin) and first.marginal == second.marginal


def listed_together(one: Node, other: Node) -> bool:
    """Two authors side by side, or the two lines of an address."""
    left, right = one.parent, other.parent
    assert left is not None and right is not None
    if role_of(one) != role_of(other) or kind_of(one.text) != kind_of(other.text):
        return False
    if left is right:
        return bool(one.label) or (len(left.children) == 3 and left.children[1].tag == "br")
    named = one.label or (left.marks and not one.marginal)
    return bool(named) and left.parent is right.parent and left.tag == right.tag and left.tag in ("a", "span")


def _headline(tree: Node, places: dict[Node, int]) -> int:
    """Where the page's subject is named: the longest text of the body that its <title> repeats."""
    texts = list(tree.texts())
    title = next((text.text for text in texts if text.place(1) == "title"), "")
    named = [text for text in texts if not text.within("head") and not text.fixed and not text.linked]
    best = max(named, key=lambda text: len(text.text) * (text.text in title) + 8 * text.within("h1"), default=None)
    return places[best] if best else 0


def _worth(candidate: _Candidate, titles: list[str]) -> float:
    """Nothing for the site's furniture; most for a labelled value that every page has."""
    nodes, values, pages = candidate.nodes(), candidate.values(), len(titles)
    named = mean(any(len(text) > 2 and text in titles[page] for text in texts) for page, texts in values.items())
    linked = mean(node.linked for node in nodes)
    per_page = len(nodes) / len(values)
    marginal, constant = mean(node.marginal for node in nodes) > 0.5, len(set(values.values())) == 1
    # What the title repeats is the page's subject, wherever it stands; but a menu may repeat the site's name too.
    subject = named >= 0.5 and per_page < 3 and not (marginal and constant and linked > 0.5 and named < 1)
    if not subject:
        if marginal and (constant or linked > 0.5 or not candidate.label):
            return 0
        if constant and (not candidate.label or (linked > 0.5 and per_page > 1)):
            return 0
        if _FURNITURE.fullmatch(candidate.label) or _names_other_pages(candidate):
            return 0
        # Menus and lists of other articles show the same links on page after page.
        recurrence = sum(map(len, values.values())) / len({node.text for node in nodes})
        if not candidate.label and linked > 0.5 and per_page > 3 and recurrence > max(1.5, len(values) / 2):
            return 0
    if len(values) < (min(2, pages) if candidate.label else max(min(2, pages), 0.3 * pages)):
        return 0
    worth = len(values) / pages * (1 + bool(candidate.label) + 2 * subject)
    worth *= 1.5 if kind_of(nodes[0].text) in ("date", "price", "phone", "link") else 1
    worth *= 0.5 if (constant or marginal) and not subject else 1
    worth *= 0.5 if linked > 0.5 and not candidate.label and not subject else 1
    return worth * (0.6 if mean(width(node.text) for node in nodes) > 200 else 1)


def _names_other_pages(candidate: _Candidate) -> bool:
    """Linked headlines, and links under a box's heading that are the same whichever page shows them."""
    nodes = candidate.nodes()
    if candidate.is_labelled() or mean(node.linked for node in nodes) <= 0.5:
        return False
    headlines = (width(node.text) >= (18 if _CHINESE.search(node.text) else 45) for node in nodes)
    constant = len(set(candidate.values().values())) == 1 < len(candidate.pages)
    return constant or (mean(headlines) > 0.5 and kind_of(nodes[0].text) == "text")


def _tells_of_article(candidate: _Candidate, distance: float) -> bool:
    """`distance` is the number of texts between it and the headline."""
    first, values = candidate.nodes()[0], list(candidate.values().values())
    varies = len(set(values)) > 1 or len(values) == 1
    if first.within("head") or first.marginal or _FURNITURE.fullmatch(candidate.label):
        return False
    if len(set(values)) == 1 and _is_in_imprint(first):
        return False
    if candidate.is_labelled():
        # On one page alone, a linked headline with a colon in it looks like a label and its value.
        if len(values) == 1 and first.linked:
            return distance <= _BESIDE_HEADLINE
        own = 2 * len(set(values)) > len(values)
        return distance <= _NEAR_HEADLINE or own or (varies and not first.linked and distance <= _WITHIN_ARTICLE)
    return varies and distance <= _BESIDE_HEADLINE and not first.linked


def _is_in_imprint(value: Node) -> bool:
    """The small block that says who runs the site, whatever its markup calls it."""
    for block in islice(value.ancestors(), 3):
        texts = list(islice(block.texts(), _MAX_IMPRINT_TEXTS + 1))
        if block.tag == "body" or len(texts) > _MAX_IMPRINT_TEXTS:
            return False
        if any(_REGISTRATION.search(text.text) for text in texts):
            return True
    return False


def _name(candidate: _Candidate) -> str:
    """The label; failing that, what the markup or the values say that it is."""
    if candidate.label:
        return candidate.label
    node = candidate.nodes()[0]
    near = list(node.ancestors())[:2]
    for element in near:
        for mark in element.marks:
            key, _, value = mark.partition("=")
            if key == "@itemprop" or (element.tag == "meta" and key in ("@name", "@property")):
                return value
    kind = Counter(kind_of(node.text) for node in candidate.nodes()).most_common(1)[0][0]
    if kind not in ("text", "number"):
        return kind
    tagged = (_TAG_NAMES[element.tag] for element in near if element.tag in _TAG_NAMES)
    classed = (mark[1:] for element in near for mark in element.marks if mark[0] in ".#" and len(mark) > 3)
    return next(tagged, None) or next(classed, kind)


def _affixes(candidate: _Candidate) -> tuple[str, str]:
    """The site's name before or after every <title>."""
    titles = sorted({node.text for node in candidate.nodes()})
    if candidate.nodes()[0].place(1) != "title" or len(titles) < 2:
        return "", ""
    breaks = list(_TITLE_BREAK.finditer(titles[0]))
    heads = (titles[0][: found.end()] for found in reversed(breaks))
    tails = (titles[0][found.start() :] for found in breaks)
    return (
        next((head for head in heads if all(title.startswith(head) for title in titles)), ""),
        next((tail for tail in tails if all(title.endswith(tail) for title in titles)), ""),
    )
