"""Every text for people is written in English and in Chinese."""

import ast
import re
from pathlib import Path

ROOT = Path(__file__).parents[1]
PACKAGES = ("gapferry", "extranet_agent", "intranet_sync", "bundle_format", "shared")
# Where each function takes its English and its Chinese.
PAIRS = {"Message": 0, "tr": 0, "setting": 1, "say": 0}
PAIRS |= {"group": 1, "command": 1, "argument": 0, "option": 0, "tell": 0}
CHINESE = re.compile("[\u4e00-\u9fff]")
# Two ordinary words in a row: a name or a unit needs no translation.
PROSE = re.compile(r"\b[A-Za-z]{2,} [a-z]{2,}\b")


def calls():
    for package in PACKAGES:
        for path in (ROOT / package).rglob("*.py"):
            for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
                if isinstance(node, ast.Call):
                    name = getattr(node.func, "id", None) or getattr(node.func, "attr", "")
                    yield f"{path.relative_to(ROOT)}:{node.lineno}", name, node


def literal(node):
    if isinstance(node, ast.JoinedStr):
        return "{}".join(part.value for part in node.values if isinstance(part, ast.Constant))
    return node.value if isinstance(node, ast.Constant) and isinstance(node.value, str) else ""


def test_every_english_sentence_has_its_chinese():
    pairs = {
        place: node.args[PAIRS[name] :][:2]
        for place, name, node in calls()
        if name in PAIRS and len(node.args) >= PAIRS[name] + 2
    }
    assert len(pairs) > 100
    missing = [
        place
        for place, (english, chinese) in pairs.items()
        if PROSE.search(literal(english)) and not CHINESE.search(ast.unparse(chinese))
    ]
    assert missing == []


def test_no_command_speaks_english_alone():
    bare = [
        place
        for place, name, node in calls()
        for text in [
            *(node.args if name in ("say", "show", "print", "prompt", "BadParameter") and len(node.args) == 1 else ()),
            *(keyword.value for keyword in node.keywords if keyword.arg == "help"),
        ]
        if PROSE.search(literal(text)) and not CHINESE.search(literal(text))
    ]
    assert bare == []
