import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from extranet_agent.extraction.article.extract import extract_article
from extranet_agent.html.parsing import parse_html
from tests.support.articles import ENGLISH_STORY, HEADLINE, MENU, STORY, chinese, english, page, paragraphs

URL = "https://news.example/2026/bridge.html"
OTHERS = "".join(f'<li><a href="/{n}.html">第{n}条另外的新闻，标题相当长</a></li>' for n in range(5))


def lines(html):
    return extract_article(html, URL).text.split("\n")


@pytest.mark.parametrize(
    "extra",
    [
        "<p>（责任编辑：某某）</p>",
        "<p>免责声明：本文仅代表作者个人观点，与本网无关，请读者自行核实有关内容。</p>",
        "<p>版权所有，未经书面授权不得转载，违者将依法追究责任。</p>",
        '<div>分享到：<a href="#">微信</a> <a href="#">微博</a></div>',
        "<div>【打印本页】【关闭窗口】</div>",
        f"<h3>相关阅读</h3><ul>{OTHERS}</ul>",
        f"<ul>{OTHERS}</ul>",
        '<p>上一篇：<a href="/1.html">另一条新闻的标题</a></p>',
        '<p>想看更多内容，请关注本报<a href="https://social.example/">官方微博</a>，每天都有更新。</p>',
        '<div><a href="https://shop.example/">广告 今年最值得买的十款电饭锅</a></div>',
        "<div>编辑：某某</div><div>请给这篇文章打分</div><div>已有若干人参加</div>",
        '<div class="comment-list"><p>这座桥早就该修了，我每天上班都要绕很远的路，实在不方便。</p></div>',
    ],
)
def test_what_follows_a_chinese_story_is_left_out(extra):
    assert lines(chinese(after=extra)) == STORY


@pytest.mark.parametrize(
    "extra",
    [
        "<div>Advertisement</div>",
        '<p>Read more: <a href="/other">Ferry fares to rise again in the spring</a></p>',
        '<div class="newsletter-box"><p>Get our morning briefing, free, on every working day of the year.</p></div>',
        '<div class="wp-block-button"><a href="https://shop.example/">Shop walking boots</a></div>',
        "<aside><p>A separate note from our sponsor, which has nothing to do with bridges.</p></aside>",
        f'<div style="display: none">{paragraphs(ENGLISH_STORY)}</div>',
        "<video>Your player is out of date.</video>",
    ],
)
def test_what_interrupts_an_english_story_is_left_out(extra):
    assert lines(english(within=extra)) == ENGLISH_STORY


@pytest.mark.parametrize(
    "sentence",
    [
        "法院认为，该图纸的版权所有者是设计院，施工方应当支付费用。",
        "编辑部昨天收到四十多封读者来信，多数赞成建桥。",
        "广告牌将在开工之前全部拆除，费用由业主承担。",
        "特此通知。",
        "河湾市交通运输局",
        "2026年3月5日",
        "联系人：综合科，联系电话：0000-1234567",
    ],
)
def test_a_closing_line_of_the_story_stays(sentence):
    assert lines(chinese(after=f"<p>{sentence}</p>")) == [*STORY, sentence]


def test_a_long_footer_does_not_beat_a_short_notice():
    notice = "因线路检修，本周六上午暂停办理业务。"
    footer = paragraphs(
        [
            "主办单位：河湾市人民政府办公室，承办单位：河湾市政务服务和大数据管理中心，地址：河湾市沿河路一号。",
            "版权所有，未经许可不得复制或建立镜像。建议使用较新的浏览器，以获得最好的浏览效果。",
        ]
    )
    html = page(f"{MENU}<div><h1>暂停服务通知</h1><div>{notice}</div></div><div>{footer}</div>", title="暂停服务通知")
    found = extract_article(html, URL)
    assert (found.text, found.obstacle) == (notice, None)


def test_comments_known_only_by_their_heading_do_not_beat_the_story():
    said = [f"Reader {n} here, and I have a great deal to say about bridges, ferries and fares. " * 3 for n in range(9)]
    assert lines(english(outside=f"<h3>9 Comments</h3><div>{paragraphs(said)}</div>")) == ENGLISH_STORY


def test_excerpts_of_other_stories_under_their_heading_are_left_out():
    excerpts = "".join(
        f'<div><a href="/{n}">Another story, number {n}</a></div><p>It opens with a sentence, as they all do.</p>'
        for n in range(3)
    )
    assert lines(english(after=f"<div><h4>You may also like</h4>{excerpts}</div>")) == ENGLISH_STORY


def test_a_story_split_by_adverts_is_joined():
    parts = [f'<div class="part">{paragraphs([text, text[::-1]])}</div>' for text in STORY]
    html = page(f"<h1>{HEADLINE}</h1><div>" + '<div class="ad">特价机票</div>'.join(parts) + "</div>", title=HEADLINE)
    assert lines(html) == [line for text in STORY for line in (text, text[::-1])]


@pytest.mark.parametrize(
    "body",
    [
        f'<div id="js_content" style="visibility: hidden; opacity: 0">{paragraphs(STORY)}</div>',
        f'<div style="display:none">{paragraphs(STORY)}</div>',
        f"<table><tr><td>{MENU}</td><td>{'<br><br>'.join(STORY)}</td></tr></table>",
        f"<form><div>{paragraphs(STORY)}</div></form>",
        f'<div><a href="/never-closed">{paragraphs(STORY * 3)}</div>',
        f"<div><object>{paragraphs(STORY * 3)}</div>",
        f"<button><div></button>{'<i></i>' * 200}<div>{paragraphs(STORY * 3)}</div>",
        f"<svg><div></svg><div>{paragraphs(STORY * 3)}</div>",
        f"</body></html><div>{paragraphs(STORY)}</div>",
        "<font>" * 400 + f"<div>{paragraphs(STORY)}</div>",
        f"<textarea>{paragraphs(STORY)}</textarea>",
        '<script type="application/ld+json">'
        + json.dumps({"@type": "NewsArticle", "articleBody": "\n".join(STORY)})
        + "</script>",
    ],
    ids=["wechat", "hidden", "table", "form", "link", "player", "button", "svg", "end", "deep", "textarea", "json-ld"],
)
def test_the_body_is_found_in_odd_markup(body):
    assert list(dict.fromkeys(lines(page(f"<h1>{HEADLINE}</h1>{body}", title=HEADLINE)))) == STORY


def test_paragraphs_folded_behind_read_more_stay():
    rest = [
        f"第{n}标段的施工单位已经进场，围挡和便道将在月底之前完成，届时会另行公告具体的封闭时间。" for n in range(3)
    ]
    assert lines(chinese(after=f'<div style="display:none">{paragraphs(rest)}</div>')) == STORY + rest


def test_streamed_parts_take_their_places():
    late = '<div hidden id="S:1"><p>The vote was eleven to two, with one member absent.</p></div>'
    found = lines(english(within='<template id="P:1"></template>', outside=late))
    assert found == [*ENGLISH_STORY[:2], "The vote was eleven to two, with one member absent.", ENGLISH_STORY[2]]


def test_control_characters_are_dropped():
    assert lines(chinese().replace("步行桥已", "步\x00行\x08桥&#8;\u200b已")) == STORY


def test_tables_lists_captions_and_pictures_keep_their_places():
    within = (
        '<figure><img src="a.jpg" alt="桥"><figcaption>东渡口效果图</figcaption></figure>'
        '<table><tr><th>桥名</th><th colspan="2">长度</th></tr><tr><td>东渡口</td><td></td><td>120米</td></tr></table>'
        '<ol start="3"><li>打桩</li><li><b>架梁</b></li></ol><pre>a  b\n  c</pre>'
    )
    found = extract_article(chinese(within=within), URL)
    assert found.html == (
        paragraphs(STORY[:2])
        + '<figure><p><img src="https://news.example/2026/a.jpg" alt="桥"></p><figcaption>东渡口效果图</figcaption>'
        '</figure><table><tr><th>桥名</th><th colspan="2">长度</th></tr><tr><td>东渡口</td><td></td><td>120米</td></tr>'
        '</table><ol start="3"><li>打桩</li><li><strong>架梁</strong></li></ol><pre>a  b\n  c</pre>'
        + paragraphs(STORY[2:])
    )
    assert "桥名\t长度\n东渡口\t120米\n" in found.text


def test_text_that_looks_like_markup_stays_text():
    within = '<p onclick="x()">Write &lt;script&gt; in the <a href="javascript:x()">box</a>, then press enter.</p>'
    html = extract_article(english(within=within), URL).html
    assert "<p>Write &lt;script&gt; in the box, then press enter.</p>" in html


def test_a_parsed_page_is_left_as_it_was():
    root = parse_html(chinese(after="<p>责任编辑：某某</p>"))
    assert extract_article(root, URL) == extract_article(root, URL)
    assert "责任编辑" in root.text_content()


PIECES = [
    *(
        f"<{slash}{tag}>"
        for tag in ("p", "div", "table", "tr", "td", "h1", "li", "pre", "title")
        for slash in ("", "/")
    ),
    *('<a href="http://[">', "<img src=x srcset=,>", "<br>", '<div hidden id="S:0">', '<template id="P:0">', "<!--"),
    *(HEADLINE, STORY[0], "相关阅读", "来源：", "责任编辑：某某", "2026-13-45", "\ud800", "&#xd800;", "下一页"),
]


@given(st.lists(st.sampled_from(PIECES), max_size=40), st.sampled_from([URL, "", "http://["]))
def test_any_markup_gives_text_or_an_obstacle(pieces, url):
    found = extract_article("".join(pieces), url)
    assert found.obstacle or found.text or found.pictures
    assert (found.title + found.html).encode().decode() == found.title + found.html
