"""XPaths and rows on a snapshot. No browser is needed."""

import pytest
from lxml import html

from extranet_agent.console.editor.locating import xpath_for
from extranet_agent.scripts.rows import side_by_side
from extranet_agent.scripts.snapshot import Document

PAGE = """<html><body><div id="app-48213"><h1>Tenders</h1><input name="q">
<div class="pager"><a href="2">Next's</a></div>
<table class="list"><thead><tr><th>Name</th></tr></thead><tbody>
<tr class="odd"><td><a href="/a">Roads</a></td><td><b>Open</b></td></tr>
<tr class="even"><td><a href="/b">Rails</a></td><td></td></tr>
<tr class="odd"><td><a href="/c">Ports<script>x()</script></a></td><td><b>Shut</b><b>Late</b></td></tr>
</tbody></table><table><tbody><tr><td><a href="/about">About</a></td></tr></tbody></table>
<div class="pager"><a href="2">Next's</a></div></div></body></html>"""


@pytest.fixture
def document():
    entries = []

    def add(element, parent):
        index = len(entries)
        entries.append((parent, element.tag, dict(element.attrib), index, 0))
        entries.append((index, element.text or ""))
        for child in element:
            add(child, index)
            entries.append((index, child.tail or ""))

    add(html.fromstring(PAGE), -1)
    return Document(0, "", "https://example.org/", "https://example.org/", "", entries)


def texts(document, xpath):
    return [found.text for found in document.select(xpath)]


@pytest.mark.parametrize(
    ("xpath", "wanted"),
    [
        ("//TABLE[1]/TR[1]/TD/A", ["Roads"]),
        ("//table[1]/tbody/tr[3]/td[1]", ["Ports"]),
        ("//table[1]/*/tr/td/b[2]", ["Late"]),
        ("//A[.='Rails']/@HREF", ["/b"]),
        ("count(//TABLE[TR/TD/B]/TR)", ["3"]),
        ("substring-after(//h1, 'Ten')", ["ders"]),
    ],
)
def test_xpaths_as_people_write_them(document, xpath, wanted):
    assert texts(document, xpath) == wanted


def test_a_missing_cell_does_not_shift_its_column(document):
    columns = {"Kind": "//h1", "Name": "//table[1]/tr/td/a", "State": "//b[1]", "Remark": "//b[2]", "None": "//i"}
    rows = side_by_side({name: document.select(xpath) for name, xpath in columns.items()})
    assert [[cell.text for cell in row.values()] for row in rows] == [
        ["Tenders", "Roads", "Open", "", ""],
        ["Tenders", "Rails", "", "", ""],
        ["Tenders", "Ports", "Shut", "Late", ""],
    ]


def clicked(document, *xpaths):
    return xpath_for(document, [document.select(xpath)[0].node.index for xpath in xpaths])


def test_a_click_gives_an_xpath_that_leans_on_no_passing_name_or_position(document):
    assert clicked(document, "//input") == "//input[@name='q']"
    assert clicked(document, "//div/a") == '//a[normalize-space()="Next\'s"]'
    for found in document.select("//*"):
        xpath = xpath_for(document, [found.node.index])
        assert found in document.select(xpath)
        assert "48213" not in xpath


def test_a_second_click_widens_to_all_its_like_and_no_further(document):
    assert texts(document, clicked(document, "//a[.='Roads']", "//a[@href='/c']")) == ["Roads", "Rails", "Ports"]
    assert clicked(document, "//a[.='Roads']", "//h1") is None
