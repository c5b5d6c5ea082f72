"""No part of a body goes for another's size, and what cannot be carried leaves a mark."""

import pytest

from extranet_agent.extraction.article.extract import extract_article
from extranet_agent.extraction.article.marks import Gap
from extranet_agent.extraction.article.obstacles import Obstacle
from extranet_agent.html import parsing
from shared.disarm.markup import body_text, clean_body
from tests.support.articles import HEADLINE, MENU, STORY, chinese, page, paragraphs

URL = "https://news.example/n/7.html"
OPENING = "经专家评审，现将拟获奖项目予以公示，公示期为3月5日至3月12日。"
CLOSING = ["如有异议，请于3月12日前向办公室书面反映。", "联系电话：000-0000000", "河湾市教育局", "2026年3月5日"]
REMARK = "学生测量了屋顶面积和全年降水，设计了三座蓄水池，每年节水约九百吨。"


def table(rows, remark="合格"):
    cells = "".join(f"<tr><td>第{n}项</td><td>东岸中学</td><td><p>{remark}</p></td></tr>" for n in range(rows))
    return f"<table><tr><th>名称</th><th>学校</th><th>说明</th></tr>{cells}</table>"


LARGE_PARTS = {
    "table": table,
    "table of sentences": lambda rows: table(rows, REMARK),
    "wrapped table": lambda rows: f"<div><p>拟获奖名单</p><div>{table(rows)}</div></div>",
    "list": lambda rows: "<div><ol>" + "".join(f"<li>第{n}项 东岸中学</li>" for n in range(rows)) + "</ol></div>",
    "table of links": lambda rows: table(rows, f'<a href="/n/1.html">{REMARK}</a>'),
    "regulation": lambda rows: f"<section>{paragraphs(f'第{n}项 {REMARK}' for n in range(rows))}</section>",
}


def notice(middle, tag="p", closing=CLOSING):
    opening, *rest = (f"<{tag}>{text}</{tag}>" for text in (OPENING, *closing))
    body = f"<h1>关于拟获奖项目的公示</h1><div>发布时间：2026-03-05</div><div>{opening}{middle}{''.join(rest)}</div>"
    return page(f"{MENU}<div>{body}</div><div>版权所有 河湾市教育局</div>", title="关于拟获奖项目的公示_河湾市教育局")


@pytest.mark.parametrize("part", LARGE_PARTS.values(), ids=LARGE_PARTS)
@pytest.mark.parametrize(("rows", "tag", "start"), [(3, "p", 0), (130, "p", 1), (130, "div", 1), (1_000, "p", 0)])
def test_a_notice_keeps_what_stands_round_its_large_part(part, rows, tag, start):
    closing = CLOSING[start:]
    lines = extract_article(notice(part(rows), tag, closing), URL).text.split("\n")
    assert (lines[0], lines[-len(closing) :]) == (OPENING, closing)
    assert sum(line.startswith("第") for line in lines) == rows


@pytest.mark.parametrize(("lead", "rows"), [("<p>经清理，决定废止的文件共有三件，目录如下：</p>", 3), ("", 200)])
def test_a_list_of_links_that_the_notice_leads_into_stays(lead, rows):
    links = "".join(f'<li><a href="/n/{n}.html">关于第{n}批项目的通知</a></li>' for n in range(rows))
    text = extract_article(notice(f"{lead}<ol>{links}</ol>"), URL).text
    assert text.startswith(OPENING) and text.endswith(CLOSING[-1]) and text.count("批项目") == rows


def test_a_table_of_names_and_values_keeps_its_other_rows_beside_a_long_one():
    long = paragraphs(f"第{n}项 {REMARK}" for n in range(200))
    rows = {"项目名称": "蓄水池", "公告内容": long, "截止时间": "3月12日", "联系电话": "000-0000000"}
    cells = "".join(f"<tr><td>{name}</td><td>{value}</td></tr>" for name, value in rows.items())
    text = extract_article(page(f"<h1>{HEADLINE}</h1><table>{cells}</table>", title=HEADLINE), URL).text
    assert text.startswith("项目名称") and text.endswith("000-0000000")


@pytest.mark.parametrize(("limit", "size"), [("MAX_TAGS", 2_000), ("MAX_CHARACTERS", 10_000)])
def test_a_page_past_a_limit_loses_whole_rows_and_says_where(monkeypatch, limit, size):
    monkeypatch.setattr(parsing, limit, size)
    found = extract_article(notice(table(500)), URL)
    for text in (found.text.replace("\t", " "), body_text(clean_body(found.html))):
        before, after = (part.strip().split("\n") for part in text.split(Gap.PAST_LIMIT.text))
        assert before[0] == OPENING and before[-1].endswith("合格")
        assert after[0].startswith("第4") and after[-4:] == CLOSING and "第499项" in "".join(after)


def test_a_page_nested_past_the_parsers_depth_says_so():
    assert Gap.PAST_LIMIT.text in extract_article(chinese(after="<div>深" * 3_000), URL).text


ITEMS = {
    "linked": '<div><a href="/n/{n}.html">另一条新闻的标题，第{n}条</a><p>{text}</p></div>',
    "timed": "<div><span>10:{n:02}</span><p>{text}</p></div>",
    "listed": '<ul><li><span>10:{n:02}</span><a href="/n/{n}.html">另一条新闻的标题</a><p>{text}</p></li></ul>',
    "flat": "<p>【另一条新闻的标题，第{n}条】{text}</p>",
    "datelined": "<p>河湾社3月5日电，{text}</p>",
}


def stream(item):
    return "".join(item.format(n=n, text=REMARK * 4) for n in range(25))


@pytest.mark.parametrize("item", ITEMS.values(), ids=ITEMS)
@pytest.mark.parametrize("frame", ["<div>{}</div><div>{}</div>", "<div>{}<div>{}</div></div>"], ids=["beside", "under"])
def test_a_short_item_beats_a_stream_of_other_news(item, frame):
    html = page(frame.format(f"<h1>{HEADLINE}</h1><div>{paragraphs(STORY[:1])}</div>", stream(item)), title=HEADLINE)
    assert extract_article(html, URL).text == STORY[0]


@pytest.mark.parametrize("item", ITEMS.values(), ids=ITEMS)
def test_items_in_the_storys_own_box_stay(item):
    text = extract_article(chinese(within=f"<div>{stream(item)}</div>"), URL).text
    assert text.count(REMARK) == 100 and STORY[0] in text and STORY[2] in text


@pytest.mark.parametrize(
    ("markup", "mark"),
    [
        ('<iframe src="/t.html" width="600"></iframe>', Gap.FRAME.markup("https://news.example/t.html")),
        ('<video><source src="/v.mp4"></video>', Gap.VIDEO.markup("https://news.example/v.mp4")),
        ('<embed src="/v.swf">', Gap.OBJECT.markup("https://news.example/v.swf")),
        ('<svg viewBox="0 0 9 9"><text>东岸</text><text>120</text></svg>', Gap.DRAWING.markup("", "东岸 120")),
        ('<p data-formula="a+b"><svg width="5.1ex"></svg></p>', Gap.FORMULA.markup("", "a+b")),
        ('<img src="file:///C:/Temp/1.png" alt="流程图">', Gap.PICTURE.markup("", "流程图")),
        ('<p><a href="javascript:get(7)">名单.xls</a></p>', Gap.FILE.markup()),
        (f"""<script>document.write('<p class=\\"a\\">{OPENING}</p>');</script>""", Gap.WRITTEN.markup("", OPENING)),
    ],
)
def test_what_cannot_be_carried_is_marked_in_its_place(markup, mark):
    found = extract_article(chinese(within=markup), URL)
    before, after = found.html.split(mark)
    assert STORY[1] in before and STORY[2] in after and "<mark>" in clean_body(found.html)


@pytest.mark.parametrize(
    "markup",
    [
        '<iframe src="/count" width="0" height="0"></iframe>',
        '<iframe src="/x" style="display:none"></iframe>',
        '<div class="advert"><iframe src="/x"></iframe></div>',
        '<svg viewBox="0 0 1024 1024"><path d="M0 0"/></svg>',
    ],
)
def test_icons_counters_and_adverts_leave_no_mark(markup):
    assert "<mark>" not in extract_article(chinese(within=markup), URL).html


def test_a_frame_with_a_new_address_is_no_new_content():
    one, other = (extract_article(chinese(within=f'<iframe src="/x?{n}"></iframe>'), URL) for n in (1, 2))
    assert one.content_hash == other.content_hash


def test_a_notice_that_is_only_a_frame_is_kept():
    html = page('<div><h1>名额分配表</h1><div><iframe src="/t.html"></iframe></div></div><script>a()</script>')
    found = extract_article(html, URL)
    assert found.obstacle is None and "/t.html" in found.html


@pytest.mark.parametrize(
    ("parts", "gap"),
    [
        ({"after": "".join(f'<p><a href="/{n}.pdf">表{n}</a></p>' for n in range(101))}, Gap.MORE_FILES),
        ({"after": '<p><a href="javascript:turn(2)">下一页</a></p>'}, Gap.LATER_PAGES),
    ],
    ids=["files", "pages"],
)
def test_what_is_missing_at_the_end_is_marked(parts, gap):
    assert extract_article(chinese(**parts), URL).html.endswith(f"<p>{gap.markup()}</p>")


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ("<math><mi>S</mi><mo>=</mo><mfrac><mn>360</mn><mn>12</mn></mfrac></math>", "S=360/12"),
        ("<math><mn>1</mn><mfrac><mn>1</mn><mrow><mi>a</mi><mo>+</mo><mn>2</mn></mrow></mfrac></math>", "1(1/(a+2))"),
        ("<math><msqrt><msup><mi>x</mi><mn>2</mn></msup></msqrt></math>", "√(x^2)"),
        ('<script type="math/tex">a^2</script>', "a^2"),
        ("3×10<sup>4</sup>吨CO<sub>2</sub>, 1<sup>st</sup>", "3×10^4吨CO2, 1st"),
        ('10<span style="vertical-align:super">-3</span>', "10^-3"),
    ],
)
def test_a_formula_keeps_its_meaning_as_text(markup, text):
    found = extract_article(chinese(within=f"<p>{markup}</p>"), URL)
    assert found.text.split("\n")[2] == body_text(clean_body(found.html)).split("\n")[2] == text


@pytest.mark.parametrize(
    ("markup", "html"),
    [
        ('<p><strong>甲<span style="FONT-WEIGHT: normal">{}</span></strong></p>', "<p><strong>甲</strong>{}</p>"),
        (
            '<p><b style="font-weight:400">{}<i style="font-weight:700;font-style:normal">甲</i></b></p>',
            "<p>{}<strong>甲</strong></p>",
        ),
        ('<h3><span style="font-weight:normal">{}</span></h3>', "<p>{}</p>"),
    ],
)
def test_a_style_can_undo_what_a_tag_says(markup, html):
    assert html.format(REMARK) in extract_article(chinese(within=markup.format(REMARK)), URL).html


def test_a_headline_may_be_broken_over_lines_and_have_a_hidden_copy():
    body = f"<div><p>{HEADLINE[:7]}<br>{HEADLINE[7:]}</p>{paragraphs(STORY)}</div>"
    found = extract_article(page(f'{body}<div class="title" hidden>{HEADLINE[:-2]}</div>', title=HEADLINE), URL)
    assert (found.title, found.text.split("\n")) == (HEADLINE, STORY)


@pytest.mark.parametrize("standby", ["", '<img src="/plain.png">'])
def test_a_picture_that_word_drew_is_carried_once(standby):
    drawn = f'<p><v:shape><v:imagedata src="/drawn.png"></v:imagedata></v:shape>{standby}</p>'
    [picture] = extract_article(chinese(within=drawn), URL).pictures
    assert picture.endswith("/plain.png" if standby else "/drawn.png")


def test_a_page_that_a_script_writes_whole_is_still_left_to_the_browser():
    markup = f"<html><body><div><script>document.write('<p>{OPENING}{REMARK}</p>')</script></div></body></html>"
    assert extract_article(markup, URL).obstacle is Obstacle.SCRIPT_SHELL
