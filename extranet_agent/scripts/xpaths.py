"""XPath 1.0 as scripts write it: names in any case, and tables with or without their tbody."""

import re
from functools import lru_cache

from lxml import etree

from extranet_agent.scripts.errors import StepFailed
from shared.messages import Message

_LITERAL = re.compile(r"""("[^"]*"|'[^']*')""")


def _outside_literals(xpath: str) -> str:
    return _LITERAL.sub("''", xpath).lower()


def names_tbody(xpath: str) -> bool:
    return bool(re.search(r"\btbody\b", _outside_literals(xpath)))


def counts_from_zero(xpath: str) -> bool:
    return bool(re.search(r"\[\s*0\s*\]", _outside_literals(xpath)))


def is_absolute(xpath: str) -> bool:
    return xpath.lstrip("( ").startswith("/")


@lru_cache(maxsize=512)
def compiled(xpath: str) -> etree.XPath:
    """Raises StepFailed."""
    parts = _LITERAL.split(xpath)
    parts[::2] = [part.lower() for part in parts[::2]]
    try:
        path = etree.XPath("".join(parts), regexp=False)
        # An unknown function shows itself only when it is called.
        path(etree.Element("html"))
    except (etree.XPathError, ValueError) as error:
        raise invalid(xpath) from error
    return path


def invalid(xpath: str) -> StepFailed:
    return StepFailed(
        Message(
            f"{xpath} is not valid XPath 1.0. Check its brackets, quotes and function names.",
            f"{xpath} 不是有效的 XPath 1.0。请检查括号、引号和函数名。",
        )
    )


def literal(text: str) -> str:
    """`text` as an XPath string, whatever quotes it holds."""
    if "'" not in text:
        return f"'{text}'"
    if '"' not in text:
        return f'"{text}"'
    return "concat('" + "', \"'\", '".join(text.split("'")) + "')"
