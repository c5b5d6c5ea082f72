import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from extranet_agent.extraction.templates.features import add_features
from extranet_agent.extraction.templates.fields import MIN_FIT, learn_template, read_fields
from extranet_agent.extraction.templates.forests import equivalence_forests
from extranet_agent.extraction.templates.stored import dump_template, load_template, notation
from extranet_agent.extraction.templates.tokens import tokens
from extranet_agent.extraction.templates.tree import build_tree
from extranet_agent.html.parsing import parse_html
from extranet_agent.pages.sizes import measure_pages
from extranet_agent.settings.fetching import Fetching
from shared.errors import InputError
from tests.extranet_agent.extraction.templates.government_lists import government_page
from tests.extranet_agent.extraction.templates.pages import day, notice, office, redesigned_notice, title
from tests.support.needs import program


def learn(pages):
    return learn_template([parse_html(page) for page in pages])


def read(template, page):
    return read_fields(template, parse_html(page))


@pytest.fixture(scope="module")
def template():
    return learn(notice(n, f"<tr><th>有效期</th><td>{n}年</td></tr>" * (n % 2)) for n in range(1, 9))


def test_dates_and_links_are_single_tokens():
    words = [word[0] for word in tokens("Rate 4 on 2025-03-04 09:30 at https://example.org/a?b=1 来源：新华社")]
    assert words == ["Rate", "4", "on", "2025-03-04 09:30", "at", "https://example.org/a?b=1", "来源", "：", "新华社"]


def test_labels_name_the_fields_of_an_unseen_page(template):
    fields = read(template, notice(40)).fields
    assert fields["发布时间"] == (f"{day(40)} 09:30",)
    assert fields["来源"] == (office(40),)
    assert fields["索引号"] == ("QH-0040",)
    assert fields["标题"] == (title(40),)
    assert "有效期" not in fields


def test_an_optional_row_is_read_where_it_stands(template):
    assert read(template, notice(40, "<tr><th>有效期</th><td>五年</td></tr>")).fields["有效期"] == ("五年",)


def test_navigation_and_advertising_give_no_columns(template):
    values = "".join(value for values in read(template, notice(40)).fields.values() for value in values)
    assert not [word for word in ("首页", "限时特价", "办公室") if word in values]


@pytest.mark.parametrize("stray", ["<div>", '<div class="banner"><b>维护公告</b></div>', "<font>"])
def test_a_stray_element_costs_no_field(template, stray):
    assert read(template, notice(40).replace("<h1>", stray + "<h1>")).fields["索引号"] == ("QH-0040",)


def test_another_design_does_not_fit(template):
    assert read(template, redesigned_notice(40)).fit < MIN_FIT <= read(template, notice(40)).fit


def book(number, reviews):
    stock = f'<em class="left">{number} left</em>' if number % 2 else f'<s class="gone">back in week {number}</s>'
    rows = "".join(f"<li><b>reader{number}{n}</b><i>Stars: {n + 1}</i></li>" for n in range(reviews))
    return f"<h1>Book {number}</h1><p>Author: Writer {number}</p><div>{stock}</div><ul>{rows}</ul>"


def test_repetition_and_alternatives_are_learned():
    learned = learn(book(n, 1 + n % 4) for n in range(8))
    outline = [line.strip() for line in notation(learned.root)]
    assert "* <li>" in outline
    assert {"| <em.left>", "| <s.gone>"} & set(outline)
    fields = read(learned, book(21, 7)).fields
    assert fields["Author"] == ("Writer 21",)
    assert fields["Stars"] == tuple("1234567")
    assert fields["left"] == ("21 left",)


def test_a_stored_template_reads_like_the_learned_one(template):
    text = dump_template(template)
    assert read(load_template(text), notice(41)) == read(template, notice(41))
    assert dump_template(load_template(text)) == text
    assert '"name": "来源"' in text


def test_a_newer_format_is_refused(template):
    with pytest.raises(InputError, match="Upgrade"):
        load_template(json.dumps(json.loads(dump_template(template)) | {"format": 2}))


@pytest.mark.parametrize("text", ["", "[]", '{"format": 1}', '{"format": "x"}', "[" * 100_000], ids=range(5))
def test_a_damaged_template_is_refused(text):
    with pytest.raises(InputError, match="damaged"):
        load_template(text)


PIECES = ["<div>", "</div>", "<p class=a>", "<table><tr><th>", "<td>", "<tr>", "<b>", "</b>", "<br>", "<a href=x>"]
PIECES += ["</a>", "<h1>", "<li>", "来源：", "：", "By: ", "2025-01-02", "新华社", "x", " | ", "（", "<title>"]


@given(st.lists(st.lists(st.sampled_from(PIECES), max_size=40).map("".join), min_size=1, max_size=4))
def test_any_pages_give_a_template_that_survives_storing(pages):
    learned = learn(pages)
    stored = load_template(dump_template(learned))
    assert [read(stored, page) for page in pages] == [read(learned, page) for page in pages]


def test_very_deep_pages_are_learned_and_stored():
    pages = ["<div>" * 1500 + f"来源：{office(n)}" for n in range(3)]
    assert read(load_template(dump_template(learn(pages))), pages[1]).fields["来源"] == (office(1),)


def test_sizes_part_rows_that_markup_cannot_and_no_site_is_contacted(web):
    program("chromium", package="chromium")
    root = parse_html(
        f'<link rel="stylesheet" href="{web.url("/a.css")}"><style>@import "{web.url("/b.css")}";'
        "p {width: 300px; height: 40px} p:nth-child(even) {width: 80px; height: 2px}</style>"
        f'<div>{"<p></p>" * 4}</div><img src="{web.url("/c.png")}"><script>fetch("{web.url("/d")}")</script>'
    )
    sizes = measure_pages(Fetching(allow_hosts=("127.0.0.1",)), [root])
    assert [sizes[row] for row in root.iter("p")] == ["300x40", "80x2"] * 2
    assert not web.requests

    def forests(tree):
        add_features(tree)
        return len(equivalence_forests(tree.children[-1].children[0].children))

    assert (forests(build_tree(root)), forests(build_tree(root, sizes))) == (1, 2)


def test_learning_does_without_a_missing_browser(tmp_path):
    assert measure_pages(Fetching(browser_path=str(tmp_path / "absent")), [parse_html(notice(1))]) == {}


def test_the_breadcrumb_and_the_imprint_stay_behind():
    notice = "<div><p>发布机构：市政府办公室</p><h1>通知公告：{}</h1><p>发文字号：某政发〔2024〕{}号</p></div>"
    template = learn_template([parse_html(government_page(notice.format(title(n), n))) for n in range(4)])
    assert [column.name for column in template.columns if column.crosses and column.labelled] == [
        "发布机构",
        "发文字号",
    ]


def test_a_page_may_list_more_values_than_any_example_did():
    def book(number, *authors):
        links = ", ".join(f'<a href="/by/{name}">{name}</a>' for name in authors)
        return parse_html(f"<h1>Book {number}</h1><p><b>Authors:</b> {links}</p><p>Pages: {number}00</p>")

    template = learn_template([book(n, name) for n, name in enumerate(["Ann Lee", "Bo Chen", "Cy Park"], 1)])
    assert read_fields(template, book(4, "Di Ross", "Ed Vale")).fields["Authors"] == ("Di Ross", "Ed Vale")
