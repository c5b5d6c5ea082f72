"""How a stretch of text is set: by its tags, and by the inline styles that add to them or undo them."""

import re
from functools import lru_cache

PLAIN = "plain"
"""No tag. It says that the weight was set back to normal, which counts inside a heading."""
BY_TAG = {"b": "strong", "i": "em", "strike": "s", "del": "s"} | {
    tag: tag for tag in ("strong", "em", "u", "s", "sub", "sup", "code")
}

_DECLARATION = re.compile(r"(?<![\w-])(font-weight|font-style|vertical-align|text-decoration(?:-line)?)\s*:\s*([\w-]+)")
_CHANGES = {
    **{("font-weight", value): ("strong", PLAIN) for value in ("bold", "bolder", "600", "700", "800", "900")},
    **{("font-weight", value): (PLAIN, "strong") for value in ("normal", "lighter", "100", "200", "300", "400", "500")},
    ("font-style", "italic"): ("em", ""),
    ("font-style", "normal"): ("", "em"),
    ("vertical-align", "super"): ("sup", ""),
    ("vertical-align", "sub"): ("sub", ""),
    ("text-decoration", "line-through"): ("s", ""),
    ("text-decoration-line", "line-through"): ("s", ""),
}


@lru_cache(maxsize=2_048)
def emphasis_within(outer: tuple[str, ...], tag: str, style: str) -> tuple[str, ...]:
    changes = [(BY_TAG[tag], PLAIN if BY_TAG[tag] == "strong" else "")] if tag in BY_TAG else []
    changes += [_CHANGES[found] for found in _DECLARATION.findall(style.lower()) if found in _CHANGES]
    for added, removed in changes:
        outer = tuple(dict.fromkeys(name for name in (*outer, added) if name and name != removed))
    return outer
