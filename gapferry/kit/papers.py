"""What a kit carries for people: the manual as web pages, and the software bill of materials."""

import re
import shutil
import uuid
from collections.abc import Iterable, Mapping
from datetime import UTC, datetime
from html import escape
from pathlib import Path
from typing import Any

from markdown_it import MarkdownIt

from gapferry.kit.conda import Package
from gapferry.kit.wheels import Wheel
from shared.backups.contents import hash_file

_PAGE = """<!doctype html>
<html lang="{language}"><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<title>{title}</title>
<style>
body {{ font: 16px/1.6 system-ui, sans-serif; max-width: 52em; margin: 2em auto; padding: 0 1em }}
table {{ border-collapse: collapse; margin: 1em 0 }}
td, th {{ border: 1px solid #bbb; padding: .25em .6em; text-align: left }}
pre {{ background: #f3f3f3; padding: .7em; overflow-x: auto }} img {{ max-width: 100% }}
@media print {{ body {{ font-size: 10pt; line-height: 1.35; margin: 0 }} }}
</style>
{body}</html>
"""
_PAGE_LINK = re.compile(r"^([\w./-]+)\.md(?=#|$)")
_LONGEST_LICENCE_NAME = 100


def write_manual(source: Path, folder: Path) -> None:
    """The machine that it goes to has a browser, and perhaps nothing that shows Markdown. Start at README.html."""
    shutil.copytree(source / "docs", folder / "docs", ignore=shutil.ignore_patterns("*.md"))
    shutil.copyfile(source / "LICENSE", folder / "LICENSE")
    for page in (*source.glob("*.md"), *(source / "docs").rglob("*.md")):
        language = "zh-CN" if page.stem.endswith(".zh") else "en"
        html = _render(page.read_text(encoding="utf-8"), language)
        (folder / page.relative_to(source).with_suffix(".html")).write_text(html, encoding="utf-8")


def _render(text: str, language: str) -> str:
    markdown = MarkdownIt("js-default")
    tokens = markdown.parse(text)
    for place, token in enumerate(tokens):
        if token.type == "heading_open":
            token.attrSet("id", re.sub(r"[^\w -]", "", tokens[place + 1].content.lower()).replace(" ", "-"))
        for link in (child for child in token.children or () if child.type == "link_open"):
            link.attrSet("href", _PAGE_LINK.sub(r"\1.html", str(link.attrGet("href"))))
    title = escape(text.partition("\n")[0].strip("# "))
    return _PAGE.format(language=language, title=title, body=markdown.renderer.render(tokens, markdown.options, {}))


def bill_of_materials(
    own: Wheel, wheels: Mapping[Wheel, set[str]], packages: Iterable[Package], archive: str
) -> dict[str, Any]:
    """CycloneDX 1.5, read from the very wheels that the kit holds and the packages that its Python came from."""
    libraries = [_component(wheel, "library") for wheel in wheels if wheel is not own]
    return {
        "bomFormat": "CycloneDX",
        "specVersion": "1.5",
        "serialNumber": uuid.uuid4().urn,
        "version": 1,
        "metadata": {"timestamp": datetime.now(UTC).isoformat(), "component": _component(own, "application")},
        "components": [*libraries, *(_part_of_python(package, archive) for package in packages)],
        "dependencies": [{"ref": wheel.name, "dependsOn": sorted(needs)} for wheel, needs in wheels.items()],
    }


def _component(wheel: Wheel, kind: str) -> dict[str, Any]:
    return {
        "type": kind,
        "bom-ref": wheel.name,
        "name": wheel.name,
        "version": wheel.version,
        "description": wheel.metadata.get("Summary", ""),
        "purl": f"pkg:pypi/{wheel.name}@{wheel.version}"
        if kind == "library"
        else f"pkg:generic/{wheel.name}@{wheel.version}",
        "hashes": [{"alg": "SHA-256", "content": hash_file(wheel.path)}],
        "licenses": _licences(wheel),
        "properties": [{"name": "gapferry:file", "value": f"wheels/{wheel.path.name}"}],
    }


def _part_of_python(package: Package, archive: str) -> dict[str, Any]:
    return {
        "type": "platform" if package.name == "python" else "library",
        "bom-ref": f"conda:{package.name}",
        "name": package.name,
        "version": package.version,
        "purl": f"pkg:conda/{package.name}@{package.version}?build={package.build}&channel=conda-forge",
        "hashes": [{"alg": "SHA-256", "content": package.sha256}],
        "licenses": [{"expression": package.licence}],
        "properties": [{"name": "gapferry:file", "value": archive}],
    }


def _licences(wheel: Wheel) -> list[dict[str, Any]]:
    if expression := wheel.metadata["License-Expression"]:
        return [{"expression": expression}]
    classifiers = wheel.metadata.get_all("Classifier", [])
    names = [each.rpartition(" :: ")[2] for each in classifiers if each.startswith("License ::")]
    # Some put the whole text in this field.
    names = names or wheel.metadata.get("License", "").strip().splitlines()[:1]
    # Others name no licence, and only carry its text.
    names = names or [f"see {name} in the wheel" for name in wheel.metadata.get_all("License-File", [])[:1]]
    return [{"license": {"name": name[:_LONGEST_LICENCE_NAME]}} for name in names]
