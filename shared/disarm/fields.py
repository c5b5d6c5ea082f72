"""Word's fields, some of which start a program or load a file when the document opens."""

import re
from dataclasses import dataclass, field

from lxml import etree

from shared.disarm.verdicts import COMMAND_FIELD, Unsafe

_COMMANDS = ("DDE", "DDEAUTO", "INCLUDETEXT", "LINK", "QUOTE")
_LOADERS = ("INCLUDE", "DATABASE")
# Text pasted from the web is full of these, and the picture itself is stored beside each.
_PICTURES = ("INCLUDEPICTURE", "IMPORT")
NESTED = "\0"
_NAME = re.compile(rf'\A[\s"]*([A-Z]*)({NESTED}?)')


@dataclass
class _Field:
    instruction: str = ""
    runs: list[etree._Element] = field(default_factory=list)
    in_result: bool = False


def disarm_fields(root: etree._Element) -> bool:
    """Blank the fields that load a picture, and say whether there were any. Raises Unsafe for a command."""
    changed = False
    for simple in root.iter("{*}fldSimple"):
        for attribute in [name for name, value in simple.attrib.items() if loads_picture(str(value))]:
            simple.set(attribute, "")
            changed = True
    for found in _complex_fields(root):
        if loads_picture(found.instruction):
            for run in found.runs:
                run.text = ""
            changed = True
    return changed


def _complex_fields(root: etree._Element) -> list[_Field]:
    """An instruction can be split over many runs, and hold other fields."""
    fields = [_Field()]
    unclosed = fields.copy()
    for node in root.iter("{*}fldChar", "{*}instrText"):
        current = unclosed[-1]
        marks = {value for name, value in node.attrib.items() if str(name).endswith("fldCharType")}
        if etree.QName(node).localname == "instrText":
            current.instruction += "".join(map(str, node.itertext()))
            current.runs.append(node)
        elif "begin" in marks:
            if len(unclosed) > 1 and not current.in_result:
                current.instruction += NESTED
            fields.append(_Field())
            unclosed.append(fields[-1])
        elif "end" in marks and len(unclosed) > 1:
            unclosed.pop()
        else:
            current.instruction += " "
            current.in_result = True
    return fields


def loads_picture(instruction: str) -> bool:
    """Raises Unsafe for a command. NESTED stands where the instruction holds another field."""
    instruction = instruction.upper()
    [(name, nested)] = _NAME.findall(instruction)
    # An inner field's result could spell the rest of the name.
    computed = nested and any(known.startswith(name) for known in (*_COMMANDS, *_LOADERS, *_PICTURES))
    unquoted = re.findall(r"\w+", re.sub(r'"[^"]*"', " ", instruction))
    if computed or name in (*_COMMANDS, *_LOADERS) or set(unquoted).intersection(_COMMANDS):
        raise Unsafe(COMMAND_FIELD)
    return name in _PICTURES
