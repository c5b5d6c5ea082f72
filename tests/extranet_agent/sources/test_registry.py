"""Adding, changing, importing and exporting sources. Nothing here makes a request."""

import sys
from datetime import date

import pytest

from extranet_agent import secrets
from extranet_agent.model.errors import AlreadyAdded, SourceError
from extranet_agent.operations.source_files import import_file
from extranet_agent.sources import registry
from extranet_agent.sources.import_export import as_csv, as_opml
from extranet_agent.store import sources as stored
from shared.errors import GapferryError
from shared.home import Home
from tests.support.sources import SAMPLES, Desk

FEED = "https://news.example.com/feed"
SHEET = (
    f'名称,网址,分类,包含词,截止日期\n镕喆日报,{FEED},财经,"专项债、地方债",2027/3/1\n示例厅,www.example.org,政府,,\n'
)


def imported(desk, tmp_path, data):
    (tmp_path / "list.csv").write_bytes(data.encode() if isinstance(data, str) else data)
    return import_file(desk, tmp_path / "list.csv")


@pytest.mark.parametrize(
    ("typed", "kind", "location"),
    [
        (f' "{FEED}" ', "auto", FEED),
        ("news.example.com/feed", "auto", FEED),
        (f"feed:{FEED}", "auto", FEED),
        ("imaps://a@example.org@mail.example.org", "imap", "imaps://a@example.org@mail.example.org:993/INBOX"),
        (SAMPLES / "mail", "mail", str(SAMPLES / "mail")),
        ((SAMPLES / "mail/f5bot.eml").as_uri(), "mail", str(SAMPLES / "mail/f5bot.eml")),
        (SAMPLES / "feeds/jsonfeed.json", "feed", str(SAMPLES / "feeds/jsonfeed.json")),
        (SAMPLES / "feeds/sitemap-news.xml", "sitemap", str(SAMPLES / "feeds/sitemap-news.xml")),
    ],
)
def test_a_location_as_typed(desk, typed, kind, location):
    source = desk.add(typed)
    assert (source.kind, source.location) == (kind, location)


@pytest.mark.parametrize(
    ("location", "fields", "cause"),
    [
        ("alerts.eml", {}, "file or folder that exists"),
        ("ftp://example.org/feed", {}, "not a web address"),
        ("专项债", {}, "--kind keyword"),
        ("imaps://mail.example.org", {}, "imaps://USER@HOST"),
        (SAMPLES / "feeds/subscriptions.opml", {}, "source import"),
        (SAMPLES / "feeds/not-a-feed.xml", {}, "not a feed"),
        (FEED, {"kind": "imap"}, "cannot be a source of the kind imap"),
        (FEED, {"schedule": "often"}, "not a schedule"),
        (FEED, {"zone": "Mars/Base"}, "not a time zone"),
        (FEED, {"types": ["video"]}, "types is wrong .choose from 'text'"),
        (FEED, {"max_age_days": 0}, "the least is 1"),
        (FEED, {"name": "a" * 201}, "the most is 200"),
        ("", {}, "it is empty"),
        (FEED, {"headers": {"X-Key": "a\r\nHost: b"}}, "headers is wrong"),
        (FEED, {"cookies": "{secret:absent}"}, "No secret"),
        (FEED, {"proxy": "socks5://example.org"}, "proxy must be"),
        (FEED, {"filter_file": "absent.toml"}, "is missing"),
        ("债", {"kind": "keyword", "providers": ["absent"]}, "no provider"),
        ("imaps://a@mail.example.org", {"oauth_url": "http://login.example.org/token"}, "clear text"),
        (SAMPLES / "mail", {"request": "r1"}, "not a web address"),
        ("imaps://a@mail.example.org", {"request": "r1"}, "not a web address"),
        (FEED, {"request": "r1", "cookies": "a=1"}, "request from the portal"),
    ],
)
def test_a_mistake_is_refused_at_once_with_its_cause(desk, location, fields, cause):
    with pytest.raises(GapferryError, match=cause):
        desk.add(location, **fields)
    assert (stored.all_sources(desk.db), secrets.names(desk.home)) == ([], [])


def test_a_location_is_added_once_but_each_request_has_its_own_source(desk):
    first = desk.add(FEED)
    with pytest.raises(AlreadyAdded) as refusal:
        desk.add("NEWS.example.com/feed")
    assert refusal.value.source_id == first.id
    desk.add(FEED, request="r1")
    with pytest.raises(SourceError, match="Several sources match"):
        registry.find(desk.db, FEED)
    with pytest.raises(SourceError, match="No source"):
        registry.find(desk.db, "\udcff")


def test_a_new_location_starts_over_and_a_new_name_does_not(desk):
    source = desk.add(FEED, kind="feed")
    stored.save_cursor(desk.db, source.id, {"etag": "a"})
    desk.edit(source, name="News")
    assert stored.cursor(desk.db, source.id) == {"etag": "a"}
    moved = desk.edit(source, location="www.example.org")
    assert (moved.kind, moved.name, stored.cursor(desk.db, source.id)) == ("auto", "News", {})


def test_a_folder_inside_the_home_moves_with_it(agent_home, tmp_path):
    (agent_home.path / "inbox").mkdir()
    with Desk(agent_home) as desk:
        source = desk.add(agent_home.path / "inbox")
    with Desk(Home.open("agent", agent_home.path.rename(tmp_path / "moved"))) as desk:
        assert desk.get(source).location == str(tmp_path / "moved" / "inbox")
        with pytest.raises(AlreadyAdded):
            desk.add(tmp_path / "moved" / "inbox")


def test_secrets_made_for_a_source_go_with_it_and_the_operators_stay(desk):
    secrets.put(desk.home, "key", "value")
    source = desk.add(FEED, cookies="a=1", headers={"X-Key": "{secret:key}"})
    source = desk.edit(source, cookies="a=2")
    assert sorted(secrets.get(desk.home, name) for name in secrets.names(desk.home)) == ["a=2", "value"]
    registry.remove(desk.db, desk.home, source)
    assert secrets.names(desk.home) == ["key"]
    actions = [row[0] for row in desk.db.execute("SELECT action FROM audit")]
    assert actions == ["source-add", "source-edit", "source-remove"]


def test_a_secret_is_its_owners_alone_and_its_name_is_no_path(desk):
    secrets.put(desk.home, "邮箱", "value")
    [file] = (desk.home.path / "secrets").iterdir()
    assert sys.platform == "win32" or file.stat().st_mode & 0o077 == 0
    with pytest.raises(GapferryError, match="Choose another"):
        secrets.put(desk.home, "../outside", "value")


@pytest.mark.parametrize(
    "data",
    [
        SHEET.encode(),
        SHEET.replace("\n", "\r\n").encode("gbk"),
        SHEET.encode("utf-8-sig"),
        SHEET.replace(",", "\t").encode("utf-16"),
        SHEET.replace(",", ";").encode(),
        ("信息源清单,,,,\n,,,,\n" + SHEET.replace("\n", ",\n,,,,\n")).encode("gbk"),
        SHEET.replace("网址", " URL（必填） ").replace("2027/3/1", "2027年3月1日").encode(),
    ],
    ids=["plain", "gbk", "bom", "unicode-text", "semicolons", "title-and-blank-rows", "other-words"],
)
def test_a_sheet_as_excel_saves_it(desk, tmp_path, data):
    result = imported(desk, tmp_path, data)
    assert result.problems == []
    assert [(one.name, one.location, one.category, one.any_terms, one.ends) for one in result.added] == [
        ("镕喆日报", FEED, "财经", ("专项债", "地方债"), date(2027, 3, 1)),
        ("示例厅", "https://www.example.org/", "政府", (), None),
    ]


def test_a_bare_list_of_addresses_or_of_keywords(desk, tmp_path):
    [named] = imported(desk, tmp_path, f"示例,{FEED}\n").added
    [keyword] = imported(desk, tmp_path, "关键词\n专项债\n").added
    assert (named.name, named.location, keyword.kind, keyword.location) == ("示例", FEED, "keyword", "专项债")


def test_a_cell_over_two_lines_is_read_and_an_unclear_number_is_not_guessed(desk, tmp_path):
    result = imported(desk, tmp_path, f'url,name,max-age\n{FEED}/1,"Example\nNews",30.0\n{FEED}/2,,1.000\n')
    assert [(source.name, source.max_age_days) for source in result.added] == [("Example News", 30)]
    assert "not a whole number" in result.problems[0].en


def test_a_bad_row_is_named_and_stops_no_other(desk, tmp_path):
    rows = f"url,ends,备注\n{FEED}/1,01/02/2027\n\n,2027-01-01\n{FEED}/3,,a,b\n{FEED}/4\n{FEED}/4\n"
    result = imported(desk, tmp_path, rows)
    assert ([source.location for source in result.added], result.already_there) == ([f"{FEED}/4"], 1)
    assert [problem.en[:13] for problem in result.problems] == ["Row 2: ends: ", "Row 4: It has", "Row 5: It has"]
    assert "备注" in result.notes[0].en


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"PK\x03\x04", "Save As"),
        (b"", "No column"),
        (b"a,b\n1,2", "No column"),
        (b"<rss/>", "neither"),
        (b"url,link", "same"),
    ],
)
def test_a_file_that_is_no_list_is_refused(desk, tmp_path, data, cause):
    with pytest.raises(SourceError, match=cause):
        imported(desk, tmp_path, data)


@pytest.mark.parametrize("language", ["en", "zh"])
def test_every_option_survives_a_csv_and_no_cell_is_a_formula(desk, tmp_path, monkeypatch, language):
    monkeypatch.setenv("GAPFERRY_LANG", language)
    options = {"schedule": "0 8 * * 1,3", "zone": "+08:00", "ends": "2027-03-01", "max_age_days": 9, "list_depth": 2}
    terms = {"any_terms": ["a b", "债"], "all_terms": ["c"], "none_terms": ["-d"], "types": ["text"], "paused": True}
    before = [
        desk.add(FEED, name="=1+1", headers={"Accept": "a, b", "Referer": FEED}, **options, **terms),
        desk.add("-spam 债", kind="keyword", providers=["bing-news"]),
        desk.add(SAMPLES / "mail", senders=["@example.org"]),
    ]
    data = as_csv(before)
    assert b'"=' not in data
    for source in before:
        registry.remove(desk.db, desk.home, source)
    after = imported(desk, tmp_path, data).added
    assert [source.changed(id="") for source in after] == [source.changed(id="") for source in before]


def test_opml_goes_in_and_out_with_its_folders(desk, tmp_path):
    added = import_file(desk, SAMPLES / "feeds/subscriptions.opml").added
    assert [source.category for source in added] == ["政府", "政府/财经", ""]
    with Desk(Home.create("agent", tmp_path / "other")) as other:
        again = imported(other, tmp_path, as_opml(added)).added
    assert [source.changed(id="") for source in again] == [source.changed(id="") for source in added]


def test_opml_cannot_name_a_file_on_this_machine(desk, tmp_path):
    (tmp_path / "mail.example").mkdir()
    outlines = f'<outline xmlUrl="{SAMPLES / "mail"}"/><outline xmlUrl="mail.example"/>'
    result = imported(desk, tmp_path, f"<opml><body>{outlines}</body></opml>")
    assert ([source.kind for source in result.added], len(result.problems)) == (["auto"], 1)
