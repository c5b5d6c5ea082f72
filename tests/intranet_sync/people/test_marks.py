import io
import sqlite3
import threading
from contextlib import closing

import docx

from intranet_sync.database import DATABASE
from intranet_sync.people.models import Pick
from intranet_sync.web import middleware
from tests.support.library import stored
from tests.support.portal import agree, headlines, notices, texts


def test_marks_belong_to_one_reader(each_database, person, plain):
    li, wang = person("li"), person("wang")
    li.get(plain.link)
    li.post(plain.link + "star/", {"on": "1"})
    li.post(plain.link + "tags/", {"tags": "能源， weekly ,,能源"})
    li.post("/saved/add/?q=wind&page=4", {"name": "风电"})

    assert headlines(li.get("/browse/?show=unread")) == ["港口吞吐量增长"]
    for path in ("/saved/", "/browse/?show=starred", "/search/?q=wind&tag=能源"):
        assert headlines(li.get(path)) == [plain.title]
        assert headlines(wang.get(path)) == []
    assert texts(li.get("/saved/"), "//aside//a") == ["风电", "#weekly 1", "#能源 1"]
    assert texts(li.get("/"), "//a[@href='/search/?q=wind']") == ["风电"]
    assert "put commas" in notices(li.post(plain.link + "tags/", {"tags": "长" * 41}, follow=True))

    li.post(plain.link + "read/", {"on": "0"})
    li.post(plain.link + "star/", {"on": "0"})
    agree(li, li.post("/saved/forget/", {"tag": "weekly"}))
    assert len(headlines(li.get("/browse/?show=unread"))) == 2
    assert texts(li.get("/saved/"), "//article | //aside//a") == ["风电", "#能源 1"]
    li.post("/read/", {"items": plain.item})
    assert len(headlines(li.get("/browse/?show=unread"))) == 1


def test_reading_goes_on_while_an_import_holds_the_database(portal_home, person, plain, monkeypatch):
    monkeypatch.setattr(middleware, "WRITE_WAIT_MILLISECONDS", 10)
    reader = person("li")
    with closing(sqlite3.connect(portal_home.path / DATABASE, isolation_level=None)) as importer:
        importer.execute("BEGIN IMMEDIATE")
        assert len(headlines(reader.get("/"))) == 2
        assert texts(reader.get(plain.link), "//h1") == [plain.title]
        assert reader.post(plain.link + "star/", {"on": "1"}).status_code == 302
        assert reader.post(plain.link + "pick/", {"on": "1"}).status_code == 503
    for thread in threading.enumerate():
        if thread.name == "waiting-writes":
            thread.join()
    assert plain.title not in headlines(reader.get("/browse/?show=unread"))


def test_a_briefing_becomes_word_in_the_chosen_order(person, plain, rich):
    reader = person("li", language="zh-CN")
    for picked in (plain, rich, rich, stored("https://news.example/port")):
        reader.post(picked.link + "pick/", {"on": "1"})
    _, bank, port = Pick.objects.values_list("id", flat=True)
    typed = {"title": "每日要情/一", "introduction": "供参阅\x0b。", "full_text": "on", f"remark-{bank}": "请关注。"}
    reader.post("/briefing/", {**typed, "action": f"up {bank}"})
    reader.post("/briefing/", {**typed, "action": f"remove {port}"})
    assert texts(reader.get("/briefing/"), "//ol//h2 | //ol//textarea") == [rich.title, "请关注。", plain.title, ""]

    def downloaded(fields):
        return docx.Document(io.BytesIO(reader.post("/briefing/", {**fields, "action": "download"}).content))

    document = downloaded(typed)
    lines = [paragraph.text for paragraph in document.paragraphs]
    headings = [paragraph.text for paragraph in document.paragraphs if paragraph.style.name == "Heading 1"]
    assert headings == [f"1. {rich.title}", f"2. {plain.title}", "资料来源"]
    assert {"每日要情/一", "供参阅。", "请关注。", "2. 第二", "见风电和公报。", "原文已撤下。"} <= set(lines)
    assert lines[-2] == f"[1] 海港日报. {rich.title}[EB/OL]. (2024年3月6日)[2024年3月5日]. {rich.url}."
    assert [[cell.text for cell in row.cells] for row in document.tables[0].rows] == [["项目", "三月"], ["", "9.6%"]]
    assert len(document.inline_shapes) == 1

    short = downloaded({})
    assert (len(short.tables), len(short.inline_shapes)) == (0, 1)
    agree(reader, reader.post("/briefing/", {"action": "clear"}))
    assert not Pick.objects.exists()
