"""The addresses that a page leads the agent on to: pictures, attachments and its own next page."""

import pytest

from extranet_agent.extraction.article.extract import extract_article
from tests.support.articles import chinese

SITE = "https://news.example"
URL = f"{SITE}/n/story.html"


@pytest.mark.parametrize(
    "markup",
    [
        '<img src="/a.jpg">',
        '<img src="data:image/gif;base64,R0lG" data-src="/a.jpg" width="1" height="1">',
        '<img src="/img/loading.gif" data-original="//news.example/a.jpg">',
        '<img srcset="/small.jpg 320w, /a.jpg 1200w, /huge.jpg 4000w">',
        '<picture><source srcset="/a.jpg 2x"><img src="/blank.gif"></picture>',
        '<img data-src="/a.jpg"><noscript><img src="/a.jpg"></noscript>',
        '<img src="data:image/gif;base64,R0lG"><noscript><img src="/a.jpg"></noscript>',
        '<img src="/a.jpg"><img src="/count.gif" width="1" height="1"><img class="emoji" src="/smile.png">',
    ],
)
def test_a_pictures_real_address_is_found(markup):
    found = extract_article(chinese(within=f"<div>{markup}</div>"), URL)
    assert found.pictures == (f"{SITE}/a.jpg",)
    assert found.html.count("<img") == 1


def test_addresses_start_from_the_base_element():
    html = chinese(within='<img src="a.jpg">', head='<base href="https://files.example/x/">')
    assert extract_article(html, URL).pictures == ("https://files.example/x/a.jpg",)


@pytest.mark.parametrize(
    ("parts", "expected"),
    [
        ({"after": '<p>附件：<a href="P01.ofd">建桥方案</a></p>'}, [("/n/P01.ofd", "建桥方案.ofd")]),
        ({"after": '<p><a href="/get?id=7">名单.xlsx</a>（12KB）</p>'}, [("/get?id=7", "名单.xlsx")]),
        ({"after": '<p>申请表 <a href="/f/1.wps">点击下载</a></p>'}, [("/f/1.wps", "申请表.wps")]),
        ({"within": '<iframe src="/viewer.html?file=%2Ff%2Fplan.pdf"></iframe>'}, [("/f/plan.pdf", "plan.pdf")]),
        (
            {"outside": '<div>附件：<ul><li><a href="/download?id=1">方案</a><li><a href="/b.doc">表格</a></ul></div>'},
            [("/download?id=1", "方案"), ("/b.doc", "表格.doc")],
        ),
        ({"within": '<div class="player" pdfsrc="/f/plan.pdf"></div>'}, [("/f/plan.pdf", "plan.pdf")]),
        ({"within": '<object data="/f/plan.pdf"></object>'}, [("/f/plan.pdf", "plan.pdf")]),
        ({"within": '<script>showPdf("/f/plan.pdf", "100%");</script>'}, [("/f/plan.pdf", "plan.pdf")]),
        (
            {"after": """<script>n = "表.doc"; document.write('<a href="./P1.doc">申请表<br></a>');</script>"""},
            [("/n/P1.doc", "申请表.doc")],
        ),
        ({"after": """<p><a onclick="window.open('/f/1.xls')">名单</a></p>"""}, [("/f/1.xls", "名单.xls")]),
        ({"after": """<script>save(name + ".doc", "page.pdf");</script>"""}, []),
        ({"outside": '<footer><a href="/licence.pdf">营业执照</a></footer>'}, []),
        ({"after": '<p><a download href="https://downloads.example">free films</a></p>'}, []),
    ],
)
def test_attachments_are_found_and_named(parts, expected):
    assert extract_article(chinese(**parts), URL).attachments == tuple((SITE + path, name) for path, name in expected)


@pytest.mark.parametrize(
    ("here", "pager", "following"),
    [
        ("/n/story.html", '<a href="story_2.html">下一页</a>', "/n/story_2.html"),
        ("/n/story.html", '<a href="story_1.html">2</a><a href="story_2.html">3</a>', "/n/story_1.html"),
        ("/n/story_2.html", '<a href="story.html">1</a><a href="story_3.html">3</a>', "/n/story_3.html"),
        ("/n?id=5", '<a href="?id=5&page=2">Next</a>', "/n?id=5&page=2"),
        ("/n/story/", '<a href="2/">Next page</a>', "/n/story/2/"),
        ("/n/t1.html", '<script>createPageHTML(3, 0, "t1", "html");</script>', "/n/t1_1.html"),
        ("/n/t1_2.html", '<script>createPageHTML(3, 2, "t1", "html");</script>', ""),
        ("/n/story.html", '<a href="other.html">下一页</a>', ""),
        ("/n/story/5", '<a href="6">Next</a>', ""),
        ("/n/story/", '<a href="comment-page-2/">Next</a>', ""),
    ],
)
def test_the_next_page_is_told_from_the_next_article(here, pager, following):
    found = extract_article(chinese(outside=f"<div>{pager}</div>"), SITE + here)
    assert found.next_page == (following and SITE + following)
