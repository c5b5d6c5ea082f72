import pytest

from extranet_agent.extraction.templates.pager import awaits_pager, has_scripted_pager, next_list_page
from extranet_agent.extraction.templates.records import find_list
from extranet_agent.html.parsing import parse_html
from tests.extranet_agent.extraction.templates.pages import MENU, day, listing, office, page, rows, title

URL = "https://example.org/list/"
NUMBERS = range(20, 26)
HOT = (
    '<div class="side"><ul>' + "".join(f'<li><a href="/hot/{n}">{title(n)}</a></li>' for n in range(3)) + "</ul></div>"
)

LAYOUTS = {
    "items": ("<ul>{}</ul>", '<li><span>{day}</span><a href="{link}">{title}</a></li>'),
    "table": (
        "<table><tr><th>序号</th><th>标题</th><th>单位</th><th>日期</th></tr>{}</table>",
        '<tr><td>{n}</td><td><a href="{link}">{title}</a></td><td><a href="o{n}">{office}</a></td><td>{day}</td></tr>',
    ),
    "stock links": ("<table>{}</table>", '<tr><td>{title}</td><td>{day}</td><td><a href="{link}">查看</a></td></tr>'),
    "a table for each": ("{}", '<table><tr><td><a href="{link}">{title}</a></td><td>{day}</td></tr></table>'),
    "definitions": ("<dl>{}</dl>", '<dt><a href="{link}">{title}</a></dt><dd>{office} {day}</dd>'),
    "bare lines": ("<div>{}</div>", '<a href="{link}">{title}</a> ({day})<br>'),
    "cards": ("{}", '<a class="card" href="{link}"><img src="{n}.png"><h3>{title}</h3><p>{day}</p></a>'),
    "cut titles": ("<ul>{}</ul>", '<li><a href="{link}" title="{title}">{title:.9}...</a><i>{day}</i></li>'),
    "scripted links": ("<ul>{}</ul>", """<li><a href="#" onclick="window.open('{link}')">{title}</a> {day}</li>"""),
    "category first": ("<ul>{}</ul>", '<li><a href="/c/{n}">[公告]</a><a href="{link}">{title}</a><b>{day}</b></li>'),
    "calendar leaves": (
        "<ul>{}</ul>",
        '<li><div><b>{day_alone}</b><i>{day:.7}</i></div><a href="{link}">{title}</a></li>',
    ),
    "xml island": (
        '<script type="text/xml"><datastore><recordset>{}</recordset></datastore></script>',
        '<record><![CDATA[<li><a href="{link}">{title}</a><span>{day}</span></li>]]></record>',
    ),
}


@pytest.mark.parametrize("name", LAYOUTS)
def test_records_are_found_beside_a_menu_and_a_side_list(name):
    whole, row = LAYOUTS[name]
    markup = "".join(
        row.format(n=n, link=f"../n/{n}.html", title=title(n), day=day(n), day_alone=day(n)[-2:], office=office(n))
        for n in NUMBERS
    )
    found = find_list(parse_html(page(whole.format(markup), side=HOT)), URL)
    assert [(record.title, record.link, record.date) for record in found.records] == [
        (title(n), f"https://example.org/n/{n}.html", day(n)) for n in NUMBERS
    ]
    assert found.convincing


def test_search_results_give_one_link_each_and_a_summary():
    summary = "Crews will work through the night, and the road is expected to open again on Monday."
    results = "".join(
        f'<li><a href="https://site{n}.example/">Harbour bridge repairs, week {n}</a><p>{summary}</p>'
        f'<a href="/cache?id={n}">Cached</a> <a href="/more?site={n}">More pages from this site</a></li>'
        for n in range(8)
    )
    records = find_list(parse_html(page(f"<ol>{results}</ol>")), URL).records
    assert [(record.link, record.summary) for record in records] == [
        (f"https://site{n}.example/", summary) for n in range(8)
    ]


def test_a_known_list_is_found_with_one_record_left():
    shapes = find_list(parse_html(listing(NUMBERS, side=HOT)), URL).shapes
    last = find_list(parse_html(listing([7], side=HOT)), URL, shapes)
    assert [(record.title, record.date) for record in last.records] == [(title(7), day(7))]
    assert last.familiar


def test_a_menu_in_the_old_lists_place_is_not_taken_for_it():
    shapes = find_list(parse_html(listing(NUMBERS)), URL).shapes
    found = find_list(parse_html(page(f'<ul class="news">{MENU}</ul><ol>{rows(NUMBERS)}</ol>')), URL, shapes)
    assert [record.title for record in found.records] == [title(n) for n in NUMBERS]
    assert not found.familiar


@pytest.mark.parametrize("html", ["", "plain words", page("<p>暂无内容</p>"), "<div>" * 5000 + '<a href="/x">x</a>'])
def test_a_page_without_a_list_convinces_nobody(html):
    assert not find_list(parse_html(html), URL).convincing


WRITTEN = (
    "<script>var currentPage = {};var countPage = 3;"
    'document.write("<a href=\\"index"+"_" + nextPage + "."+"shtml\\">下一页</a>");</script>'
)
PAGERS = {
    '<a href="p0">上一页</a><a href="p2">下一页 &gt;</a><a href="p9">尾页</a>': "p2",
    '<a href="?page=2"><img alt="下页"></a>': "?page=2",
    '<a href="p2" rel="next">→</a>': "p2",
    '<a href="p2">« Older posts</a>': "p2",
    '<a href="p2">Next 20 results</a>': "p2",
    '<b>1</b> <a href="p2">2</a> <a href="p3">3</a>': "p2",
    '<a href="p2">›</a><a href="p9">»</a>': "p2",
    '<a class="next" href="p2"></a>': "p2",
    """<a href="javascript:;" onclick="location.href='p2'">下一页</a>""": "p2",
    '<script>createPageHTML(9, 0, "index", "html");</script>': "index_1.html",
    '<script>createPageHTML(1200, 0, "default", "htm");</script>': "default_1.htm",
    "<script>createPageHTML('page_div', 2, 2, 'list', 'shtml', 30);</script>": None,
    """<a href="javascript:turn('list.html', 2)">下一页</a>""": None,
    WRITTEN.format(0): "index_1.shtml",
    WRITTEN.format(2): None,
    '<a href="#">下一页</a>': None,
    '<a href="p2">下一篇</a>': None,
    '<a href="p2">Next steps for the harbour</a>': None,
    '<table class="calendar"><tr><td><a href="d1">1</a> <a href="d2">2</a> <a href="d3">3</a></table>': None,
}


@pytest.mark.parametrize(("pager", "onward"), PAGERS.items())
def test_next_page(pager, onward):
    assert next_list_page(parse_html(listing(NUMBERS, pager)), URL, 1) == (URL + onward if onward else "")


@pytest.mark.parametrize(
    ("attributes", "scripted"),
    [
        ('href="javascript:turn(2)"', True),
        ('href="javascript:;" data-page="2"', True),
        ('href="javascript:;" data-page="2" class="next disabled"', False),
        ('href="javascript:void(0)"', False),
    ],
)
def test_a_scripted_pager_is_told_from_a_disabled_one(attributes, scripted):
    assert has_scripted_pager(parse_html(listing(NUMBERS, f"<a {attributes}>下一页</a>"))) is scripted


@pytest.mark.parametrize(
    ("pager", "awaited"),
    [
        ('<div class="page"><script>writePager(9, 0)</script></div>', True),
        ('<div class="pagination"></div>', False),
        (WRITTEN.format(2), False),
        ('<div class="page"><script>createPageHTML(1, 0, "index", "html")</script></div>', False),
    ],
)
def test_a_browser_is_wanted_only_for_a_pager_that_is_not_understood(pager, awaited):
    assert awaits_pager(parse_html(listing(NUMBERS, pager))) is awaited


@pytest.mark.parametrize("name", ["items", "table", "a table for each", "bare lines", "cards", "calendar leaves"])
def test_a_new_column_with_one_dated_record_is_a_list(name):
    whole, row = LAYOUTS[name]
    markup = row.format(n=7, link="../n/7.html", title=title(7), day=day(7), day_alone=day(7)[-2:], office=office(7))
    found = find_list(parse_html(page(whole.format(markup))), URL)
    assert [(record.title, record.date) for record in found.records] == [(title(7), day(7))] and found.convincing


@pytest.mark.parametrize("holder", ["<nav>{}</nav>", "<header><nav></nav>{}</header>", "<div>{}</div>"])
def test_products_beat_a_menu_of_the_whole_shop_and_their_colours_are_no_records(holder):
    menu = "".join(f'<li><a href="/c/{n}">Outdoor department {n}</a></li>' for n in range(550))
    cards = "".join(
        "<li>"
        + "".join(f'<a href="/p/{n}?variant={n}{colour}">Trail jacket, model {n}</a>' for colour in range(3))
        + f"<span>${n}9.00</span></li>"
        for n in range(30)
    )
    html = f"{holder.format(f'<ul>{menu}</ul>')}<main><h1>Jackets</h1><ol>{cards}</ol></main>"
    assert [record.link for record in find_list(parse_html(html), URL).records] == [
        f"https://example.org/p/{n}?variant={n}0" for n in range(30)
    ]
