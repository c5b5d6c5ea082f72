from datetime import timedelta

import pytest
from django.utils import timezone
from hypothesis import given
from hypothesis import strategies as st
from lxml import html

from bundle_format.payloads.request import Wish
from intranet_sync.library.models import Source
from intranet_sync.outbound.models import SUBSCRIPTION, Submission
from intranet_sync.people.visit import Visit
from intranet_sync.web.body import body_html
from shared.disarm.markup import clean_body
from tests.support.library import WHEN, article, deliver
from tests.support.portal import headlines, notices, texts

WIND, PORT, BANK = "Wind auction draws bids", "港口吞吐量增长", "央行宣布降准"


def test_an_article_shows_its_parts_and_where_it_came_from(person, rich):
    reader = person("li")
    assert headlines(reader.get("/")) == [BANK, WIND, PORT]
    assert texts(reader.get("/"), "//a[contains(@href, '#reprints')]") == ["1 reprint"]

    page = reader.get(rich.link)
    [provenance] = texts(page, "//*[contains(@class, 'provenance')]")
    assert all(fact in provenance for fact in (rich.url, "降准", "bundle-1", "key-1", "5 Mar 2024"))
    assert "Withdrawn at source" in notices(page)
    assert texts(page, "//*[@class='prose']//td") == ["9.6%"]
    assert texts(page, "//*[@id='reprints']//a") == [BANK]
    assert "run.exe Withheld" in texts(page, "//li/span")

    tree = html.fromstring(page.text)
    [source] = tree.xpath("//*[@class='prose']//img/@src")
    preview, file = tree.xpath("//a[contains(@href, '/attach')]/@href")
    assert preview == file + "preview/"
    picture, attachment = reader.get(source), reader.get(file)
    assert len(b"".join(picture.streaming_content)) > 100
    assert reader.get(source, headers={"If-None-Match": picture["ETag"]}).status_code == 304
    assert b"".join(attachment.streaming_content).startswith(b"PK")
    assert attachment["Content-Disposition"].startswith("attachment;")
    assert "sandbox" in attachment["Content-Security-Policy"]

    held, outside = tree.xpath("//*[@class='prose']//a/@href")
    assert texts(reader.get(held, follow=True), "//h1") == [WIND]
    assert texts(reader.get(outside), "//code[@class='block']") == ["https://far.example/a"]

    changes = reader.get(rich.link + "revisions/")
    assert texts(changes, "//*[contains(@class, 'prose')]//*[self::del or self::ins]") == ["0.25", "0.5"]
    assert reader.get(rich.link + "revisions/?number=3").status_code == 404
    assert texts(reader.get("/search/?q=碳中和"), "//*[@class='snippet']/*") == ["通知.docx", "碳中和"]


@pytest.mark.parametrize("name", ["li", None])
def test_the_front_page_parts_the_new_from_what_was_seen(portal_home, person, plain, name):
    portal_home.write_settings("web", {"open_reading": True})
    reader = person(name)
    assert texts(reader.get("/"), "//h1") == ["Latest stories"]
    assert texts(reader.post("/caught-up/", follow=True), "//h1") == ["You are up to date"]
    deliver(portal_home, article("https://news.example/new", "Fresh", "Old by date.", published=WHEN - timedelta(900)))
    for _ in range(2):
        assert texts(reader.get("/"), "//h1") == ["1 new story"]
    assert headlines(reader.get("/")) == ["Fresh", WIND, PORT]


def test_a_visit_ends_after_a_pause():
    now, minute = timezone.now(), timedelta(minutes=1)
    first = Visit(since=4).continued(now).showing([5, 7])
    assert first.continued(now + 10 * minute).done == set()
    assert first.continued(now + 31 * minute).done == first.continued(now - 31 * minute).done == {5, 7}
    assert (first.within(6).shown, first.within(3).since) == ({5}, 3)


@pytest.mark.parametrize("days", [365, -3650])
def test_what_is_new_follows_the_order_of_arrival_and_not_the_clock(portal_home, person, monkeypatch, days):
    reader, wrong = person("li"), timezone.now() + timedelta(days)
    deliver(portal_home, article("https://news.example/1", "First", "One thing."))
    with monkeypatch.context() as patch:
        patch.setattr(timezone, "now", lambda: wrong)
        deliver(portal_home, article("https://news.example/2", "Second", "Another matter."))
    reader.get("/")
    reader.post("/caught-up/")
    deliver(portal_home, article("https://news.example/3", "Third", "Something else."))
    page = reader.get("/")
    assert texts(page, "//p[@class='divider']/preceding::h2/a") == ["Third"]
    assert headlines(page) == ["Third", "Second", "First"]


def test_filters_narrow_browsing_and_searching(each_database, person, plain):
    reader, wire = person("li"), Source.objects.get(name="Wire").id
    for query, expected in {
        "": [WIND, PORT],
        f"source={wire}": [WIND],
        "category=经济": [PORT],
        "type=record": [PORT],
        "from=2024-03-04": [WIND],
        "to=２０２４年3月2日": [PORT],
        "q=貨櫃 OR 集裝箱": [PORT],
        f"q=港 OR wind&source={wire}&order=date": [WIND],
        "q=nothing": [],
    }.items():
        assert headlines(reader.get(f"/browse/?{query}")) == expected, query
    assert texts(reader.get("/search/?q=吞吐"), "//h2//mark") == ["吞吐"]
    assert "is not a date" in reader.get("/browse/?from=03/04/2024").text

    bars = html.fromstring(reader.get("/browse/").text).xpath("//figure//a/@href")
    assert [headlines(reader.get("/browse/" + bar)) for bar in bars] == [[PORT], [WIND]]


def test_a_slow_source_is_charted_by_the_week(portal_home, person, plain):
    deliver(portal_home, article("https://news.example/old", "Old", "Long ago.", published=WHEN - timedelta(200)))
    bars = texts(person("li").get("/browse/"), "//figure//a")
    assert bars == ["16 Aug 2023 – 22 Aug 2023: 1", "28 Feb 2024 – 5 Mar 2024: 2"]


def test_pages_follow_each_other_without_loss(portal_home, person):
    deliver(portal_home, *(article(f"https://news.example/{n}", f"Story {n}", f"{n}") for n in range(25)))
    reader = person("li")
    first = reader.get("/search/?q=story")
    [following] = html.fromstring(first.text).xpath("//a[@rel='next']/@href")
    assert len({*headlines(first), *headlines(reader.get("/search/" + following))}) == 25


def test_no_parameter_causes_a_server_error(each_database, person, plain):
    reader = person("li")
    names = ["q", "source", "category", "type", "from", "to", "order", "show", "tag", "page", "size", "url", "number"]
    edges = ["\0", "9" * 30, "9" * 18, "-1", "²", '"', "1900-01-01", "2199-12-31", "2024-02-30", "{0}", "http://["]
    paths = ["/", "/search/", "/records/", "/stories.csv", "/feed.atom", "/api/v1/stories/", "/link/"]

    @given(
        st.sampled_from(paths), st.dictionaries(st.sampled_from(names), st.sampled_from(edges) | st.text(), max_size=3)
    )
    def ask(path, parameters):
        assert reader.get(path, parameters).status_code in (200, 400, 404)

    ask()
    for name in ("source", "page", "from", "to"):
        assert {reader.get("/browse/", {name: edge}).status_code for edge in edges} <= {200, 400}
    assert reader.get(f"/pictures/{'9' * 30}/").status_code == 404


def test_outside_text_stays_text(portal_home, person):
    markup = '<i id="planted">{x}</i>"'
    labels = dict.fromkeys(("source", "category", "query", "origin", "author"), markup)
    deliver(portal_home, article("https://news.example/x", markup, markup, fields={markup: (markup,)}, **labels))
    reader = person("li", "administrator")
    [link] = html.fromstring(reader.get("/").text).xpath("//article//h2/a/@href")
    for path in ("/", link, link + "revisions/", f"/search/?q={markup}", "/records/", "/ferry/sources/"):
        page = reader.get(path)
        assert markup in texts(page, "//main")[0]
        assert texts(page, "//*[@id='planted']") == []


def test_a_tag_inside_an_attribute_is_not_rewritten():
    body = body_html(clean_body('<a data-url="https://a.example/<table>">x</a><img alt="<table>">'), [])
    assert [element.tag for element in html.fragment_fromstring(body, create_parent="p")] == ["a"]


def test_a_subscription_narrows_every_list(person, plain):
    reader = person("li")
    wish = Wish(all_terms=("wind",)).model_dump(mode="json")
    token = Submission.objects.create(owner=reader.user, kind=SUBSCRIPTION, name="Wind", content=wish).token
    page = reader.get(f"/browse/?subscription={token}")
    assert (headlines(page), texts(page, "//*[@class='chips']/a")) == ([WIND], ["Wind"])
    assert headlines(reader.get(f"/search/?q=港口&subscription={token}")) == []
    assert reader.get(f"/api/v1/stories/?subscription={token}").json()["total"] == 1
    assert person("wang").get(f"/browse/?subscription={token}").status_code == 404
