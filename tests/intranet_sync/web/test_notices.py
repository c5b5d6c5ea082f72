"""A notice in the portal: its facts, its deadlines and its citations."""

import csv
import io
from datetime import date, time, timedelta

import pytest
from django.utils import timezone
from icalendar import Calendar

from bundle_format.payloads.article import Deadline
from intranet_sync.library import models
from intranet_sync.library.transactions import set_mark
from intranet_sync.library.upkeep.reindexing import reindex, unread_facts
from intranet_sync.web.marking import marked_body
from shared.disarm.markup import body_text
from tests.support.library import WHEN, article, deliver, revision, stored
from tests.support.outbound import Person
from tests.support.portal import agree, headlines, notices, submit, texts

TITLE, URL = "关于申报步行桥养护资金的通知", "https://hewan.example/funds"
SIGNED = "河湾市财政局\n河湾市交通运输局\n2024年3月4日"


def ahead(days):
    return timezone.localdate() + timedelta(days=days)


def written(day):
    return f"{day.year}年{day.month}月{day.day}日"


def funds_text(days):
    return f"河财预[2024]第13号\n各区要认真组织申报。请于{written(ahead(days))}17:00前报送材料。\n{SIGNED}"


def listed(client, query=""):
    return texts(client.get(f"/deadlines/{query}"), "//li[contains(@class, 'due')]//h2")


def events(client):
    return [one.decoded("dtstart") for one in Calendar.from_ical(client.get("/deadlines.ics").content).walk("vevent")]


@pytest.fixture
def funds(portal_home):
    """As a 1.0 agent sends it: with no facts."""
    deliver(portal_home, article(URL, TITLE, funds_text(5), origin="本网", published=WHEN))
    return stored(URL)


def test_a_notice_opens_with_its_facts_and_its_deadline_is_marked(each_database, funds, person):
    page = person("li").get(funds.link)
    assert texts(page, "//*[@id='facts']//dd") == [
        "河湾市财政局 河湾市交通运输局",
        "河财预〔2024〕第13号",
        "4 Mar 2024",
    ]
    assert texts(page, "//header//*[@class='byline']/b") == ["河湾市财政局、河湾市交通运输局"]
    assert "".join(texts(page, "//mark[@class='deadline']")) == f"请于{written(ahead(5))}17:00前报送材料。"
    assert funds.is_notice


def test_what_the_agent_read_stands_within_limits(each_database, portal_home):
    due = [Deadline(date=day, text="交\0" * 999, time="17:00:30+08:00") for day in (date(2024, 4, 1), date.max)]
    facts = {"issuers": ["省财政厅\n", "省财政厅"], "index_number": "7/2024", "deadlines": due, "lapses": date.min}
    deliver(portal_home, article(URL, TITLE, funds_text(5), published=WHEN, **facts))
    held = stored(URL)
    assert (held.issuers, held.index_number, held.lapses) == (["省财政厅"], "7/2024", None)
    assert [(one.date, one.time, one.text) for one in held.deadlines.all()] == [
        (date(2024, 4, 1), time(17), "交" * 121)
    ]


def test_reindex_reads_the_facts_of_an_older_library(funds, portal_home, person):
    models.Deadline.objects.all().delete()
    models.Article.objects.update(issuer="", number_key="", kinds="text")
    set_mark("facts", "unread")
    reader = person("li")
    assert "reindex" in notices(reader.get("/deadlines/"))
    reindex(portal_home)
    assert (listed(reader), stored(URL).is_notice, unread_facts()) == ([TITLE], True, None)


def test_reindex_clears_the_junk_among_a_notices_data_fields(portal_home):
    deliver(portal_home, article(URL, TITLE, "每天8：30开始办理。注：逾期不候。\n" + funds_text(5), published=WHEN))
    fields = [["点击量", ["次"]], ["8", ["30"]], ["注", ["逾期不候。"]], ["主题分类", ["财政"]]]
    models.Copy.objects.update(fields=fields)
    reindex(portal_home)
    assert models.Copy.objects.get().fields == fields[-1:]


@pytest.mark.parametrize(
    ("title", "text", "years"),
    [
        ("关于2019年申报的通知", "请于9月15日前报送。", [2019]),
        ("关于申报的通知", "河财〔2019〕3号\n请于9月15日前报送2020年预算。", [2019]),
        ("关于2025年度申报的通知", "请于9月15日前报送。", [2024]),
        ("关于申报的通知", "请于9月15日前报送，异议请自发布之日起7日内提出。", []),
        ("Notice of the 2019 awards", "Entries are due by September 15.", [2019]),
    ],
)
def test_an_undated_notice_is_of_the_year_that_it_speaks_of(portal_home, title, text, years):
    deliver(portal_home, article(URL, title, text))
    assert [one.date.year for one in stored(URL).deadlines.all()] == years


def test_a_stored_table_gives_its_deadlines_and_they_are_marked(portal_home, person):
    rows = [("事项", "责任单位", "完成时限"), ("自查", "各区", "2024年4月30日")]
    table = "".join("<tr>" + "".join(f"<td><p>{cell}</p></td>" for cell in row) + "</tr>" for row in rows)
    deliver(portal_home, article(URL, TITLE, html=f"<table>{table}</table>"))
    assert [one.date for one in stored(URL).deadlines.all()] == [date(2024, 4, 30)]
    assert "".join(texts(person("li").get(stored(URL).link), "//mark")) == "2024年4月30日"


def test_the_byline_falls_back_on_the_sources_name(portal_home, person):
    deliver(
        portal_home, article(URL, "步行桥通行", "今天通行。", origin="本站原创", source="河湾日报", author="浏览：12")
    )
    reader = person("li")
    for link in ("/browse/", stored(URL).link):
        (byline,) = texts(reader.get(link), "//*[@class='byline']")
        assert byline.startswith("河湾日报") and "浏览" not in byline


def test_issuer_and_number_are_prefixes_and_filters(each_database, funds, portal_home, person):
    deliver(
        portal_home,
        article(URL + "/news", "解读", "河湾市财政局解读河财预〔2024〕13号文件。", document_number="河财预〔2024〕1号"),
    )
    reader = person("li")
    for query in (
        *(
            "文号：河财预202413号",
            "number:河财预[2024]13号",
            "文号: 河财预 〔2024〕 第 13 号 申报",
            "文号:河财预 -文号:河财预20241",
        ),
        *("发文机关：财政局", "issuer:河湾市交通运输局", "發文機關：財政局 文号：河财预〔2024〕"),
    ):
        assert headlines(reader.get("/search/", {"q": query})) == [TITLE], query
    for query in ("文号：财预202413号", "发文机关：教育局", "发文机关：“财政局河湾”"):
        assert headlines(reader.get("/search/", {"q": query})) == [], query
    for narrowing in ({"issuer": "河湾市财政局"}, {"number": "河财预 2024 13"}):
        assert headlines(reader.get("/browse/", narrowing)) == [TITLE]
    assert "河湾市财政局" in texts(reader.get("/browse/"), "//aside//a/span")


def test_the_facts_are_columns_and_keys(funds, person):
    reader = person("li", language="zh")
    (row,) = csv.DictReader(io.StringIO(reader.get("/stories.csv").content.decode("utf-8-sig")))
    assert (row["发文机关"], row["成文日期"]) == ("河湾市财政局; 河湾市交通运输局", "2024-03-04")
    assert (row["发文字号"], row["截止日期"]) == ("河财预〔2024〕第13号", f"{ahead(5)} 17:00")
    for given in (
        reader.get("/api/v1/stories/").json()["stories"][0],
        reader.get(f"/api/v1/articles/{funds.item}/").json(),
    ):
        assert (given["issuer"], len(given["issuers"]), given["written"]) == ("河湾市财政局", 2, "2024-03-04")
        assert [(one["date"], one["time"]) for one in given["deadlines"]] == [(str(ahead(5)), "17:00:00")]


def test_a_dismissal_and_a_correction_are_the_readers_own(each_database, funds, person):
    reader, other, address = person("li"), person("wang"), f"{funds.link}deadlines/{ahead(5)}T1700/"
    reader.post(address, {"action": "dismiss"})
    assert (listed(reader), listed(reader, "?show=dismissed"), events(reader)) == ([], [TITLE], [])
    reader.post(address, {"action": "correct", "date": written(ahead(40)), "time": "９：３０"})
    assert (events(reader), events(other)) == ([ahead(40)], [ahead(5)])
    assert (
        not texts(reader.get("/"), "//*[@id='due-soon']") and TITLE in texts(other.get("/"), "//*[@id='due-soon']")[0]
    )
    assert "not a date" in notices(reader.post(address, {"date": "2026-02-30"}, follow=True))
    assert "not a time" in notices(reader.post(address, {"date": "2026-02-03", "time": "25:00"}, follow=True))
    reader.post(address, {"action": "reset"})
    assert events(reader) == [ahead(5)]


def test_a_stale_correction_is_asked_about(funds, person):
    reader = person("li")
    page = reader.get("/deadlines/")
    corrected = submit(reader, page, "correct", date=str(ahead(7)))
    asked = submit(reader, page, "correct", date=str(ahead(8)))
    assert f"{ahead(7)} 17:00" in asked.text and events(reader) == [ahead(7)]
    agree(reader, asked)
    asked = submit(reader, corrected, "reset")
    assert events(reader) == [ahead(8)]
    agree(reader, asked)
    assert events(reader) == [ahead(5)]


def test_a_moved_deadline_says_so_and_is_no_longer_dismissed(each_database, funds, portal_home, person):
    reader, address = person("li", language="zh"), f"{funds.link}deadlines/{ahead(5)}T1700/"
    reader.post(address, {"action": "dismiss"})
    earlier = [revision(TITLE, funds_text(5)), revision(TITLE, funds_text(9), fetched_at=WHEN + timedelta(1))]
    deliver(
        portal_home, article(URL, TITLE, funds_text(9) + "\n附件另发", earlier=earlier, fetched_at=WHEN + timedelta(2))
    )
    moved = f"已由 {written(ahead(5))} 17:00 改为 {written(ahead(9))} 17:00"
    for link in ("/deadlines/", funds.link, f"{funds.link}revisions/?number=2"):
        assert moved in reader.get(link).text
    assert "已修订" in notices(reader.post(address, {"action": "dismiss"}, follow=True))


def test_stars_and_subscriptions_narrow_the_deadlines(circle, funds, portal_home):
    others = {"关于教师招聘的公告": 2, "关于校服采购的公告": 3}
    for title, days in others.items():
        deliver(portal_home, article(f"{URL}/{days}", title, f"{title}：报名截止时间为{written(ahead(days))}。"))
    reader = Person(portal_home, "li")
    assert listed(reader) == [*others, TITLE]
    reader.post(funds.link + "star/", on="1")
    assert listed(reader) == [TITLE]
    reader.subscribe(name="校服", any_terms="校服")
    assert (listed(reader), len(listed(reader, "?show=all"))) == (["关于校服采购的公告", TITLE], 3)
    assert "1 outside your subscriptions and stars" in reader.get("/").text


def test_due_soon_names_a_date_in_the_news_only_to_who_follows_it(funds, portal_home, person):
    deliver(portal_home, article(URL + "/news", "旧版公交卡将停用", f"市民须在{written(ahead(2))}前办理换卡。"))
    reader = person("li")
    (box,) = texts(reader.get("/"), "//*[@id='due-soon']")
    assert TITLE in box and "公交卡" not in box and "1 in articles other than notices" in box
    assert listed(reader) == ["旧版公交卡将停用", TITLE]
    reader.post(stored(URL + "/news").link + "star/", {"on": "1"})
    assert "公交卡" in texts(reader.get("/"), "//*[@id='due-soon']")[0]


def test_a_reprint_gives_no_second_deadline(funds, portal_home, person):
    deliver(portal_home, article(URL + "/copy", TITLE, funds_text(5), published=WHEN))
    reader = person("li")
    assert listed(reader) == [TITLE]
    reader.post(f"{stored(URL + '/copy').link}deadlines/{ahead(5)}T1700/", {"action": "dismiss"})
    assert listed(reader) == []


def repeal(name, title, source="Daily"):
    text = f"{name}：新办法自2025年2月1日起施行，原河财预〔2024〕<b>13</b>号同时废止。"
    return article(f"{URL}/{name}", title, html=f"<p>{text}</p><p>河湾市财政局</p><p>2025年1月6日</p>", source=source)


def test_a_citation_links_and_only_a_real_notice_repeals(each_database, portal_home, person):
    deliver(portal_home, repeal("draft", "关于公开征求养护办法意见的通知"))
    reader, draft = person("li"), stored(URL + "/draft")
    assert not texts(reader.get(draft.link), "//a[@class='cited']")
    deliver(portal_home, article(URL, TITLE, funds_text(5)))
    link = stored(URL).link
    assert "".join(texts(reader.get(draft.link), f"//a[@class='cited'][@href='{link}']")) == "河财预〔2024〕13号"
    assert texts(reader.get(link), "//*[@id='cited-by']//a") == [draft.title]
    assert "Repealed" not in reader.get(link).text
    deliver(portal_home, repeal("final", "关于印发桥梁管理规定的通知"))
    assert "Repealed, with effect from 1 Feb 2025, by 关于印发桥梁管理规定的通知" in notices(reader.get(link))


def test_a_limited_source_shows_through_none_of_it(funds, portal_home, person):
    text = f"河密〔2025〕1号\n请于{written(ahead(1))}前报送。河财预〔2024〕13号同时废止。\n河湾市保密局\n2025年1月6日"
    deliver(portal_home, article(URL + "/closed", "关于保密检查的通知", text, source="Closed"))
    deliver(portal_home, article(URL + "/open", "动态", "详见河密〔2025〕1号。"))
    reader, closed = person("li"), stored(URL + "/closed")
    links = ("/", "/deadlines/", "/deadlines.ics", "/browse/", funds.link, stored(URL + "/open").link)
    assert all("保密" in reader.get(link).text for link in links)
    models.Source.objects.filter(name="Closed").update(limited=True)
    assert not any("保密" in reader.get(link).text for link in links)
    assert reader.post(f"{closed.link}deadlines/{ahead(1)}/", {"action": "dismiss"}).status_code == 404
    assert person().get("/deadlines.ics").status_code == 401


def test_marking_changes_no_word_and_lets_in_no_markup():
    body = '<p>注意 &lt;script&gt;。请于<b>9月</b>8日前 &amp; <a data-url="https://a.example/">报送</a>。</p><p>完</p>'
    marked = marked_body(body, ["注意 <script>。请于9月8日前 & 报送。"], {})
    assert (body_text(marked), "<script" in marked, marked.count('id="deadline-1"')) == (body_text(body), False, 1)
    assert marked.endswith("。</mark></p><p>完</p>")
