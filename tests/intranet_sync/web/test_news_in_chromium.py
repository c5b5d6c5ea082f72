"""A reader's marks, keys and news in real Chromium. The tests share one portal, and each has a reader of its own."""

import shutil
from contextlib import contextmanager
from itertools import count

import pytest
from django.db import connections
from playwright.sync_api import expect

from bundle_format.payloads.health import SourceHealth
from extranet_agent.extraction.article.marks import Gap
from intranet_sync.database import open_portal
from intranet_sync.people.models import Account
from shared.home import Home
from tests.support.library import article, deliver, stored
from tests.support.news import GRANT, due_in, grant, unlike
from tests.support.portal import chromium, client_for, served, visiting
from tests.support.shelf import BRIDGE, url

expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def home(tmp_path_factory, blank_portal_database):
    home = Home.create("portal", tmp_path_factory.mktemp("news"))
    shutil.copy(blank_portal_database, home.path)
    open_portal(home)
    body = f"<p>正文。</p><p>{Gap.VIDEO.markup('https://far.example/v')}</p><table><tr><td>1</table>"
    deliver(home, *unlike(43), article(url("a"), "通车", BRIDGE, fields={"长度": ("2",)}))
    deliver(home, article(url("video"), "视频", html=body, fields={"时长": ("3",)}))
    yield home
    connections.close_all()


@pytest.fixture(scope="module")
def reader(home):
    names = count()

    @contextmanager
    def tab():
        with visiting(browser, origin, client=client_for(home, f"li{next(names)}"), locale="en-US") as page:
            yield page

    with served(home) as origin, chromium() as browser:
        yield tab


@pytest.fixture
def page(reader):
    with reader() as tab:
        yield tab


def switch(within, key, on=True):
    within.locator(f"[data-key={key}]").click()
    expect(within.locator(f"[data-key={key}]")).to_have_attribute("aria-pressed", str(on).lower())


def titles(page):
    page.wait_for_load_state()
    return page.locator(".card h2").all_inner_texts()


def turn(page):
    with page.expect_navigation():
        page.keyboard.press("n")


def test_half_an_hour_on_the_first_page_loses_no_story(page):
    page.goto("/?view=time")
    first, account = titles(page), Account.objects.latest("user")
    Account.objects.filter(pk=account.pk).update(visit=account.visit.replace("|20", "|19"))
    turn(page)
    assert len({*first, *titles(page)}) == 40


def test_marking_cards_as_read_and_turning_the_page_skips_nothing(page):
    page.goto("/browse/?page=2")
    second = titles(page)
    page.goto("/browse/?show=unread")
    for place in range(5):
        switch(page.locator(".card").nth(place), "m")
    turn(page)
    assert titles(page) == second


def test_back_shows_the_marks_as_they_are_now(page):
    # The first page sets a cookie, and is not one that the browser would keep.
    page.goto("/help/")
    page.goto("/browse/?show=unread")
    before, card = titles(page), page.locator(".card").first
    switch(page.locator(".card").last, "b")
    card.locator("h2 a").click()
    switch(page.locator(".article"), "s")
    page.go_back()
    expect(card.locator("[aria-pressed=true]")).to_have_count(2)
    expect(page.locator(".card [aria-pressed=true]")).to_have_count(3)
    expect(page.locator(".is-read")).to_have_count(1)
    assert titles(page) == before


def test_tags_are_added_at_the_end_and_leave_a_story_unread(page):
    page.goto(stored(url(0)).link)
    switch(page.locator(".article"), "m", on=False)
    for typed in ("生态", ", 候鸟"):
        page.keyboard.press("t")
        with page.expect_navigation():
            page.keyboard.type(typed + "\n")
    expect(page.locator("#tags")).to_have_value("候鸟, 生态")
    assert page.locator("[data-key=m]").get_attribute("aria-pressed") == "false"

    listed = page.context.new_page()
    listed.goto("/browse/?tag=候鸟")
    page.goto("/saved/")
    page.get_by_label("Delete 候鸟").click()
    page.locator("#question button").click()
    page.wait_for_url("**/saved/")
    listed.reload()
    listed.get_by_label("Remove the filter 候鸟").click()
    expect(listed.locator(".card")).to_have_count(20)


def test_the_keyboard_reaches_the_end_of_the_query_and_the_first_filter(page):
    page.goto("/search/?q=大桥")
    page.keyboard.type("/ ")
    assert page.locator("[type=search]").input_value() == "大桥 "
    page.goto("/browse/")
    for key in ("Tab", "Tab", "Enter", "Tab"):
        page.keyboard.press(key)
    assert page.locator(":focus").inner_text() == "Unread"


def test_the_data_page_keeps_the_type_and_a_loosened_search(page):
    for query, title in (("type=tables", "视频"), ("q=大桥物流公交", "通车")):
        page.goto(f"/browse/?{query}")
        page.get_by_role("link", name="Data", exact=True).click()
        page.wait_for_url("**/records/*")
        assert page.locator("td a").all_inner_texts() == [title]


def test_what_was_not_carried_does_not_look_like_a_search_hit(page):
    colour = "mark => getComputedStyle(mark).backgroundColor"
    page.goto("/search/?q=正文")
    hit = page.locator(".snippet mark").first.evaluate(colour)
    page.goto(stored(url("video")).link)
    assert page.locator(".prose mark").evaluate(colour) != hit


def test_a_starred_story_its_reprints_and_its_correction_over_several_ferries(home, page):
    deliver(home, grant(), grant(name="copy"))
    page.goto(stored(url("copy")).link)
    switch(page.locator(".article"), "s")
    page.goto("/search/?q=申报")
    expect(page.locator(".card.is-read [data-key=s]")).to_have_attribute("aria-pressed", "true")
    page.goto("/")
    page.locator("[formaction='/caught-up/']").click()
    expect(page.locator("h1")).to_have_text("You are up to date")
    deliver(home, grant(name="third"))
    page.reload()
    assert page.locator("h1").inner_text() == "You are up to date"

    deliver(home, grant(3, was=10), SourceHealth(source_id="x", name="科技局", source_kind="list", state="failing"))
    page.reload()
    assert (page.locator("h1").inner_text(), titles(page)[0]) == ("1 story has changed", GRANT)
    expect(page.locator(".card:not(.is-read) .amendment").first).to_contain_text(f"from {due_in(10)} to {due_in(3)}")
    expect(page.locator(".shortfall").get_by_role("link", name="科技局")).to_be_visible()
    page.goto(stored(url("third")).link)
    page.get_by_role("link", name="Open that copy").click()
    page.wait_for_url("**" + stored(url("grant")).link)
