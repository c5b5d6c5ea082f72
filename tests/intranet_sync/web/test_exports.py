import csv
import io

import docx
import feedparser

from intranet_sync.web.views import tables
from tests.support.library import article, deliver, stored
from tests.support.portal import agree, texts


def rows_of(response):
    assert response.content.startswith(b"\xef\xbb\xbf")
    return list(csv.reader(io.StringIO(response.content.decode("utf-8-sig"))))


def test_results_export_as_csv_that_cannot_run(portal_home, person, plain, monkeypatch):
    deliver(portal_home, article("https://news.example/sum", "=SUM(A1)", "港口, 数字"))
    reader = person("li", language="zh")
    assert [row[0] for row in rows_of(reader.get("/stories.csv?q=港口&order=date"))] == [
        "标题",
        "'=SUM(A1)",
        "港口吞吐量增长",
    ]
    monkeypatch.setattr(tables, "MOST_STORIES", 2)
    assert "只有前 2 行" in rows_of(reader.get("/stories.csv"))[-1][0]


def test_fields_make_one_table(each_database, portal_home, person, plain):
    deliver(
        portal_home, article("https://news.example/rail", "铁路", "货运", fields={"线路": ("京沪",), "增幅": ("3%",)})
    )
    reader, port = person("li"), stored("https://news.example/port")
    assert texts(reader.get(port.link), "//table//tr") == ["港口宁波舟山", "增幅=1+1"]
    assert rows_of(reader.get(port.link + "fields.csv"))[1][:3] == [port.title, "宁波; 舟山", "'=1+1"]
    assert [row[:4] for row in rows_of(reader.get("/records.csv"))] == [
        ["Title", "线路", "增幅", "港口"],
        ["铁路", "京沪", "3%", ""],
        [port.title, "", "'=1+1", "宁波; 舟山"],
    ]
    assert texts(reader.get("/records/?q=货运"), "//tbody//a") == ["铁路"]


def test_a_token_opens_the_feed_and_the_api_until_it_is_revoked(portal_home, person, plain):
    deliver(portal_home, article("https://news.example/tag", "<b>Wind</b> \uffff", "a <b> & c"))
    owner, program = person("li"), person()
    assert program.get("/api/v1/stories/").status_code == 401
    [secret] = texts(owner.post("/account/", {"purpose": "intranet"}), "//*[@id='secret']")
    assert secret not in owner.get("/account/").text
    bearer = {"Authorization": f"Bearer {secret}"}

    atom = program.get("/feed.atom", {"token": secret})
    feed = feedparser.parse(atom.content)
    assert not feed.bozo
    assert secret not in atom.text
    assert [entry.link.endswith(plain.link) for entry in feed.entries] == [False, True, False]
    assert feed.entries[0].summary == "a &lt;b&gt; &amp; c"

    found = program.get("/api/v1/stories/?q=offshore&size=1", headers=bearer).json()
    assert ([story["id"] for story in found["stories"]], found["total"]) == ([plain.item], 1)
    assert program.get(f"/api/v1/articles/{plain.item}/", headers=bearer).json()["text"] == "Offshore wind is cheap."
    assert len(program.get("/api/v1/sources/", headers=bearer).json()["sources"]) == 2
    assert "size" in program.get("/api/v1/stories/?size=101", headers=bearer).json()["error"]
    assert "error" in program.get("/api/v1/articles/absent/", headers=bearer).json()
    assert program.post("/api/v1/stories/", headers=bearer).status_code == 405
    assert program.get("/account/", headers=bearer).status_code == 302

    assert person("wang").post("/account/", {"revoke": 1}).status_code == 404
    agree(owner, owner.post("/account/", {"revoke": 1}))
    assert program.get("/api/v1/stories/", headers=bearer).status_code == 401


def test_a_briefing_keeps_emphasis_and_deeply_nested_words(portal_home, person):
    body = (
        "<p> Up <b>nine <i>per</i> </b> cent to 10<sup>6</sup> <s>tons</s> </p>"
        f"<table><tr><th>Port<td><p>A</p><em>B</em></table>{'<div>' * 300}deep{'</div>' * 300}<p>last</p>"
    )
    deliver(portal_home, article("https://news.example/marks", "Marks", html=body))
    reader = person("li")
    reader.post(stored("https://news.example/marks").link + "pick/", {"on": "1"})
    document = docx.Document(io.BytesIO(reader.post("/briefing/", {"action": "download", "full_text": "on"}).content))

    def runs(paragraph):
        switches = ("bold", "italic", "superscript", "strike")
        return [(run.text, *(name for name in switches if getattr(run.font, name))) for run in paragraph.runs]

    paragraphs = {paragraph.text: paragraph for paragraph in document.paragraphs}
    assert runs(paragraphs["Up nine per cent to 106 tons"]) == [
        *[("Up ",), ("nine ", "bold"), ("per", "bold", "italic"), (" ", "bold")],
        *[("cent to 10",), ("6", "superscript"), (" ",), ("tons", "strike")],
    ]
    cells = document.tables[0].rows[0].cells
    assert [runs(cell.paragraphs[0]) for cell in cells] == [[("Port", "bold")], [("A ",), ("B", "italic")]]
    assert {"deep", "last"} <= paragraphs.keys()


def test_the_data_page_has_the_records_of_the_list_that_led_to_it(portal_home, person, plain):
    table = "<p>铁路货运量上升。</p><table><tr><td>9%</table>"
    deliver(portal_home, article("https://news.example/rail", "铁路", html=table, fields={"增幅": ("9%",)}))
    reader = person("li")
    for query, titles in {"type=tables": ["铁路"], "type=pictures": [], "q=港口集装箱增长": ["港口吞吐量增长"]}.items():
        assert texts(reader.get(f"/records/?{query}"), "//td/a") == titles, query
        assert len(reader.get(f"/records.csv?{query}").text.splitlines()) == 1 + len(titles)


def test_a_program_that_asks_for_marks_with_no_token_is_told_so(portal_home, person, plain):
    portal_home.write_settings("web", {"open_reading": True})
    for path in ("/api/v1/stories/", "/feed.atom", "/stories.csv", "/records.csv"):
        for query in ("show=unread", "tag=a", "subscription=a"):
            assert person().get(f"{path}?{query}").status_code == 401, (path, query)
