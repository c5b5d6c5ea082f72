"""Offices still have Chromium 69. It stops at a script's newer syntax, and drops a rule with a newer selector."""

import re
from pathlib import Path

ROOT = Path(__file__).parents[3]
STATIC = [path for package in ("shared", "intranet_sync") for path in ROOT.glob(f"{package}/web/static/*")]
NEWER = {
    ".js": r"\?\.(?!\d)|\?\?|\|\|=|&&=|\.(?:submitter|requestSubmit|replaceAll|replaceChildren|fromEntries|at)\b",
    ".css": r":is\(|:where\(|:not\([^()]*,|(?<!\()\binset:",
}


def test_scripts_and_styles_use_nothing_newer():
    sources = [path for path in STATIC if path.suffix in NEWER]
    assert len(sources) > 5
    for path in sources:
        assert not re.findall(NEWER[path.suffix], path.read_text(encoding="utf-8")), path
