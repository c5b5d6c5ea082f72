"""A subscription, from the form to the agent's sources and back."""

from datetime import UTC, datetime, timedelta

import pytest

from tests.support.ferry import Agent, pair
from tests.support.gathering import page
from tests.support.library import article, deliver
from tests.support.outbound import Person, fields_of, publish
from tests.support.portal import headlines, notices, texts


def test_it_matches_the_library_at_once_and_says_why(circle, reader):
    now = datetime.now(UTC)
    deliver(
        circle.portal.home,
        article("https://a.example/1", "港口吞吐量创新高", "海铁联运增长。", published=now),
        article("https://a.example/2", "港口招聘启事", "海铁联运部门招聘。", published=now),
        article("https://a.example/3", "港口旧闻", "去年的海铁联运。", published=now - timedelta(days=400)),
        article("https://b.example/4", "港口新泊位", "海铁联运班列开行。", source="Weekly", published=now),
    )
    link = reader.subscribe(
        all_terms="港口", phrases="海铁联运", none_terms="招聘", max_age_days="３０", authorised=None
    )
    assert sorted(headlines(reader.get(link))) == ["港口吞吐量创新高", "港口新泊位"]
    assert reader.standing(link) == "Stays inside"
    narrowed = reader.fill(f"{link}edit/", addresses="b.example")
    assert texts(narrowed, "//*[@class='matched']") == ["Matched: 港口 · 海铁联运 · on b.example"]
    assert headlines(reader.get(f"/browse/?subscription={link.split('/')[2]}")) == ["港口新泊位"]
    assert "港口新泊位" in texts(reader.get("/"), "//section[@class='facet']/a")
    assert not headlines(reader.fill(f"{link}edit/", kinds="attachments"))


@pytest.mark.usefixtures("each_database")
def test_it_goes_from_approval_to_delivery_and_follows_edits_and_pauses(circle, reader, approver, web):
    address = publish(web, "Tidal power begins", "Bakery opens")
    link = reader.subscribe(all_terms="tidal", addresses=address, at_hours="8:00，14点", types="pictures")
    seen = [reader.standing(link)]
    for step in (lambda: approver.decide(link), circle.out, circle.back, circle.round):
        step()
        seen.append(reader.standing(link))
    assert seen == ["Awaiting approval", "Waiting for the ferry", "On the stick", "Active outside", "Delivering"]
    assert headlines(reader.get(link)) == ["Tidal power begins"]
    assert "gathered for this subscription" in reader.get(link).text
    [source] = circle.sources()
    assert (source.schedule, source.types, source.all_terms) == ("0 8,14 * * *", ("text", "pictures"), ("tidal",))

    reader.fill(f"{link}edit/", name="Only the name")
    assert reader.standing(link) == "Delivering"
    reader.fill(f"{link}edit/", all_terms="opens")
    assert b"opens" not in circle.out()
    assert circle.sources()[0].paused
    approver.decide(link)
    circle.round()
    assert headlines(reader.get(link)) == ["Bakery opens"]
    for state, paused in (("paused", [True]), ("active", [False]), ("ended", [])):
        reader.post(f"{link}state/", state=state)
        circle.out()
        assert [source.paused for source in circle.sources()] == paused
    assert "not yet confirmed" in reader.reasons(link)
    circle.back()
    assert (reader.standing(link), reader.reasons(link)) == ("Ended", "")


def test_terms_go_to_the_providers_and_on_the_operators_alert_list(circle, reader, approver, web, gapferry):
    link = reader.subscribe(all_terms="tidal", any_terms='power, "sea wall"', none_terms="jobs", search="on")
    approver.decide(link)
    circle.round()
    assert reader.standing(link) == "Failed"
    assert "No search provider" in reader.reasons(link)

    template = publish(web, "Tidal power begins") + "?q={query}"
    circle.agent.home.write_settings("sources", {"providers": ["own"], "provider_templates": {"own": template}})
    reader.fill(f"{link}edit/", alert="on")
    approver.decide(link)
    circle.round()
    assert reader.standing(link) == "Delivering"
    assert "yet to register" in reader.reasons(link)
    home = ("--home", circle.agent.home.path)
    listed = gapferry("agent", "request", "alerts", "--done", "--json", *home).rows
    assert listed == [{"action": "register", "query": 'tidal (power OR "sea wall") -jobs'}]
    circle.back()
    assert not reader.reasons(link)
    reader.post(f"{link}state/", state="ended")
    assert "to delete: 1" in gapferry("agent", "import", circle.portal.export().path, *home, exits=3).stderr


def test_a_link_is_fetched_once_on_the_next_ferry(circle, reader, approver, web):
    links = {}
    for url in (web.put("/one.html", page("One page")), web.url("/missing.html")):
        fields = fields_of(reader.get("/link/", {"url": url})) | {"grade": "public"}
        links[url] = reader.post("/subscriptions/page/", **fields).redirect_chain[-1][0]
        assert "You have asked" in reader.get("/link/", {"url": url}).text
        approver.decide(links[url])
    circle.round()
    circle.gather()
    assert list(map(reader.standing, links.values())) == ["Fetched", "Failed"]
    assert "404" in reader.reasons(links[web.url("/missing.html")])
    assert web.hits["/one.html"] == 1
    assert reader.get("/link/", {"url": web.url("/one.html")}).url.startswith("/articles/")
    for _ in range(2):
        circle.gather(clock=lambda: datetime.now(UTC) + timedelta(days=5))
    circle.back()
    assert (circle.sources(), list(map(reader.standing, links.values()))) == ([], ["Fetched", "Failed"])


def test_a_partly_failed_request_names_the_part_that_failed(circle, reader, approver, web):
    pages = web.put("/one.html", page("One page")), web.url("/missing.html")
    approver.decide(link := reader.subscribe(addresses="\n".join(pages), once="on"))
    circle.round()
    assert reader.standing(link) == "Partly failed"
    cause = "The site answered HTTP 404. There is no such page; check the address."
    assert reader.reasons(link) == f"Address 2 ({pages[1]}): {cause}"


def test_the_agents_address_policy_applies(circle, reader, approver, web):
    circle.agent.home.write_settings("fetching", {"allow_hosts": []})
    approver.decide(link := reader.subscribe(addresses=publish(web, "One")))
    circle.round()
    assert (reader.standing(link), web.requests) == ("Failed", [])


def test_the_agents_quotas_apply(circle, reader, approver, web):
    circle.agent.home.write_settings("returns", {"max_sources": 1, "max_leads_a_day": 2})
    first, second = (
        reader.subscribe(addresses=publish(web, *(f"{name} {n}" for n in "abc"), name=name)) for name in "xy"
    )
    for link in (first, second):
        approver.decide(link)
    circle.round()
    assert len(headlines(reader.get(first))) == 2
    assert "quota: 1" in reader.reasons(first)
    assert (reader.standing(second), "used up" in reader.reasons(second)) == ("Failed", True)
    reader.post(f"{first}state/", state="ended")
    circle.round()
    assert reader.standing(second) == "Delivering"


def test_the_agent_stops_by_itself_after_the_last_day(circle, reader, approver, web):
    link = reader.subscribe(addresses=publish(web, "One"), ends=str(datetime.now(UTC).date() + timedelta(days=1)))
    approver.decide(link)
    circle.out()
    circle.gather(clock=lambda: datetime.now(UTC) + timedelta(days=3))
    circle.back()
    assert (reader.standing(link), web.requests) == ("Expired", [])


@pytest.mark.parametrize(
    ("fields", "reason"),
    [
        ({"addresses": "https://a.example/?from=oa.corp.example"}, "inside domain"),
        ({"addresses": "https://a.example/~WangFang/"}, "user name"),
        ({"all_terms": "港口", "none_terms": "蓝鲸", "search": "on"}, "sensitive term"),
        ({"addresses": "a.example", "grade": "internal"}, "above what"),
        ({"addresses": "a.example", "grade": ""}, "no grade"),
    ],
)
def test_terms_and_addresses_are_checked_like_documents(circle, reader, approver, fields, reason):
    circle.portal.home.write_settings("outbound", {"inside_domains": ["corp.example"], "sensitive_terms": ["蓝鲸"]})
    link = reader.subscribe(**fields)
    assert (reader.standing(link), reason in reader.reasons(link)) == ("Blocked", True)
    assert approver.get(link).status_code == 404


def test_an_account_that_is_a_mail_address_is_known_by_its_first_half(circle, reader):
    Person(circle.portal.home, "chen.jing@hq.example")
    assert "user name" in reader.reasons(reader.subscribe(addresses="https://a.example/?u=chen.jing"))


def test_the_approver_can_read_an_escaped_address(reader, approver):
    shown = texts(approver.get(reader.subscribe(addresses="https://a.example/?q=人事")), "//dd")
    assert shown[:2] == ["https://a.example/?q=%E4%BA%BA%E4%BA%8B", "https://a.example/?q=人事"]


def test_one_held_back_at_export_is_paused_outside(circle, reader, approver):
    approver.decide(link := reader.subscribe(all_terms="old", search="on"))
    circle.out()
    reader.fill(f"{link}edit/", all_terms="falcon")
    approver.decide(link)
    circle.portal.home.write_settings("outbound", {"sensitive_terms": ["falcon"]})
    assert b"falcon" not in circle.out() + circle.out()
    assert (reader.standing(link), circle.sources()[0].paused) == ("Blocked", True)


def test_a_wrong_form_says_why_and_keeps_what_was_typed(reader):
    cases = {
        "Give a term": {"all_terms": ""},
        "not a web address": {"addresses": "file:///etc/hosts"},
        "No user name or password": {"addresses": "https://a:b@a.example/"},
        "whole hours": {"at_hours": "8:30"},
        "has not passed": {"ends": "2001-01-01"},
        "number of days": {"max_age_days": "-1"},
        "up to 20 terms": {"any_terms": " ".join(map(str, range(21)))},
    }
    for reason, fields in cases.items():
        response = reader.fill("/subscriptions/new/", **{"all_terms": "a", "name": "保留", **fields})
        assert (reason in notices(response), fields_of(response)["name"]) == (True, ["保留"])


def test_a_search_fills_the_form(reader):
    fields = fields_of(reader.get("/subscriptions/new/", {"q": '港口 "sea wall" 铁路 OR 公路 -招聘'}))
    boxes = [fields[name][0] for name in ("all_terms", "phrases", "any_terms", "none_terms")]
    assert boxes == ["港口", "sea wall", "铁路 公路", "招聘"]


def test_only_its_addressee_gets_it(circle, reader, approver, tmp_path):
    pair(second := Agent.new(tmp_path / "second"), circle.portal)
    approver.decide(reader.subscribe(addresses="a.example", agent=second.statement.id))
    operator = Person(circle.portal.home, "clerk", "operator")
    shown = texts(operator.get("/ferry/return/"), "//main/h2 | //dd")
    assert shown.count("https://a.example/") == 1
    assert "second" in shown[shown.index("https://a.example/") - 1]


def test_an_administrator_asks_from_the_command_line(circle, gapferry):
    def source(*words, **options):
        return gapferry("portal", "source", *words, "--home", circle.portal.home.path, **options)

    circle.portal.home.write_settings("outbound", {"inside_domains": ["corp.example"]})
    assert "inside domain" in source("add", "https://oa.corp.example/rss", exits=1).stderr
    assert source("add", "a.example/rss", "--json").rows == source("add", "https://a.example/rss", "--json").rows
    circle.out()
    assert [source.location for source in circle.sources()] == ["https://a.example/rss"]
    source("remove", "a.example/rss")
    circle.out()
    assert (circle.sources(), source("list", "--json").rows[0]["state"]) == ([], "ended")
    assert [outcome for outcome, _ in circle.portal.audited("subscription")] == ["blocked", "approved", "ended"]
