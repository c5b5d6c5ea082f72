"""From two empty homes to an article inside and a subscription back out, with no command but the two servers."""

import pytest

from tests.support.console import PASSWORD, first_run, origin_of
from tests.support.gathering import feed, page, prose
from tests.support.portal import chromium, visiting


def fill(tab, **boxes):
    for name, text in boxes.items():
        tab.locator(f"main [name={name}]").first.fill(str(text))


def press(tab, name, role="button"):
    with tab.expect_navigation():
        tab.get_by_role(role, name=name, exact=True).first.click()


def make_account(tab, button, name, **more):
    fill(tab, name=name, password=PASSWORD, again=PASSWORD, **more)
    press(tab, button)


def ferry_outside(console):
    press(console, "Today", "link")
    press(console, "Ferry this stick")
    # Work goes on without its page.
    console.goto("/sources/")
    press(console, "Today", "link")
    console.get_by_text("Safe to remove").wait_for(timeout=200_000)
    return console.inner_text("#ferry")


def ferry_inside(portal, stick):
    portal.goto("/ferry/")
    fill(portal, path=stick)
    press(portal, "Ferry this stick")
    portal.locator("#leaving").wait_for(timeout=200_000)
    leaving = portal.inner_text("main")
    press(portal, f"Agree, and write to {stick}")
    assert "safe to remove" in portal.inner_text("main")
    assert not portal.locator("#leaving").count()
    return leaving


@pytest.mark.timeout(900)
def test_a_clerk_does_it_all_in_the_browser(web, tmp_path):
    (stick := tmp_path / "stick").mkdir()
    news = web.put("/news.xml", feed(web.put("/tides.html", page("Tides turn"))), "application/rss+xml")
    wanted = web.put("/wanted.xml", feed(web.put("/quays.html", page("Quays reopen"))), "application/rss+xml")
    with (
        first_run("agent", "console", tmp_path / "outside") as outside,
        first_run("portal", "serve", tmp_path / "inside") as inside,
        chromium() as browser,
        visiting(browser, origin_of(outside)) as console,
        visiting(browser, origin_of(inside)) as portal,
        visiting(browser, origin_of(inside)) as colleague,
    ):
        console.goto(outside)
        make_account(console, "Make the keys and the account", "li", machine="Front office")
        press(console, "Settings", "link")
        fill(console, stick_folders=stick, host_delay_seconds=0)
        press(console, "Save")
        press(console, "Pairing", "link")
        press(console, "Write the identity")
        on_paper = {"outside": console.inner_text("#fingerprint")}

        portal.goto(inside)
        make_account(portal, "Make the account", "admin")
        portal.check("[name=roles][value=approver]")
        make_account(portal, "Make the account", "wang")
        press(portal, "Ferry", "link")
        press(portal, "Pair with one", "link")
        fill(portal, path=stick)
        press(portal, "Use this folder")
        on_paper["inside"] = portal.inner_text("#fingerprint")
        fill(portal, fingerprint=on_paper["inside"])
        press(portal, "Compare and trust")
        assert "fingerprints differ" in portal.inner_text("main") and not portal.locator("#trusted").count()
        fill(portal, fingerprint=on_paper["outside"].lower())
        press(portal, "Compare and trust")
        assert "Front office" in portal.inner_text("#trusted")
        press(portal, "Write the identity")

        press(console, "Look again", "link")
        fill(console, fingerprint=on_paper["inside"])
        press(console, "Compare and trust")
        press(console, "Today", "link")
        press(console, "Add a source", "link")
        fill(console, location=news)
        press(console, "Preview")
        assert not web.requests
        press(console, "Allow this host")
        press(console, "Allow")
        press(console, "Preview")
        assert prose("Tides turn")[0] in console.inner_text("#sample")
        press(console, "Add this source")
        assert "1 article was written" in ferry_outside(console)

        portal.goto("/subscriptions/new/")
        fill(portal, name="Quays", addresses=wanted)
        portal.select_option("[name=grade]", "public")
        portal.check("[name=authorised]")
        press(portal, "Save")
        subscription = portal.url
        colleague.goto("/sign-in/")
        fill(colleague, name="wang", password=PASSWORD)
        press(colleague, "Sign in")
        colleague.goto("/approvals/")
        press(colleague, "Quays", "link")
        press(colleague, "Approve")

        assert wanted in ferry_inside(portal, stick)
        portal.goto("/")
        press(portal, "Tides turn", "link")
        assert prose("Tides turn")[0] in portal.inner_text("article")

        assert "1 article was written" in ferry_outside(console)
        press(console, "Requests", "link")
        assert wanted in console.inner_text("main")
        ferry_inside(portal, stick)
        portal.goto(subscription)
        assert "Delivering" in portal.inner_text("main") and "Quays reopen" in portal.inner_text("main")
