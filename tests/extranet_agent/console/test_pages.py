"""The clerk's work, through the console's forms."""

import io

from PIL import Image

from bundle_format.engine.trusting import enrol
from bundle_format.keyring import Keyring
from bundle_format.payloads.article import article_item
from bundle_format.stick import find_bundles
from extranet_agent import secrets
from extranet_agent.model.options import OPTIONS
from extranet_agent.operations import sources
from extranet_agent.store import audit, log
from shared.home import Home
from tests.support.console import notices, words
from tests.support.dovecot import PASSWORD as MAIL_PASSWORD
from tests.support.dovecot import running_dovecot
from tests.support.gathering import feed, page
from tests.support.sources import mail
from tests.support.web import Web, free_port, wait_until

FORM = "//form[@data-slow]"


def follow(clerk, web, name, *urls, **options):
    location = web.put(f"/{name}.xml", feed(*urls), "application/rss+xml")
    return clerk.submit(clerk.get("/sources/add/"), FORM, location=location, name=name, do="add", **options)


def test_the_preview_is_disarmed_loads_nothing_and_stores_nothing(clerk, opened, web):
    Image.effect_noise((400, 300), 50).save(picture := io.BytesIO(), "PNG")
    web.put("/a.png", picture.getvalue(), "image/png")
    inside = '<img src="/a.png" onerror="alert(1)"><script>alert(2)</script><a href="javascript:alert(3)">here</a>'
    address = web.put(
        "/f.xml", feed(web.url("/gone"), web.put("/1", page("&lt;b&gt;Tides", inside=inside))), "text/xml"
    )
    shown = clerk.submit(clerk.get("/sources/add/"), FORM, location=address)
    sample = shown.text.partition('id="sample"')[2].partition("</main>")[0]
    assert "404" in sample and "&lt;b&gt;Tides" in sample and 'src="data:image/' in sample
    assert "alert(" not in sample and 'src="http' not in sample and "href=" not in sample
    assert (sources.listing(opened), list(log.articles(opened.db))) == ([], [])


def test_the_preview_keeps_to_the_address_policy(clerk):
    with Web("127.0.0.2") as private:
        shown = clerk.submit(clerk.get("/sources/add/"), FORM, location=private.put("/", page("Router")))
    assert "Allow this host" in notices(shown) and not private.requests


def test_the_forms_offer_every_option(clerk, opened):
    box = sources.add(opened, {"location": "imaps://a@127.0.0.1/", "paused": True}).source
    word = sources.add(opened, {"location": "tides", "kind": "keyword", "paused": True}).source
    forms = "".join(clerk.get(f"/sources/{end}/").text for end in ("add", box.id, word.id))
    assert [option.name for option in OPTIONS if option.help and f'"was-{option.field}"' not in forms] == []


def test_an_old_tab_changes_only_what_was_changed_in_it(clerk, opened, web):
    old = follow(clerk, web, "tabs", limited="yes", cookies="key=hidden-value")
    assert "hidden-value" not in old.text
    clerk.submit(old, FORM, category="Ports", do="save")
    saved = clerk.submit(old, FORM, schedule="at 1-5", time="08:30", do="save")
    source = sources.find(opened, "tabs").source
    assert (source.category, source.schedule, source.limited) == ("Ports", "30 8 * * 1-5", True)
    assert "Monday to Friday at 08:30" in words(saved, "//main/header")
    refused = clerk.submit(saved, FORM, name="typed", max_age_days="soon", do="save")
    assert "not a whole number" in notices(refused) and 'value="typed"' in refused.text


def test_a_private_address_is_never_shown_and_survives_an_edit(clerk, opened, web):
    location = web.url("/feed?token=s3cr3t-t0ken")
    shown = clerk.get(f"/sources/{sources.add(opened, {'location': location, 'paused': True}).source.id}/")
    clerk.submit(shown, FORM, name="private", do="save")
    assert "s3cr3t" not in shown.text + clerk.get("/sources/").text + clerk.get("/audit/").text
    assert sources.find(opened, location).source.name == "private"
    assert b"s3cr3t" not in clerk.agree(clerk.press("/sources/download/", **{"as": "csv"})).content


def test_a_list_names_its_bad_rows_and_many_are_changed_at_once(clerk, opened, web):
    rows = [f"{web.url(f'/bulk{n}')},批量{n},是" for n in range(60)]
    data = "\r\n".join(["网址,名称,暂停", *rows, "不是网址,坏行,是"]).encode("gbk")
    result = words(clerk.press("/sources/files/", files={"file": ("清单.csv", data)}), "//*[@id='imported']")
    assert "Added: 60" in result and "Row 62" in result and "--kind" not in result
    listing = clerk.get("/sources/", params={"q": "批量"})
    assert listing.text.count('type="checkbox" name="id"') == 50
    many = "//form[@action='/sources/change/']"
    assert "list has changed" in notices(clerk.submit(listing, many, every="59", do="remove"))
    clerk.submit(listing, many, every="60", do="categorise", category="通知")
    assert sum(one.source.category == "通知" for one in sources.listing(opened)) == 60
    question = clerk.submit(listing, many, every="60", do="remove")
    assert "Remove 60 sources?" in words(question) and sources.find(opened, "批量7")
    assert "removed: 60" in notices(clerk.agree(question))


def test_a_mailbox_is_tested_without_its_password_being_shown_or_left_behind(clerk, home):
    before, boxes = (
        secrets.names(home),
        {"service": "other", "user": "li@example.test", "server": f"127.0.0.1:{free_port()}"},
    )
    tested = clerk.submit(clerk.get("/sources/add/mailbox/"), FORM, password="the-code-123", **boxes)
    assert "connection to 127.0.0.1" in notices(tested) and "the-code-123" not in tested.text
    assert secrets.names(home) == before
    assert "Give the mail address and its password" in notices(clerk.submit(tested, FORM, server="127.0.0.1:1"))
    added = clerk.submit(tested, FORM, do="add")
    [name] = set(secrets.names(home)) - set(before)
    assert secrets.get(home, name) == "the-code-123"
    assert "the-code-123" not in added.text + clerk.get("/secrets/").text
    assert "already" in notices(clerk.press("/secrets/store/", name=name, value="another"))
    wait_until(lambda: "Enter the password again" in clerk.get(added.url).text, "the first poll")


def test_a_failed_page_is_retried_and_then_retracted(clerk, opened, web):
    follow(clerk, web, "flaky", url := web.url("/late.html"))
    wait_until(lambda: "404" in words(clerk.get("/leads/")), "the failure")
    web.put("/late.html", page("Late"))
    clerk.press("/leads/retry/", lead=url)
    wait_until(lambda: "Late" in words(clerk.get("/articles/")), "the article")
    assert "1 article in 14 days" in clerk.get("/sources/", params={"q": "flaky"}).text
    assert "Retracted" in notices(clerk.agree(clerk.press("/articles/retract/", url=url)))
    assert {"lead-retry", "retract"} <= {entry.action for entry in audit.entries(opened.db) if entry.actor == "li"}


def test_a_second_press_does_no_harm_and_keys_stay_off_the_stick(clerk, opened, tmp_path):
    Keyring(portal := Home.create("portal", tmp_path / "portal")).create("inside")
    enrol(opened.station, Keyring(portal).identity())
    (stick := tmp_path / "stick").mkdir()
    with opened.station.lock():
        for _ in range(2):
            assert "Leave the stick in" in words(clerk.press("/ferry/", path=str(stick)))
    clerk.wait_for_work()
    assert "Safe to remove" in words(clerk.get("/")) and len(find_bundles(stick)) == 1
    assert "private keys" in notices(clerk.press("/care/begin/", task="backup", path=str(stick / "backups")))
    clerk.press("/ferry/", path=str(tmp_path / "unplugged"))
    clerk.wait_for_work()
    today = words(clerk.get("/"))
    assert "did not finish" in today and "Safe to remove" not in today


def test_alerts_are_not_called_done_when_none_is_ticked(clerk, opened):
    assert "Tick what you have done" in notices(clerk.press("/requests/alerts/"))
    assert "alerts" not in {entry.action for entry in audit.entries(opened.db)}


def test_a_backup_and_a_check(clerk, tmp_path):
    for task, said in (("backup", "The last was made just now"), ("check", "Articles fingerprinted")):
        clerk.press("/care/begin/", task=task, path=str(tmp_path))
        clerk.wait_for_work()
        assert said in words(clerk.get("/care/"))
    assert "intact" in notices(clerk.press("/audit/verify/"))


def test_a_mailbox_that_answers_is_previewed_added_and_gathered(clerk, opened, web):
    url, user = web.put("/Dredging.html", page("Dredging")), "li@example.test"
    with running_dovecot(web.url("/unused")) as server, server.client(user) as mailbox:
        opened.home.write_settings("fetching", {"ca_files": [str(server.certificate)]})
        mailbox.append("INBOX", mail(f"Dredging\n{url}\n"))
        boxes = {"service": "other", "user": user, "server": f"127.0.0.1:{server.port}", "password": MAIL_PASSWORD}
        tested = clerk.submit(clerk.get("/sources/add/mailbox/"), FORM, **boxes)
        assert words(tested, "//*[@id='sample']//h1") == "Dredging"
        assert "gathering begins" in notices(clerk.submit(tested, FORM, do="add"))
        wait_until(lambda: log.knows(opened.db, article_item(url)), "the article")
