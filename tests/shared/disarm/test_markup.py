import pytest
from hypothesis import given
from hypothesis import strategies as st
from lxml import html

from shared.disarm.markup import body_text, clean_body


@pytest.mark.parametrize(
    ("markup", "cleaned"),
    [
        ("<p onclick='x()'>通知<script>x()</script></p>", "<p>通知</p>"),
        ('<p style="background:url(http://a.example/x)">a</p>', "<p>a</p>"),
        ('<p><img src="http://a.example/pixel.gif">a</p>', "<p>a</p>"),
        ('<img srcset="http://a.example/x 2x" data-picture="1">', '<img data-picture="1">'),
        ('<a href="http://a.example/?a=1&amp;copy=2">a</a>', '<a data-url="http://a.example/?a=1&amp;copy=2">a</a>'),
        ('<a href="javascript:x()">a</a><a data-url="javascript:x()">b</a>', "<a>a</a><a>b</a>"),
        ('<iframe src="http://a.example/"></iframe><svg><image href="http://a.example/"/></svg>a', "a"),
        ('<form action="http://a.example/"><p>a<input></p></form><link rel=stylesheet href="//a/">', "<p>a</p>"),
        ("<h1>题</h1><p id=main class=x>a\x08</p>", "<h2>题</h2><p>a</p>"),
    ],
)
def test_nothing_runs_or_loads(markup, cleaned):
    assert clean_body(markup) == cleaned
    assert clean_body(cleaned) == cleaned


def test_known_pictures_become_numbers():
    body = clean_body('<img src="http://a.example/1.png" alt="图"><img src="x">', {"http://a.example/1.png": 0})
    assert body == '<img alt="图" data-picture="0">'


def test_structure_stays_and_text_is_read_by_block():
    body = clean_body(
        '<h2>一</h2><table><tr><td colspan="2">a &lt; b</td><td>c</td></tr></table><ul><li>x<b>y</b></ul>'
    )
    assert '<td colspan="2">' in body
    assert body_text(body) == "一\na < b c\nxy"


def test_a_bottomless_body_keeps_its_words():
    assert body_text(clean_body("<div>" * 100_000 + "深处的文字")) == "深处的文字"


PIECES = ["<p>", "</p>", "<img ", "src=", '"', "'", "http://a/", "<a ", "href=", ">", "<svg>", "<math>", "<style>"]
PIECES += ["<table>", "<noscript>", "<!--", "-->", " onload=x ", "字", "&#1;", "&", "<script>", "</html>", "<title>"]


@given(st.lists(st.sampled_from(PIECES), max_size=30))
def test_any_soup_leaves_only_inert_attributes(pieces):
    root = html.fragment_fromstring(clean_body("".join(pieces)), create_parent="div")
    assert {name for element in root.iter() for name in element.attrib} <= {"data-url"}
    assert not root.xpath("//script | //style | //svg")
