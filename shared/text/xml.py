"""The characters that XML refuses, and so Atom, Word and lxml."""

import re

NOT_XML = "\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff"
"""For use inside a regular expression's brackets."""
_REFUSED = re.compile(f"[{NOT_XML}]")


def xml_text(text: str) -> str:
    return _REFUSED.sub("", text)
