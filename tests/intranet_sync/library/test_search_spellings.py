"""However a word or a document number is written, in the text or in the query, the one finds the other."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from intranet_sync.library.index.inverted import IndexEntry, open_index
from intranet_sync.library.models import Attachment
from intranet_sync.library.reading.preview import preview
from intranet_sync.library.reading.search.aliases import set_aliases
from intranet_sync.library.reading.search.query import Query
from intranet_sync.library.reading.search.results import matching_articles, search
from intranet_sync.library.transactions import set_mark
from intranet_sync.library.visibility import Viewer
from tests.support import documents
from tests.support.library import article, deliver
from tests.support.shelf import find, url

pytestmark = pytest.mark.usefixtures("each_database")

SPELLINGS = [
    ("随着", "隨著", "隨着"),
    ("着力", "著力"),
    ("账户", "帳戶", "帐户", "賬戶"),
    ("炮击", "砲擊", "炮擊"),
    ("卫生", "衛生", "衞生"),
    ("规划", "規畫", "規劃"),
    ("身份证", "身分證"),
    ("复核", "覆核", "複核"),
    ("青年", "\u2ed8年", "\u2fad年"),
    ("二〇〇八年", "二○○八年"),
    ("Straße", "Strasse"),
    ("Łódź", "Lodz"),
    ("labour organisations", "labor organization"),
]


def marks(pieces):
    return [piece.text for piece in pieces if piece.marked]


def found(query):
    return " ".join(sorted(find(query)))


def test_every_spelling_finds_and_marks_every_other(portal_home):
    words = [word for group in SPELLINGS for word in group]
    deliver(portal_home, *(article(url(at), f"No. {at}", f"其{at}…“{word}”。") for at, word in enumerate(words)))
    for group in SPELLINGS:
        for typed in (*group, f'"{group[0]}"', Query.of(any_of=group[-1:])):
            cards = search(Viewer(), typed).cards
            assert sorted(" ".join(marks(card.snippet)) for card in cards) == sorted(group), typed
    assert len(find("其 -账户", size=50)) == len(words) - 4


def test_any_stretch_finds_a_text_whose_conversion_depends_on_neighbours(portal_home):
    text = "乾隆年間魏徵之名聲名狼藉瞭望乾燥的項鍊回覆計畫書"
    deliver(portal_home, article(url("a"), "Notes", f"…{text}"))
    assert [marks(card.snippet) for card in search(Viewer(), "乾").cards] == [["乾", "乾"]]

    @given(st.integers(0, len(text) - 2), st.integers(2, 6))
    def check(start, length):
        (card,) = search(Viewer(), f'"{text[start : start + length]}"').cards
        assert text[start : start + length] in marks(card.snippet)

    check()


def test_one_character_is_not_taken_for_another_word(portal_home):
    deliver(portal_home, article(url("a"), "计划", "乾隆年间，船沉了。"))
    assert [found(typed) for typed in ("画", "沈", "干", "乾")] == ["", "", "", "a"]


def test_an_attachment_and_its_preview_agree_with_search(portal_home):
    set_aliases("账户 = bank account")
    files = {"a.docx": documents.docx_bytes("請核對帳戶，依財辦會〔2020〕21號辦理")}
    deliver(portal_home, article(url("a"), "通知", "见附件。", attachments=files))
    for typed, expected in [("账户", "帳戶"), ("bank account", "帳戶"), ("财办会202021号", "財辦會〔2020〕21號")]:
        (card,) = search(Viewer(), typed).cards
        assert marks(card.snippet) == [expected]
        for words in (card.file.words, typed):
            (block,) = preview(Attachment.objects.get(), words).blocks
            assert marks(block.rows[0][0]) == [expected]


@pytest.fixture
def notices(portal_home):
    deliver(
        portal_home,
        article(url("own"), "会计通知", "2020年12月起报送99份。", document_number="财办会〔2020〕21号"),
        article(url("citing"), "转发", "现按财政部财办会[2020]第21号文件办理。"),
        article(url("river"), "预算通知", "河财预〔2023〕13号\n请于12月报送，共14项。"),
        article(url("order"), "条例", "中华人民共和国国务院令\n第七百零二号\n现予公布。"),
        article(url("numbered"), "公告", "即日起施行。", document_number="2021年第7号"),
        article(url("tax"), "减税", "见国家税务总局公告2023年第5号。"),
        article(url("storm"), "台风消息", "这是2023年第5号，世界杯 2022 年有 32 队。"),
    )


NUMBERS = {
    "财办会202021号": "citing own",
    "财办会〔2020〕21号": "citing own",
    "財辦會（２０２０）０２１號": "citing own",
    "财办会 [2020] 第 21 号": "citing own",
    "财 办 会 2020 21": "citing own",
    "财办会2020-21": "citing own",
    "财办会2020年第二十一号": "citing own",
    '"财办会【2020】21"': "citing own",
    "会计通知（财办会〔2020〕21号）": "own",
    "根据财办会[2020]21号文件": "own",
    "〔2020〕21号": "citing own",
    "文号：财办会 2020 21": "own",
    "文号：财办会": "own",
    "通知 -财办会[2020]21号": "river",
    "河财预[2023]第13号 OR 财办会202021号": "citing own river",
    "国务院令第702号": "order",
    "税务总局公告 2023年 5号": "tax",
    "台风 2023年第5号": "storm",
    "世界杯 2022 32": "storm",
    "奥运会 OR 世界杯 2022 32": "storm",
    "title:台风 2022 32": "storm",
    "-奥运会 2022 32": "storm",
    "财办会[2020]99号": "",
    "财办会 2020 12": "",
    "财办会20202号": "",
    "河财预〔2023〕14号": "",
    "财预〔2023〕13号": "",
    "国务院令第70号": "",
    "河财预〔12〕14号": "",
    "文号：2021年 第 7 号": "numbered",
    "税务总局公告2023年第6号": "",
}


def test_a_number_is_found_however_it_is_typed_and_no_other_is(notices):
    assert {typed: found(typed) for typed in NUMBERS} == NUMBERS


def test_a_notice_comes_before_those_that_cite_its_number(notices):
    own, citing = search(Viewer(), "财办会202021号").cards
    assert (own.article.title, marks(citing.snippet)) == ("会计通知", ["财办会[2020]第21号"])
    assert len(list(matching_articles(Viewer(), Query.of(any_of=["财办会 2020 21"])))) == 2


def test_an_alias_of_several_words_works_both_ways(portal_home):
    set_aliases("美联储 = Federal Reserve = Federal Reserve Board\n欧洲央行 = ECB")
    texts = {"zh": "美聯儲加息。", "en": "The Federal Reserve met.", "apart": "A federal nature reserve.", "ecb": "ECB"}
    deliver(portal_home, *(article(url(name), name, text) for name, text in texts.items()))
    expected = {
        "美联储": "en zh",
        "Federal Reserve": "apart en zh",
        "federal reserve board": "en zh",
        "加息 Federal Reserve": "zh",
        "Federal Reserve OR 欧洲央行": "ecb en zh",
        "ECB OR Federal Reserve": "ecb en zh",
        '"Federal Reserve"': "en",
        "Federal": "apart en",
    }
    assert {typed: found(typed) for typed in expected} == expected
    assert found(Query.of(all_of=["Federal", "Reserve"])) == "apart en zh"
    assert "zh" in find(Query.of(any_of=["Federal", "Reserve"]))
    *_, last = cards = search(Viewer(), "Federal Reserve").cards
    assert last.article.title == "apart"
    assert ("美联储 (Federal Reserve)",) in [card.matched for card in cards]


def test_an_earlier_index_finds_what_it_did_until_it_is_rebuilt(portal_home):
    deliver(portal_home, article(url("a"), "a", "砲擊，Straße，财办会〔2020〕21号"))
    index = open_index()
    old = "砲 砲击 击 straße 财 财办 办会 会 2020 21 号 ¦"
    index.put([IndexEntry(position, old) for position, _ in index.entries(range(9))])
    set_mark("index", "1")
    assert find("砲擊") == find("Straße") == find("财办会[2020]21号") == ["a"]
