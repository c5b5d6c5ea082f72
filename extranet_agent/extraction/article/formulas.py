"""MathML, or Word's own markup, as one line of text. Read as mere words, the fraction 360 over 12 would be 36012."""

import re

from lxml.html import HtmlElement

_FORMS = {
    "mfrac": "{}/{}",
    "msup": "{}^{}",
    "msub": "{}_{}",
    "msubsup": "{}_{}^{}",
    "mover": "{}^{}",
    "munder": "{}_{}",
    "munderover": "{}_{}^{}",
    "mroot": "{}^(1/{})",
    "f": "{}/{}",
    "ssup": "{}^{}",
    "ssub": "{}_{}",
    "ssubsup": "{}_{}^{}",
}
_LISTS = {
    "rad": ("√(", "", ")"),
    "d": ("(", ", ", ")"),
    "msqrt": ("√(", "", ")"),
    "mtable": ("[", "; ", "]"),
    "mtr": ("", ", ", ""),
    "mmultiscripts": ("", " ", ""),
}
_ONE_TERM = re.compile(r"[\d.]+|[^\W\d]+|.|\([^()]*\)")
_MAX_DEPTH = 60


def formula_text(element: HtmlElement, depth: int = 0) -> str:
    tag = str(element.tag).rpartition(":")[2]
    if tag in ("annotation", "annotation-xml", "mphantom"):
        return ""
    if not len(element) or depth > _MAX_DEPTH:
        return " ".join(" ".join(map(str, element.itertext())).split())
    parts = [formula_text(child, depth + 1) for child in element if not str(child.tag).endswith("pr")]
    if tag in _FORMS and len(parts) == _FORMS[tag].count("{}"):
        text = _FORMS[tag].format(*(part if _ONE_TERM.fullmatch(part) else f"({part})" for part in parts))
        return f"({text})" if _touches_a_term(element, tag) else text
    if tag == "mfenced":
        return element.get("open", "(") + ", ".join(parts) + element.get("close", ")")
    opening, between, closing = _LISTS.get(tag, ("", "", ""))
    return opening + between.join(parts) + closing


def _touches_a_term(element: HtmlElement, tag: str) -> bool:
    """Whether a neighbour would run into it: 1 and 1/2 must not become 11/2."""
    neighbours = (element.getnext(), element.getprevious() if tag == "mfrac" else None)
    in_row = str(next(element.iterancestors()).tag).rpartition(":")[2] not in _FORMS
    return in_row and any(one is not None and str(one.tag).endswith(("mn", "mi", "mfrac")) for one in neighbours)
