"""Each model by itself, as a filter file declares it."""

import json
import os

import pytest
import tomlkit

from extranet_agent.extraction.filters.classifier import train
from extranet_agent.extraction.filters.detail import Detail
from extranet_agent.extraction.filters.filter_file import filter_mark, load_filter
from extranet_agent.extraction.filters.model import FilterError
from extranet_agent.extraction.filters.page import Page
from extranet_agent.extraction.filters.similarity import Similarity
from tests.support import articles
from tests.support.site_pages import framed, listing, notice, rows


def read(html, url=""):
    return Page.from_bytes(html.encode(), url)


def linked(data):
    return f'<script type="application/ld+json">{json.dumps(data)}</script>'


def declared(folder, **table):
    path = folder / "filter.toml"
    path.write_text(tomlkit.dumps({"models": {"m": table}}), encoding="utf-8")
    return load_filter(path)


TREE = '<div class="a"><h1></h1><p class="b"></p></div>'


@pytest.mark.parametrize(
    ("table", "html", "holds", "reason"),
    [
        ({"kind": "strings", "any": ["公告", "通知"]}, "<h1>通　知</h1>", True, "contains “通知”"),
        ({"kind": "strings", "all": "Unit price"}, "<p>UNIT\n <b>price</b>", True, "“Unit price”"),
        ({"kind": "strings", "all": ["a", "z"]}, "<p>a", False, "not contain “z”"),
        ({"kind": "strings", "none": ["招聘"]}, "<p>招聘启事", False, "contains “招聘”"),
        ({"kind": "strings", "none": ["招聘"]}, "<p>通知", True, "not contain “招聘”"),
        ({"kind": "strings", "any": ["price"]}, "<script>price</script><!-- price --><p>x", False, "“price”"),
        ({"kind": "tag", "tag": "DIV", "attributes": {"class": "b"}}, '<div class="a b">', True, '<div class="b">'),
        ({"kind": "tag", "tag": "div", "attributes": {"class": "b"}}, '<div class="ab">', False, "has no"),
        ({"kind": "tag", "attributes": {"data-id": ""}}, '<p data-id="7">', True, "data-id"),
        ({"kind": "tag", "tag": "p", "at_least": 3}, "<p>a<p>b", False, "only 2"),
        ({"kind": "subtree", "html": TREE}, '<div class="a z"><h1>t</h1><hr><p class="b">', True, "div.a(h1 p.b)"),
        ({"kind": "subtree", "html": TREE}, '<div class="a"><p class="b"></p><h1>t</h1>', False, "no subtree"),
        ({"kind": "subtree", "html": "<table><tbody><tr><td>"}, "<table><tr><td>1", True, "table(tr(td))"),
        ({"kind": "link-ratio", "at_most": 0.25}, '<p>abc <a href="/">d</a>', True, "25.0%"),
        ({"kind": "link-ratio", "at_most": 0.25}, '<p>ab <a href="/"><b>cd</b></a>', False, "50.0%"),
        ({"kind": "url", "like": ["/tag/", "/通知/####*?id="]}, "", True, "like /通知/"),
        ({"kind": "url", "like": "/通知/#####"}, "", False, "like none"),
        ({"kind": "metadata", "types": "Article"}, linked({"@graph": [{"@type": ["NewsArticle"]}]}), True, "Article"),
        ({"kind": "metadata", "types": "product"}, '<p itemtype="https://schema.org/Product">', True, "product"),
        ({"kind": "metadata", "types": "product"}, linked({"about": {"@type": "Product"}}), False, "none of"),
        (
            {"kind": "metadata", "meta": {"ColumnName": "公告"}},
            '<meta name="columnname" content="通知公告">',
            True,
            "公告",
        ),
        ({"kind": "metadata", "meta": {"PubDate": ""}}, "<p>x", False, "no meta tag pubdate"),
    ],
)
def test_a_rule_decides_and_says_why(tmp_path, table, html, holds, reason):
    verdict = declared(tmp_path, **table).judge(read(html, "https://a.example/%E9%80%9A%E7%9F%A5/2024/x?id=1"))
    assert verdict.holds == holds and reason in verdict.reason.en and verdict.reason.zh.startswith("【m】")


SHOP = "".join(f'<h3><a href="/p/{n}">Enamel camping kettle, size number {n}</a></h3>${n}.50' for n in range(30))
KETTLE = "<h1>Kettle</h1><p>$12.50</p><button>Add to cart</button>"


@pytest.mark.parametrize(
    ("html", "url", "holds"),
    [
        (notice(1), "", True),
        (notice(2, body='<img src="scan.png">'), "https://a.example/art/2024/3/5/art_12_3456.html", True),
        (articles.chinese(), "", True),
        (articles.english(), "https://a.example/?p=12", True),
        (linked({"@type": "Product"}) + KETTLE, "https://a.example/collections/camp/products/kettle", True),
        (f"<nav>{notice(1)}", "", True),
        (listing(1), "", False),
        ('<meta property="og:type" content="article">' + listing(1), "https://a.example/news/", False),
        (f"<h1>Kettles</h1>Sort by{SHOP}", "https://a.example/collections/kettles", False),
        (articles.english(), "https://a.example/en/index.html", False),
        ("", "http://[broken", False),
    ],
    ids=lambda value: str(value)[-30:],
)
def test_a_detail_page_is_known_on_any_site(html, url, holds):
    assert Detail().judge(read(html, url)).holds == holds


@pytest.mark.parametrize(
    ("html", "holds"),
    [
        (notice(9), True),
        (notice(9, body='<img src="scan.png">'), True),
        (notice(9, body='<table class="MsoTable"><tr><td class="x">1</td></tr></table>'), True),
        (notice(9, dated=False), False),
        (listing(1), False),
        (articles.chinese(), False),
        ("", False),
    ],
    ids=["notice", "scan", "table", "standing page", "list", "other site", "empty"],
)
def test_three_examples_tell_a_sites_notices_from_its_other_pages(html, holds):
    assert Similarity([read(notice(n)) for n in range(3)]).judge(read(html)).holds == holds


def test_a_list_in_the_bodys_element_is_unlike_examples_that_have_no_date():
    model = Similarity([read(notice(n, dated=False)) for n in range(3)])
    verdict = model.judge(read(notice(5, body=rows(1), dated=False)))
    assert not verdict.holds and "div.content" in verdict.reason.en


def test_examples_may_be_of_two_designs_or_only_one_page():
    model = Similarity([read(notice(1)), read(articles.english())])
    assert [model.judge(read(html)).holds for html in (notice(2), articles.english(), listing(1))] == [1, 1, 0]


def test_a_classifier_learns_a_topic_and_is_stored_as_json(tmp_path):
    def about(topic, number):
        return read(framed(f"第{number}号{topic}", f"<p>{topic}</p>"))

    fitted = train((about(topic, n), topic == "防汛预警") for topic in ("防汛预警", "人事任免") for n in range(4))
    (tmp_path / "c.json").write_bytes(fitted.to_bytes())
    assert json.loads(fitted.to_bytes())["weights"]["word:防汛"] > 0
    model = declared(tmp_path, kind="classifier", file="c.json")
    assert model.judge(about("防汛预警", 9)).holds
    verdict = model.judge(about("人事任免", 9))
    assert not verdict.holds and "“人事”" in verdict.reason.en


@pytest.mark.parametrize(
    ("text", "advice"),
    [
        ("", "needs [models.NAME]"),
        ("keep = “detail”", "straight quotes"),
        ('format = 2\nkeep = "detail"', "Upgrade"),
        ('kep = "detail"', "Did you mean: keep"),
        ('keep = "detial"', "Did you mean: detail"),
        ('keep = "detail and"', "ends too soon"),
        ('keep = "(detail"', "ends too soon"),
        ('keep = "detail & detail"', "stray “&”"),
        (f'keep = "{"(" * 500}"', "nested"),
        ('[models.a]\nkind = "string"', "one of: strings"),
        ("models.a = 1", "kind must be"),
        ('[models.and]\nkind = "detail"', "one word"),
        ('[models.a]\nkind = "detail"\nkeep = "a"', "above every table"),
        ('[models.a]\nkind = "strings"', "at least one of"),
        ('[models.a]\nkind = "strings"\nany = [" "]', "any is wrong"),
        ('[models.a]\nkind = "link-ratio"\natmost = 0.2', "Did you mean: at_most"),
        ('[models.a]\nkind = "link-ratio"\nat_most = 25', "at_most is wrong"),
        ('[models.a]\nkind = "subtree"\nhtml = "words"', "one element"),
        ('[models.a]\nkind = "similarity"\nexamples = "gone.html"', "gone.html is not a file"),
        ('[models.a]\nkind = "classifier"\nfile = "f.toml"', "not a classifier"),
        ('[models.a]\nkind = "classifier"\nfile = "newer.json"', "has format 2"),
    ],
    ids=lambda value: value[-30:],
)
def test_a_wrong_filter_file_is_refused_with_advice(tmp_path, text, advice):
    (tmp_path / "newer.json").write_text('{"format": 2}')
    (tmp_path / "f.toml").write_text(text, encoding="utf-8")
    with pytest.raises(FilterError) as caught:
        load_filter(tmp_path / "f.toml")
    assert advice in caught.value.message.en and "f.toml" in caught.value.message.zh


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "gbk"])
def test_a_filter_file_reads_as_notepad_saves_it(tmp_path, encoding):
    text = 'keep = "非 （招聘 或 招聘）"\r\n[models."招聘"]\r\nkind = "strings"\r\nany = "招聘启事"\r\n'
    (tmp_path / "f.toml").write_bytes(text.encode(encoding))
    assert [load_filter(tmp_path / "f.toml").judge(read(html)).holds for html in ("招聘启事", "通知")] == [False, True]


def test_a_filter_is_read_again_only_when_one_of_its_files_changes(tmp_path):
    (tmp_path / "pages").mkdir()
    example, path = tmp_path / "pages" / "a.html", tmp_path / "filter.toml"
    example.write_text(notice(1), encoding="utf-8")
    first, mark = declared(tmp_path, kind="similarity", examples="pages\\a.html"), filter_mark(path)
    assert load_filter(path) is first and first.judge(read(notice(2))).holds
    example.write_text(articles.english(), encoding="utf-8")
    os.utime(example, (1, 1))
    assert not load_filter(path).judge(read(notice(2))).holds and filter_mark(path) != mark


@pytest.mark.parametrize(
    "html",
    [
        "<div class=a>" * 5_000 + "x",
        '<script type="application/ld+json">' + "[" * 100_000,
        "\0\x01<o:p {a=1>",
        "<frameset>",
    ],
    ids=["deep", "deep JSON", "odd names", "no body"],
)
def test_a_malformed_page_is_judged_like_any_other(html):
    page = read(html)
    assert not Detail().judge(page).holds and page.link_ratio == 0
    assert not Similarity([read(notice(1))]).judge(page).holds


@pytest.mark.parametrize(
    ("words", "is_pager"),
    [("《办法》共32条，自公布之日起施行。", False), ("共32条 第1/4页", True), ("共 32 条记录", True)],
)
def test_a_count_of_a_regulations_articles_is_no_pager(words, is_pager):
    clues = Page.from_bytes(f"<p>发布时间：2025-01-02</p><p>{words}</p>".encode()).clues
    assert [clue.name for clue in clues if clue.name in ("LIST_CONTROLS", "DATELINE")] == [
        "LIST_CONTROLS" if is_pager else "DATELINE"
    ]


@pytest.mark.parametrize(
    ("attributes", "heading", "target"),
    [("", "How to choose a desk for a small room", True), ("", "Desks", False), (' class="archive"', "", False)],
)
def test_an_essay_does_not_make_a_category_a_detail_page(attributes, heading, target):
    essay = f"<p>{'A good desk suits the room that it stands in, and the work that is done at it. ' * 2}</p>"
    html = f"<body{attributes}><h1>{heading}</h1><div>{essay * 20}</div></body>"
    assert Detail().judge(Page.from_bytes(html.encode(), "https://shop.example/office/desks")).holds is target
