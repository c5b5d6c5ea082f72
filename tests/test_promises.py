"""What a release offers is kept for good, so it changes only on purpose."""

import ast
import re
import tomllib
from pathlib import Path

import pytest

from gapferry.cli.reference import commands_page, settings_page

ROOT = Path(__file__).parents[1]
PACKAGES = ("gapferry", "extranet_agent", "intranet_sync", "bundle_format", "shared")


def test_only_the_documented_modules_export_names():
    exported = {}
    for path in (path for package in PACKAGES for path in (ROOT / package).rglob("*.py")):
        found = re.search(r"^__all__[^=]*= (\[.*?\])", path.read_text(encoding="utf-8"), re.MULTILINE | re.DOTALL)
        if found and (names := ast.literal_eval(found[1])):
            exported[".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__")] = names
    rows = re.findall(r"^\| `(\w+\.\w+)` \| (.*?):", (ROOT / "docs/architecture.md").read_text("utf-8"), re.MULTILINE)
    assert exported == {module: re.findall(r"`(\w+)`", names) for module, names in rows} != {}


@pytest.mark.parametrize(("name", "page"), [("commands.md", commands_page), ("settings.md", settings_page)])
def test_the_references_are_current(name, page):
    assert (ROOT / "docs" / name).read_text(encoding="utf-8") == page(), "run `make reference`"


def test_the_constraints_agree_with_the_pins():
    def pins(lines):
        return {re.sub(r"\[.*\]", "", line).lower() for line in lines}

    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    wanted = [*project["dependencies"], *(pin for extra in project["optional-dependencies"].values() for pin in extra)]
    assert pins(wanted) - pins((ROOT / "constraints.txt").read_text(encoding="utf-8").splitlines()) == set()


def test_the_manual_links_only_to_what_exists():
    pages = [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]
    links = {
        (page, target)
        for page in pages
        for target in re.findall(r"\]\(([^):#]+)(?:#[^)]*)?\)", page.read_text(encoding="utf-8"))
    }
    assert [(page.name, target) for page, target in links if not (page.parent / target).exists()] == []
    assert set(pages[1:]) <= {ROOT / target for page, target in links if page == pages[0]}
