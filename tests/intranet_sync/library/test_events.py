import json
import tomllib
from datetime import timedelta
from importlib.resources import files

import pytest
from django.contrib.auth.models import Group

from intranet_sync.library.events.documents import group_documents
from intranet_sync.library.models import Source
from intranet_sync.library.upkeep.curation import hide, limit_source
from intranet_sync.library.upkeep.reindexing import reindex
from intranet_sync.people.digests.office import weigh_sources
from tests.support.command import run_gapferry
from tests.support.library import WHEN, stored
from tests.support.morning import TOLD, events, ferry, notice, report
from tests.support.portal import headlines, notices, submit, texts

QUAKE, STRIKE = ["quake-1", "quake-2", "quake-3"], ["strike-1", "strike-2"]


def page(name):
    return f"/events/{stored(f'https://news.example/{name}').item}/"


def test_events_grow_from_ferry_to_ferry_and_survive_reindexing(each_database, portal_home):
    ferry(portal_home, "quake-1", "strike-1", "tea")
    assert events() == []
    ferry(portal_home, "quake-2", "other-quake", "strike-2", notice("a"), notice("b", 6))
    ferry(portal_home, "quake-3", report("copy", *TOLD["quake-2"]))
    ferry(portal_home, report("late", "四川松岭地震回顾", TOLD["quake-1"][1][:30], published=WHEN + timedelta(days=20)))
    assert events() == [["copy", *QUAKE], STRIKE]
    reindex(portal_home)
    assert events() == [["copy", *QUAKE], STRIKE]


@pytest.mark.parametrize(
    ("title", "text", "one", "other"),
    [
        ("{}居民消费价格同比上涨", "统计局发布数据，{}居民消费价格同比上涨，食品价格涨幅回落。", "2月份", "3月份"),
        ("Exports rose in {}", "Customs said exports of cars and steel rose in {} on strong demand.", "June", "July"),
        ("Earthquake strikes {}", "A strong earthquake struck {} and toppled houses, rescuers said.", "Peru", "Nepal"),
    ],
)
def test_the_same_words_about_another_month_or_place_are_another_event(title, text, one, other):
    assert group_documents([(title.format(name), text.format(name)) for name in (one, other, one)]) == [0, 1, 0]


def test_a_translation_joins_english_reports_to_the_chinese_event(portal_home, person):
    chinese = report("zh", "奥尔德港码头工人罢工", "奥尔德港码头工人因工资问题举行罢工，40艘集装箱船滞留锚地。")
    ferry(portal_home, *STRIKE, "tea", chinese)
    assert events() == [STRIKE]
    words = {"translated_title": "码头工人罢工致奥尔德港关闭", "translated_gist": "罢工使40艘集装箱船停在锚地。"}
    ferry(portal_home, report("strike-1", **words))
    assert events() == [[*STRIKE, "zh"]]
    found = person("li").get("/search/?q=港关闭")
    assert headlines(found) == [TOLD["strike-1"][0]]
    assert texts(found, "//p[@class = 'translation']")[0].startswith("Machine translation 码头工人罢工")


def test_the_starting_aliases_find_both_languages(portal_home, person):
    ferry(portal_home, report("en", "OPEC cuts output", "Oil rose."), report("zh", "欧佩克宣布减产", "油价上涨。"))
    reader = person("li", "administrator")
    assert len(headlines(reader.get("/search/?q=欧佩克"))) == len(headlines(reader.get("/search/?q=opec"))) == 2
    reader.post("/manage/aliases/", {"aliases": "欧佩克 = 油盟"})
    assert headlines(reader.get("/search/?q=欧佩克")) == ["欧佩克宣布减产"]


def test_splitting_and_merging_last(portal_home, person):
    ferry(portal_home, *TOLD, grant := notice())
    operator, third = person("wang", "operator"), stored("https://news.example/quake-3")
    operator.post(page("quake-1") + "curate/", {"action": "split", "report": third.item})
    operator.post(page("tea") + "curate/", {"action": "merge", "other": "http://portal" + page("strike-2")})
    refused = operator.post(page("tea") + "curate/", {"action": "merge", "other": grant.url}, follow=True)
    assert "notice" in notices(refused)
    ferry(portal_home, report("quake-3", text=TOLD["quake-3"][1] + "\n震区供电已恢复。"))
    assert events() == [QUAKE[:2], [*STRIKE, "tea"]]
    reindex(portal_home)
    assert events() == [QUAKE[:2], [*STRIKE, "tea"]]


def test_a_stale_tab_asks_before_it_splits_or_merges(portal_home, person):
    ferry(portal_home, *QUAKE[:2], "tea")
    operator, tea = person("wang", "operator"), stored("https://news.example/tea")
    stale, alone = operator.get(page("quake-1")), operator.get(tea.link)
    ferry(portal_home, "quake-3")
    second = stored("https://news.example/quake-2").item
    asked = submit(operator, stale, "Split the ticked reports from this event", report=second)
    assert TOLD["quake-3"][0] in asked.text and events() == [QUAKE]
    submit(operator, asked, "Split all the same")
    assert events() == [["quake-1", "quake-3"]]
    submit(operator, alone, "Merge the two events", other=page("quake-2"))
    asked = submit(operator, alone, "Merge the two events", other=page("quake-1"))
    assert "Merge all the same" in asked.text and events() == [["quake-1", "quake-3"], ["quake-2", "tea"]]


def test_a_first_report_that_joined_a_stranger_leaves_it_for_its_own_event(portal_home):
    def told(name, title, more):
        return report(name, title, f"{title}. {more}.")

    fares, lamp = "Council raises ferry fares", "Council restores lighthouse lamp"
    first = [told("fares-1", fares, "Commuters pay from June"), told("lamp-1", lamp, "Volunteers polished its lens")]
    ferry(portal_home, *first, report("copy", lamp, f"{lamp}. Volunteers polished its lens."))
    assert events() == [["copy", "fares-1", "lamp-1"]]
    ferry(
        portal_home,
        told("fares-2", "Ferry fares anger commuters", "Islanders will pay more from June"),
        told("fares-3", "Commuters face higher ferry fares", "Tickets cost more from June"),
        told("lamp-2", "Lighthouse lamp shines again", "Volunteers cleaned the lens"),
        told("lamp-3", "Volunteers relight lighthouse lamp", "Its old lens was polished"),
    )
    assert events() == [["copy", "lamp-1", "lamp-2", "lamp-3"], ["fares-1", "fares-2", "fares-3"]]


def test_the_front_page_leads_with_notices_and_events_and_says_why(portal_home, person):
    ferry(portal_home, *TOLD, notice())
    reader = person("li")
    front = reader.get("/")
    assert headlines(front)[0] == "关于组织申报grant项目的通知"
    assert len(headlines(front)) == 5
    reasons = "//*[contains(@class, 'why')]"
    assert texts(front, reasons) == [
        f"Why here: {why}" for why in ("a new notice", "3 independent sources", "2 independent sources")
    ]
    assert texts(front, "//a[@class = 'badge']") == ["3 reports from 3 sources", "2 reports from 2 sources"]
    assert "领带" not in front.text
    assert len(headlines(reader.get("/?view=time"))) == 8
    weigh_sources({Source.objects.get(name="tea"): 3}, actor="a")
    assert texts(reader.get("/"), reasons)[1] == "Why here: tea is a key source"


def test_an_event_shows_nothing_of_what_a_reader_may_not_see(portal_home, person):
    ferry(portal_home, *QUAKE)
    member, other = person("m", groups=["研究室"]), person("o")
    limit_source(Source.objects.get(name="quake-1"), Group.objects.all())
    assert "3 reports from 3 sources" in member.get(page("quake-2")).text
    assert other.get(page("quake-1")).status_code == 404
    for path in ("/", page("quake-2"), stored("https://news.example/quake-2").link):
        shown = other.get(path).text
        assert "2 reports from 2 sources" in shown
        assert "quake-1" not in shown and page("quake-1")[8:] not in shown
    hide(stored("https://news.example/quake-3"))
    assert other.get(page("quake-2"))["Location"].startswith("/articles/")


def test_inspect_runs_the_same_grouping(tmp_path):
    lines = [json.dumps({"id": name, "title": title, "text": text}) for name, (title, text) in TOLD.items()]
    (file := tmp_path / "news.jsonl").write_text("\n".join(lines))
    rows = run_gapferry("inspect", "events", file, "--json").rows
    assert [row["event"] for row in rows] == [*["quake-1"] * 3, "other-quake", *["strike-1"] * 2, "tea"]


def test_a_towns_few_stories_are_not_one_event_for_naming_the_town():
    stories = tomllib.loads((files("gapferry.demo") / "stories.toml").read_text("utf-8"))["story"]
    told = {one["name"]: (one["title"], one["body"]) for one in stories}
    event = dict(zip(told, group_documents(list(told.values())), strict=True))
    assert event["metro"] == event["metro-ride"] == event["metro-buses"]
    assert len({event[name] for name in ("wind", "bonds", "customs", "loans", "metro")}) == 5
