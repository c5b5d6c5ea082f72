from datetime import timedelta

import pytest
from django.db.models import Q
from hypothesis import example, given
from hypothesis import strategies as st

from intranet_sync.library.index import inverted
from intranet_sync.library.models import Source
from intranet_sync.library.reading.filters import Filters
from intranet_sync.library.reading.search import results
from intranet_sync.library.reading.search.aliases import aliases_text, set_aliases
from intranet_sync.library.reading.search.query import Query
from intranet_sync.library.reading.search.results import matching_articles, search
from intranet_sync.library.visibility import Viewer
from shared.errors import InputError
from tests.support import documents
from tests.support.library import WHEN, article, deliver
from tests.support.shelf import find, names, url

pytestmark = pytest.mark.usefixtures("each_database")

TEXTS = {
    "bank": ("降准公告", "中国人民银行决定下调存款准备金率。A股市场应声上涨。"),
    "carbon": ("绿色转型", "各地提出碳达峰碳中和目标，推广5G网络和服务。"),
    "kimono": ("京都见闻", "她穿着和服走过街道。"),
    "taiwan": ("臺灣經濟", "半導體產業持續發展。"),
    "rates": ("Central banks are raising rates", "The PBOC held its interest rate at the Café summit."),
    "school": ("University news", "Interest in the exchange rate is growing."),
}


def marked(pieces):
    return "".join(f"[{piece.text}]" if piece.marked else piece.text for piece in pieces)


@pytest.fixture
def shelf(portal_home):
    deliver(portal_home, *(article(url(name), *content) for name, content in TEXTS.items()))


QUERIES = {
    "人民银行": "bank",
    "碳中和": "carbon",
    "银行": "bank",
    "碳": "carbon",
    "涨": "bank",
    "街": "kimono",
    "銀行": "bank",
    "半导体": "taiwan",
    "台湾": "taiwan",
    "A股": "bank",
    "ａ股市": "bank",
    "广5g网": "carbon",
    "RAISED": "rates",
    "cafe": "rates",
    "interest rate": "rates school",
    '"interest rate"': "rates",
    "“interest rates”": "rates",
    '"rate interest"': "",
    "interest -pboc": "school",
    "interest NOT pboc": "school",
    'rate -"exchange rate"': "rates",
    "银行 OR 半导体": "bank taiwan",
    "银行|半导体 产业": "taiwan",
    "银行 或 pboc": "bank rates",
    "银行，上涨": "bank",
    "银行\u3000半导体": "",
    "title:rate": "rates",
    "标题：公告": "bank",
    "title:银行": "",
    "title:京": "kimono",
    "-interest -和": "bank taiwan",
    '"银行决定': "bank",
    "公告中国": "bank",
    '"公告中国"': "",
    "？！": "",
}


def test_each_query_finds_exactly_its_articles(shelf):
    assert {query: " ".join(sorted(find(query))) for query in QUERIES} == QUERIES


def test_no_input_is_an_error(shelf):
    syntax = st.sampled_from([*"\"'()*^:-|%\\{}¦§·°\x00 “", "OR ", "NOT ", "NEAR", "title:", "银", "行", "rate"])

    @given(st.text() | st.lists(syntax).map("".join))
    @example("\ud800银行")
    @example("银行 OR " * 500)
    @example("x" * 100_000)
    @example("㍿ ﷺ ½ İ")
    def check(text):
        page = search(Viewer(), text)
        assert page.total == len(page.cards) <= len(TEXTS)

    check()


def test_any_stretch_of_a_text_finds_it_and_is_marked(portal_home):
    text = "据新华社3月5日电，GDP增长5.2%；A股、港股和B股（含ST股）均涨。"
    deliver(portal_home, article(url("mixed"), "快讯", text))
    edges = [
        at for at in range(len(text) + 1) if not (text[at - 1 : at + 1].isascii() and text[at - 1 : at + 1].isalnum())
    ]

    @given(st.sampled_from(edges), st.sampled_from(edges))
    def check(start, end):
        if query := Query.of(all_of=[text[start:end]]):
            (card,) = search(Viewer(), query).cards
            assert text[start:end].strip("，；、（）。.%") in [piece.text for piece in card.snippet if piece.marked]

    check()


def test_a_phrase_is_found_at_the_end_of_a_long_text(portal_home):
    deliver(portal_home, article(url("long"), "长文", "人民，民银，银行。" * 3000 + "\n最后是人民银行"))
    (card,) = search(Viewer(), "人民银行").cards
    assert marked(card.snippet).endswith("最后是[人民银行]")


def test_a_body_of_many_paragraphs_is_quoted_from_its_opening_or_its_end(portal_home):
    deliver(portal_home, article(url("long"), "长文", "开篇。\n" + "这是很长的一段话。\n" * 900 + "结语。"))
    first, last = (marked(search(Viewer(), word).cards[0].snippet) for word in ("开篇", "结语"))
    assert first.startswith("[开篇]。") and first.endswith("…") and last.endswith("[结语]。")


def test_a_text_with_more_distinct_tokens_than_a_tsvector_holds_is_searched(portal_home):
    characters = [chr(0x4E00 + 3 * number) for number in range(430)]
    text = "\n".join(first + first.join(characters) for first in characters)
    deliver(portal_home, article(url("vast"), "字表", f"{text}\n人民银行"), article(url("small"), "消息", "银行"))
    assert (find("人民银行"), find("银行 -人民"), find("铁路")) == (["vast"], ["small"], [])


def test_a_phrase_found_nowhere_is_tried_word_by_word(shelf):
    page = search(Viewer(), "银行上涨")
    assert (names(page.cards), page.loosened) == (["bank"], True)
    assert not search(Viewer(), "银行").loosened


def test_relevance_puts_titles_then_topics_then_mentions_then_accidents(portal_home):
    texts = {
        "title": ("和服的历史", "从奈良时代说起。"),
        "topic": ("京都", "和服很贵。和服很美。和服很难穿。"),
        "mention": ("见闻", "她穿着和服走过街道。"),
        "accident": ("产品和服务", "商品和服务，技术和服务，管理和服务。"),
    }
    days = (WHEN + timedelta(day) for day in range(4))
    deliver(portal_home, *(article(url(name), *text, published=next(days)) for name, text in texts.items()))
    assert find("和服") == list(texts)
    assert find("和服", order="date") == list(reversed(texts))


def test_the_very_word_ranks_above_another_with_its_stem(portal_home):
    deliver(portal_home, article(url("space"), "One", "An animal."), article(url("school"), "Two", "An animation."))
    assert find("animal") == ["space", "school"]


def test_matches_are_marked_in_the_text_as_written(portal_home):
    text = "前言。" * 80 + "他說…ﬁne，半導體很重要 <b>" + "後記。" * 80
    deliver(portal_home, article(url("a"), "半導體 Studies", text))
    (card,) = search(Viewer(), "半导体 study").cards
    assert marked(card.title) == "[半導體] [Studies]"
    snippet = marked(card.snippet)
    assert "他說…ﬁne，[半導體]很重要 <b>" in snippet
    assert snippet[0] == snippet[-1] == "…"
    assert len(snippet) < 130


def test_attachments_fields_and_document_numbers_are_searched(portal_home):
    files = {"预算.docx": documents.docx_bytes("专项资金分配方案")}
    details = {"document_number": "财预〔2024〕15号", "fields": {"中标人": ("远航公司",)}}
    deliver(portal_home, article(url("a"), "通知", "见附件。", attachments=files, **details))
    (card,) = search(Viewer(), "资金分配").cards
    assert card.file.name == "预算.docx"
    assert "专项[资金分配]方案" in marked(card.snippet)
    assert find("财预[2024]15号") == find("远航") == ["a"]


def test_filters_narrow_searches_and_listings_alike(portal_home):
    deliver(
        portal_home,
        article(url("a"), "电力一", "煤炭", source="Wire", category="能源", published=WHEN - timedelta(hours=1)),
        article(url("b"), "电力二", html="<table><tr><td>风能", source="Gazette", category="政策", published=WHEN),
        article(url("c"), "电力三", "水利", source="Wire", category="能源", published=WHEN + timedelta(9)),
    )
    wire = Source.objects.get(name="Wire").id
    for filters, expected in [
        (Filters(sources=(wire,)), ["c", "a"]),
        (Filters(categories=("政策",)), ["b"]),
        (Filters(sources=(wire,), categories=("政策",)), []),
        (Filters(sources=(10**30,)), []),
        (Filters(kinds=("tables", "pictures")), ["b"]),
        (Filters(kinds=("tab\x00",)), []),
        (Filters(since=WHEN), ["c", "b"]),
        (Filters(before=WHEN), ["a"]),
    ]:
        assert find("电力", filters, order="date") == find(" ", filters) == expected


@pytest.mark.parametrize("order", ["relevance", "date"])
def test_pages_hold_every_hit_once_however_the_index_is_walked(portal_home, monkeypatch, order):
    for name, value in {"_TIER_BATCH": 2, "_COUNTING_BATCH": 3, "COUNTED_STORIES": 10}.items():
        monkeypatch.setattr(results, name, value)
    hours = [number * 7 % 23 for number in range(23)]
    deliver(
        portal_home,
        *(
            article(
                url(hour),
                f"{'电力' * (hour % 2)}第{hour}期",
                f"电力 {hour}",
                published=WHEN + timedelta(hours=hour * 3),
            )
            for hour in hours
        ),
    )
    pages = [search(Viewer(), "电力", order=order, page=number, size=5) for number in range(1, 6)]
    found = [int(name) for page in pages for name in names(page.cards)]
    assert (found if order == "date" else sorted(found, reverse=True)) == sorted(hours, reverse=True)
    assert [page.has_next for page in pages] == [True] * 4 + [False]
    assert [(page.total, page.capped) for page in (pages[0], pages[-1])] == [(10, True), (23, False)]


def test_a_search_among_a_few_articles_gives_what_the_index_would(portal_home, monkeypatch):
    for name in ("_TIER_BATCH", "_COUNTING_BATCH"):
        monkeypatch.setattr(results, name, 2)
    texts = {0: ("电力", "水电"), 1: ("消息", "电力 风电"), 2: ("消息", "电力 煤炭"), 3: ("消息", "铁路")}
    deliver(
        portal_home,
        *(article(url(day), *texts.get(day, ("电力", "")), published=WHEN + timedelta(day)) for day in range(12)),
    )
    few = Filters(where=Q(url__in=[url(day) for day in texts]))
    assert find("电力 -煤炭", few) == ["0", "1"]
    assert find("电力 OR 铁路", few, order="date") == ["3", "2", "1", "0"]


def test_aliases_widen_terms_and_exclusions_but_not_quotations(shelf):
    assert set_aliases("\ufeff央行＝中国人民银行 = PBOC\r\n\r\n# 备注\r\n芯片，半導體,,\r\n") == 2
    assert aliases_text() == "央行 = 中国人民银行 = PBOC\n# 备注\n芯片 = 半導體"
    assert sorted(find("央行")) == sorted(find("pboc")) == ["bank", "rates"]
    assert find('"PBOC"') == ["rates"]
    assert find("interest -央行") == ["school"]
    (card,) = search(Viewer(), "芯片").cards
    assert (card.matched, marked(card.snippet)) == (("半導體 (芯片)",), "[半導體]產業持續發展。")


@pytest.mark.parametrize(
    "line",
    [
        '"Apple, Inc.",苹果,,',
        '苹果 , "Apple, Inc." ',
        "“Apple, Inc.”，苹果",
        "Apple, Inc. = 苹果",
        '"Apple, Inc."\t苹果',
    ],
)
def test_an_alias_may_hold_a_comma(line):
    set_aliases(line)
    set_aliases(aliases_text())
    assert sorted(aliases_text().split(" = ")) == ["Apple, Inc.", "苹果"]


def test_a_bad_line_of_aliases_is_named_and_nothing_is_saved():
    set_aliases("a1 = b1")
    with pytest.raises(InputError, match="Line 3"):
        set_aliases("x = y\n\nalone")
    assert aliases_text() == "a1 = b1"


def test_a_programmed_query_says_which_terms_matched(shelf):
    query = Query.of(all_of=["interest"], any_of=["exchange rate", "PBOC", "银行"], none_of=["OR"])
    cards = search(Viewer(), query, order="date").cards
    assert [card.matched for card in cards] == [("interest", "exchange rate"), ("interest", "PBOC")]
    assert list(matching_articles(Viewer(), query)) == [card.article.id for card in cards]
    assert find(Query.of(all_of=["interest"], none_of=["summit"])) == ["school"]
    assert find(Query.of()) == []


@pytest.mark.parametrize("opening", ["", "Café. ", "天气晴朗。" * 5000], ids=["plain", "accented", "long"])
def test_words_are_counted_in_the_whole_of_any_body(portal_home, opening):
    often = article(
        url("often"), "简讯", opening + "潮汐发电，潮汐很强，潮汐有规律。", published=WHEN - timedelta(days=9)
    )
    deliver(portal_home, often, article(url("once"), "快报", "今天观测到潮汐。"))
    assert find("潮汐") == ["often", "once"]


def test_a_word_in_a_credit_line_is_found(portal_home):
    deliver(portal_home, article(url("credit"), "快报", "今天观测到潮汐。\n责任编辑：海风"))
    assert find("海风") == ["credit"]


def test_hits_come_in_order_across_the_weeks_that_are_asked_first(portal_home, monkeypatch):
    monkeypatch.setattr(inverted, "_RECENT_ARTICLES", 2)
    days = [0, 1, 2, 9, 20, 21, 90, 150, 400]
    texts = {day: f"Day {day}: " + ("rate of interest" if day in (1, 90) else "interest of rate") for day in days}
    deliver(portal_home, *(article(url(day), "N", texts[day], published=WHEN - timedelta(day)) for day in days))
    index = inverted.open_index()
    for typed, expected in [("rate", days), ('"rate of interest"', [1, 90]), ('day -"interest of"', [1, 90])]:
        for skipped, limit in [(0, 1), (0, 6), (0, 20), (1, 20)]:
            high = inverted.next_day(inverted.position_of(WHEN - timedelta(expected[skipped])))
            positions = index.positions(Query.parse(typed).condition(), 0, high, limit)
            assert [WHEN.toordinal() - (one >> 32) for one in positions] == expected[skipped:][:limit]
