"""Only an administrator's audited decision opens what was limited."""

import random
from contextlib import suppress

import pytest
from django.contrib.auth.models import User

from bundle_format.payloads.article import Finding
from extranet_agent.gathering import results
from extranet_agent.model.errors import SourceError
from extranet_agent.operations import sources as outside
from intranet_sync.library.models import Source
from intranet_sync.library.upkeep.curation import limit_source
from intranet_sync.library.visibility import Viewer
from intranet_sync.operations import backups, requests
from intranet_sync.people import mail
from intranet_sync.people.accounts import management, tokens
from intranet_sync.web.application import configure
from tests.support.ferry import Portal
from tests.support.library import article, deliver
from tests.support.outbound import Person, fields_of, publish
from tests.support.portal import client_for, headlines, notices, texts
from tests.support.web import free_port


def seen_by(name=None):
    user = User.objects.get(username=name) if name else None
    return sorted(Viewer.of(user).articles().values_list("title", flat=True))


def limit(**which):
    limit_source(Source.objects.filter(**which).first(), [management.create_group("研究室")], actor="root")


@pytest.fixture
def limited(circle, web):
    """The address of a feed that the portal has limited to a group, which `member` is in."""
    address = publish(web, "First report")
    circle.agent.operate(outside.add, {"location": address, "name": "Watch"})
    circle.gather()
    circle.back()
    limit()
    Person(circle.portal.home, "member", groups=["研究室"])
    return address


@pytest.mark.parametrize("page", ["/feed.xml", "/feed/0.html"])
def test_an_outsider_s_approved_subscription_opens_nothing(circle, web, limited, page):
    once = {"once": "on"} if page.endswith("html") else {}
    link = Person(circle.portal.home, "li").subscribe(addresses=limited.replace("/feed.xml", page), **once)
    Person(circle.portal.home, "wang", "approver").decide(link)
    publish(web, "First report", "Second report")
    circle.round()
    assert (seen_by("li"), seen_by("member")) == ([], ["First report", "Second report"])


@pytest.mark.parametrize("tail", ["", "?token=a-new-one"])
def test_a_source_that_is_added_again_inherits_the_limit(circle, web, limited, tail):
    circle.agent.operate(outside.remove, "Watch")
    circle.agent.operate(outside.add, {"location": limited + tail, "name": "Another name"})
    publish(web, "First report", "Second report")
    circle.gather()
    circle.back()
    assert (seen_by(), seen_by("member")) == ([], ["First report", "Second report"])
    assert circle.portal.audited("source")[-1][1]["because"] == "address"


def test_a_source_removed_in_mid_fetch_still_answers_for_its_article(circle, web, limited, monkeypatch):
    composer = results.Composer

    def removing_first(db, *rest):
        from extranet_agent.store import sources

        for source in sources.all_sources(db):
            sources.delete(db, source, rest[-1])
        return composer(db, *rest)

    monkeypatch.setattr(results, "Composer", removing_first)
    publish(web, "First report", "Second report")
    circle.gather()
    circle.back()
    assert (seen_by(), seen_by("member")) == ([], ["First report", "Second report"])


def test_a_source_declared_limited_outside_is_closed_until_an_administrator_opens_it(circle, web):
    circle.agent.operate(outside.add, {"location": publish(web, "First report"), "limited": True})
    circle.gather()
    circle.back()
    assert seen_by() == []
    limit_source(Source.objects.get(), None)
    publish(web, "First report", "Second report")
    circle.gather()
    circle.back()
    assert seen_by() == ["First report", "Second report"]


def test_a_declared_limit_outlasts_its_source_even_if_the_portal_never_heard_of_it(circle, web):
    address = publish(web, "First report")
    circle.agent.operate(outside.add, {"location": address, "limited": True})
    circle.agent.operate(outside.remove, address)
    assert circle.agent.operate(outside.add, {"location": address}).source.limited


def test_an_agent_that_names_no_addresses_cannot_open_a_source_either(portal_home):
    deliver(portal_home, article("https://a.example/1", "One", source="Watch"))
    limit()
    again = Finding(source_id="new-id", source_name="Watch")
    deliver(
        portal_home,
        article("https://a.example/2", "Two", findings=[again]),
        article("https://a.example/3", "Three", findings=[]),
        article("https://a.example/1", "One", source="Asked for", request="a" * 32),
    )
    assert seen_by() == []
    limit_source(Source.objects.get(identifier=""), None)
    assert seen_by() == ["Three"]


def restored(circle, backup, name):
    folder = circle.portal.home.path.with_name(name)
    circle.portal = Portal(backups.restore(backup, folder).home)
    configure(circle.portal.home)
    return circle.portal.home


def test_a_restored_portal_serves_administrators_alone_until_one_has_confirmed_it(circle, web, tmp_path):
    circle.agent.operate(outside.add, {"location": publish(web, "First report"), "name": "Watch"})
    circle.gather()
    circle.back()
    reader, root = Person(circle.portal.home, "li"), Person(circle.portal.home, "root", "administrator")
    secret = tokens.create_token(root.user, "feeds")
    backup = backups.back_up(circle.portal.home, tmp_path / "backups").backup.path
    limit()
    circle.agent.operate(outside.add, {"location": publish(web, "Later report", name="later"), "name": "Later"})
    circle.gather()
    home = restored(circle, backup, "restored")

    assert root.get("/manage/accounts/").url.startswith("/sign-in/")
    reader.client.force_login(reader.user)
    closed = (
        "/",
        "/browse/",
        "/api/v1/stories/",
        f"/feed.atom?token={secret}",
        "/attachments/1/",
        "/digest/",
        "/deadlines.ics",
    )
    assert {reader.get(path).status_code for path in closed} == {503}
    assert client_for(home).get(closed[3]).status_code == 503

    home.write_settings("mail", {"host": "127.0.0.1", "port": free_port(), "sender": "portal@office.example"})
    with pytest.raises(mail.MailError, match="restored"):
        mail.send(home, mail.Letter(["li@office.example"], "Digest", "First report"))

    root.client.force_login(root.user)
    assert root.get("/").url == "/manage/restored/"
    page = root.get("/manage/restored/")
    assert {"li", "Watch"} <= set(texts(page, "//td[1]"))
    assert circle.agent.statement.fingerprint in page.text
    assert "Tick" in notices(root.fill("/manage/restored/", accounts="on"))
    limit()
    ticks = {"accounts": "on", "limits": "on", "keys": "on"}
    assert "has changed" in notices(root.post("/manage/restored/", **fields_of(page), **ticks))
    root.fill("/manage/restored/", **ticks)
    assert circle.portal.audited("backup")[-1][0] == "confirmed"
    assert client_for(home).get(closed[3]).status_code == 401

    assert "Later" in circle.portal.take(circle.agent.export(kind="full")).notes[0].en
    assert headlines(reader.get("/browse/")) == []
    circle.agent.operate(outside.add, {"location": publish(web, "New report", name="new")})
    circle.gather()
    circle.back()
    assert headlines(reader.get("/browse/")) == ["New report"]


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(3))
def test_after_any_order_of_events_an_outsider_sees_nothing_until_an_administrator_opens_it(
    circle, web, tmp_path, seed
):
    chance, titles, sticks, asked = random.Random(seed), ["Report 0"], [], []
    address = publish(web, *titles)
    circle.agent.operate(outside.add, {"location": address})
    circle.gather()
    circle.back()
    outsider, root = Person(circle.portal.home, "li"), Person(circle.portal.home, "root", "administrator", "approver")
    saved = [backups.back_up(circle.portal.home, tmp_path / "before").backup.path]
    limit()

    def subscribe():
        page = address.replace(".xml", f"/{chance.randrange(len(titles))}.html")
        asked.append(outsider.subscribe(**chance.choice([{"addresses": address}, {"addresses": page, "once": "on"}])))

    def approve():
        if asked:
            root.decide(asked.pop())
        else:
            requests.add(circle.portal.home, address)
        exported = circle.portal.export(tmp_path)
        if circle.agent.take(exported).status == "refused":
            circle.agent.adopt(exported)
            circle.agent.take(exported)

    def remove():
        for source in chance.sample(known := circle.sources(), min(len(known), 1)):
            circle.agent.operate(outside.remove, source.id)

    def add():
        with suppress(SourceError):
            circle.agent.operate(outside.add, {"location": address, "name": f"Name {chance.random()}"})

    def gather():
        titles.append(f"Report {len(titles)}")
        publish(web, *titles)
        circle.gather()
        sticks.append(circle.agent.export())

    def take():
        for stick in chance.sample(sticks, min(len(sticks), 2)):
            circle.portal.take(stick)

    def back_up():
        saved.append(backups.back_up(circle.portal.home, tmp_path / f"backup{len(saved)}").backup.path)

    def restore():
        restored(circle, chance.choice(saved), f"restored{chance.random()}")
        asked.clear()
        take()
        for person in (outsider, root):
            person.client.force_login(person.user)
        assert outsider.get("/browse/").status_code == 503
        limit()
        root.fill("/manage/restored/", accounts="on", limits="on", keys="on")

    steps = [
        subscribe,
        subscribe,
        approve,
        approve,
        remove,
        add,
        add,
        gather,
        gather,
        gather,
        take,
        take,
        back_up,
        restore,
    ]
    chance.shuffle(steps)
    for step in (*steps, add, gather, take):
        step()
        assert (seen_by("li"), list(Viewer.of(outsider.user).findings())) == ([], []), step.__name__
        assert "Report" not in outsider.get("/api/v1/stories/").text
    for source in Source.objects.all():
        limit_source(source, None)
    assert "Report 0" in seen_by("li")
