"""A notice's own parts stay, whatever they sound like and whatever the markup calls them."""

import pytest

from extranet_agent.extraction.article.extract import extract_article
from extranet_agent.extraction.article.marks import Gap
from tests.support.articles import HEADLINE, MENU, STORY, chinese, page, paragraphs

URL = "https://www.hewan.example/tz/t7.html"
TITLE = "关于步行桥施工的通告"
SIGNATURE = paragraphs(["河湾市财政局", "2026年3月6日"])
TABLE = "<table><tr><td>序号</td><td>学校</td></tr><tr><td>1</td><td>东岸中学</td></tr></table>"
LINKS = '<li><a href="/a.html">关于甲的通知</a></li><li><a href="/b.html">关于乙的通知</a></li>'


def read(body, after="", title=TITLE, byline="<div>发布时间：2026-03-05</div>"):
    article = f'<div><h1>{title}</h1>{byline}<div class="content">{body}</div>{after}</div>'
    return extract_article(page(f"{MENU}{article}<div>版权所有 河湾市</div><script>a()</script>", title=title), URL)


def within(markup):
    return read(paragraphs(STORY[:2]) + markup + paragraphs(STORY[2:]))


@pytest.mark.parametrize(
    ("markup", "words"),
    [
        ("<p>3.广告</p>", "3.广告"),
        ("<p>请扫码关注“河湾招考”，3月9日前确认。</p>", "3月9日前"),
        ('<p>关键词：不超过5个，见<a href="/g.html">规范</a>。</p>', "不超过5个"),
        ('<p class="time">报名时间：3月9日至12日</p>', "报名时间"),
        ('<div class="contact-info"><p>电话：12345</p></div>', "12345"),
        (f'<div class="rank">{TABLE}</div>', "东岸中学"),
        (f"<form>{TABLE}</form>", "东岸中学"),
        (f'<div style="display:none">{TABLE}</div>', "东岸中学"),
        (f"<h3>一、废止的文件</h3><ul>{LINKS}</ul>", "关于乙"),
        ('<p>金额：<input value="12万" readonly><input type="checkbox" checked disabled>是</p>', "12万☑是"),
        ("<p>请点击<button>提交</button>按钮。</p>", "点击提交按钮"),
        ("<p><m:oMath><m:f><m:fPr></m:fPr><m:num>360</m:num><m:den>12</m:den></m:f></m:oMath></p>", "360/12"),
    ],
)
def test_what_stands_between_its_paragraphs_stays(markup, words):
    assert words in within(markup).text


@pytest.mark.parametrize(
    ("markup", "words"),
    [
        ("<p>特别声明：本次招聘不委托任何平台举办培训班。</p>", "培训班"),
        ("<p>审核：3月9日至3月12日</p>", "3月12日"),
        ('<p>报送邮箱：</p><p><a href="mailto:a@b.example">a@b.example</a></p>', "a@b.example"),
        ('<p>相关链接：</p><p><a href="/bm">报名入口</a></p>' + SIGNATURE, "财政局"),
        (f"<footer>{SIGNATURE}</footer>", "财政局"),
        ("<h3>河湾市财政局</h3>", "财政局"),
    ],
)
def test_its_last_lines_stay_and_the_sites_do_not(markup, words):
    text = read(paragraphs(STORY) + markup + paragraphs(["责任编辑：王明", "【打印】【关闭】"])).text
    assert words in text and "王明" not in text and "打印" not in text


@pytest.mark.parametrize("line", ["二、发布日期：2026年3月1日", "截止：2026-03-12"])
def test_its_first_line_stays(line):
    assert read(paragraphs([line, *STORY])).text.startswith(line)


@pytest.mark.parametrize("row", ["<p>第{}项 {}</p>", "<p>9:{:02} {}</p>"], ids=["annex", "timetable"])
def test_parts_in_boxes_of_their_own_are_one_notice(row):
    annex = "".join(row.format(n, STORY[1]) for n in range(50))
    text = read(paragraphs(STORY[:1]), f"<div>{annex}</div><div>{SIGNATURE}</div>").text
    assert text.startswith(STORY[0]) and text.count(STORY[1]) == 50 and text.endswith("2026年3月6日")


@pytest.mark.parametrize(
    ("markup", "path"),
    [
        ('<object><param name="src" value="/f/a.pdf"></object>', "/f/a.pdf"),
        ('<embed type="application/pdf" src="/api/77">', "/api/77"),
        ('<iframe src="/pdfjs/viewer.html?file=/api/77"></iframe>', "/api/77"),
        ('<script>show("W020260305123.pdf")</script>', "/tz/W020260305123.pdf"),
        ('<script>var files = "./P1.doc,./P2.xls".split(",")</script>', "/tz/P2.xls"),
        ('<p><a href="#" data-url="/u/a.docx">申报表</a></p>', "/u/a.docx"),
        ('<p>附件：<a href="/api/8a8a">申报表</a></p>', "/api/8a8a"),
    ],
)
def test_a_file_is_found_however_it_is_offered(markup, path):
    assert within(markup).attachments[-1][0] == f"https://www.hewan.example{path}"


@pytest.mark.parametrize(
    ("markup", "gap", "count"),
    [
        ('<p>附件：<a href="javascript:;">1.申报表</a></p><p><a href="javascript:;">2.汇总表</a></p>', Gap.FILE, 2),
        ('<p><a href="ftp://f.example/a.doc">申报表</a></p>', Gap.FILE, 1),
        ('<iframe src="/t.html" width="100%" height="0"></iframe>', Gap.FRAME, 1),
        ('<iframe width="100%" height="800"></iframe>', Gap.FRAME, 1),
        ('<div id="chart" style="height:400px"></div>', Gap.DRAWING, 1),
        ('<div style="background:url(/poster.jpg);height:900px"></div>', Gap.PICTURE, 1),
        ("<svg><g>" + '<path d="M0 0"/>' * 30 + "</g></svg>", Gap.DRAWING, 1),
    ],
)
def test_what_cannot_be_had_is_marked(markup, gap, count):
    assert within(markup).html.count(gap.text) == count


def test_a_rare_character_set_as_a_picture_stays():
    assert len(within('<p>王<img src="/z.png" width="16" height="16">同志任局长。</p>').pictures) == 1


@pytest.mark.parametrize(
    ("title", "text"),
    [
        ("停水通知", "明天上午停水，请提前储水。"),
        ("成绩查询", "成绩已发布，考生请登录系统查询，忘记密码的请联系教务处。"),
        ("谨防诈骗", "凡来电称请输入短信验证码的，均为诈骗。"),
        ("Exam results", "Results are out. Log in to the portal to view your marks."),
    ],
)
def test_a_short_undated_notice_is_not_refused(title, text):
    found = read(paragraphs([text]), title=title, byline="")
    assert (found.obstacle, found.text) == (None, text)


@pytest.mark.parametrize(
    "pager",
    [
        '<select><option value="t7.html">1</option><option value="t7_1.html">2</option></select>',
        """<button onclick="location.href='t7_1.html'">下一页</button>""",
        '<a href="t7_1.html">Weiter</a>',
        '<script>var currentPage = 0; var countPage = 3; pager("t7")</script>',
    ],
)
def test_a_later_page_is_known_by_its_name(pager):
    assert read(paragraphs(STORY), pager).possible_next_page == URL.replace("t7", "t7_1")


@pytest.mark.parametrize(
    "link", ["""<a href="javascript:post('p','2')">2</a>""", '<a href="#" data-page="2">下一页</a>']
)
def test_pages_turned_by_script_are_marked(link):
    assert Gap.LATER_PAGES.text in read(paragraphs(STORY), f"<div>{link}</div>").text


ITEMS = {
    "time last": "<div><p>{text}</p><span>昨天 10:{n:02}</span></div>",
    "dated": "<div><h3>第{n}条</h3><p>{text}</p><span>2026-03-05</span></div>",
    "excerpt": '<div><p>{text}<a href="/n/{n}.html">[详细]</a></p></div>',
}


def beside_stream(frame, item):
    stream = "".join(item.format(n=n, text=STORY[1] * 3) for n in range(25))
    return extract_article(page(frame.format(f"<h1>{HEADLINE}</h1><p>{STORY[0]}</p>", stream), title=HEADLINE), URL)


@pytest.mark.parametrize("item", ITEMS.values(), ids=ITEMS)
@pytest.mark.parametrize(
    "frame",
    ["<div>{0}</div><div>{1}</div>", "<div>{1}</div><div>{0}</div>", "<div>{0}<h2>7×24快讯</h2><div>{1}</div></div>"],
    ids=["beside", "before", "headed"],
)
def test_a_stream_of_any_shape_stays_out(frame, item):
    assert beside_stream(frame, item).text == STORY[0]


@pytest.mark.parametrize(
    ("frame", "item"),
    [
        ('<div>{0}</div><div class="news-content">{1}</div>', ITEMS["dated"]),
        ("<div>{0}<div>{1}</div></div>", '<a href="/n/{n}.html"><div>{n}{text}</div></a>'),
    ],
)
def test_the_item_stays_where_the_stream_may_be_its_own(frame, item):
    assert beside_stream(frame, item).text.startswith(STORY[0])


def test_the_last_change_does_not_stand_in_for_an_ambiguous_date():
    head = '<meta property="article:modified_time" content="2026-12-23">'
    assert extract_article(chinese(byline="Posted 01/04/2024", head=head), URL).particulars.published is None
