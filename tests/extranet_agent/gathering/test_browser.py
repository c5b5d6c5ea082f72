"""Real Chromium, against listeners that the test starts."""

import json

import pytest

from extranet_agent.model.source import Source
from extranet_agent.store import hosts, sources
from tests.support.gathering import feed, page, prose
from tests.support.needs import program
from tests.support.web import Web


def shell(title, more=""):
    article = json.dumps(page(title).partition("<body>")[2])
    return (
        '<!doctype html><html><head><title>News</title></head><body><div id="app"></div>'
        f'<script>document.getElementById("app").innerHTML = {article}; {more}</script></body></html>'
    )


@pytest.fixture
def chromium(agent, web):
    program("chromium", package="chromium")
    agent.home.write_settings("fetching", {"allow_hosts": [f"127.0.0.1:{web.port}"], "browser_sandbox": False})


def test_an_empty_shell_is_rendered_and_its_host_remembered(agent, web, chromium):
    def challenge(request):
        if "pass=1" in (request.headers["Cookie"] or ""):
            request.reply(page("Ministry notice"))
        else:
            request.reply("<script>document.cookie = 'pass=1'; location.reload()</script>", status=412)

    first, guarded = web.put("/a.html", shell("Bridge opens")), web.route("/notice.html", challenge)
    agent.follow(first, guarded)
    agent.gather()
    assert agent.text(first).split("\n") == prose("Bridge opens") and web.hits["/a.html"] == 2
    assert agent.text(guarded).split("\n") == prose("Ministry notice")
    assert hosts.needs_browser(agent.db, "127.0.0.1", agent.now())
    second = web.put("/b.html", shell("Canal shuts"))
    agent.follow(second)
    agent.gather()
    assert agent.text(second).split("\n") == prose("Canal shuts") and web.hits["/b.html"] == 1


def test_the_browser_obeys_the_address_rule_and_leaves_account_links_alone(agent, web, chromium):
    with Web() as private:
        target = private.put("/private", page("Staff list"))
        hop = web.put("/hop", status=302, headers={"Location": target})
        socket = target.replace("http", "ws")
        reaching = f"fetch('{target}'); fetch('{hop}'); new WebSocket('{socket}'); fetch('/unsubscribe?id=7')"
        staying, leaving = (
            web.put("/a.html", shell("Bridge opens", reaching)),
            web.put("/b.html", shell("Canal shuts", f"location = '{hop}'")),
        )
        agent.follow(staying, leaving)
        agent.gather()
        assert web.hits["/hop"] == 2 and not private.requests and not web.hits["/unsubscribe"]
    assert agent.article(staying).snippet_only is None
    assert "allow_hosts" in agent.article(leaving).snippet_only.en


def test_without_chromium_everything_else_works(agent, web, tmp_path):
    agent.home.write_settings("fetching", {"browser_path": str(tmp_path / "absent")})
    empty, plain = web.put("/a.html", shell("Bridge opens")), web.put("/b.html", page("Canal shuts"))
    blocked = web.put("/c.html", "<script>document.cookie = 'pass=1'</script>", status=412)
    agent.follow(empty, plain, blocked)
    assert agent.gather().articles == 1
    assert "Chromium was not found" in agent.article(empty).snippet_only.en
    assert "blocked" in agent.article(blocked).snippet_only.en


def behind_challenge(body, content_type="text/html; charset=utf-8", *, browsers_only=False):
    def answer(request):
        is_browser = "Upgrade-Insecure-Requests" in request.headers
        if "pass=1" in (request.headers["Cookie"] or "") and (is_browser or not browsers_only):
            request.reply(body, content_type)
        else:
            request.reply("<script>document.cookie = 'pass=1; path=/'; location.reload()</script>", status=412)

    return answer


def test_a_watched_shell_is_revised_when_only_its_data_changes(agent, web, chromium):
    script = "fetch('/data').then(reply => reply.text()).then(text => { app.innerHTML = text })"
    markup = f'<!doctype html><html><body><div id="app"></div><script>{script}</script></body></html>'
    url = web.route(
        "/hours",
        lambda request: request.reply(
            markup, status=304 if request.headers["If-None-Match"] else 200, headers={"ETag": "1"}
        ),
    )
    sources.save(agent.db, Source(kind="page", location=url))
    web.put("/data", page("Opening hours").partition("<body>")[2])
    assert agent.gather().articles == 1
    web.put("/data", page("Opening hours", paragraphs=prose("winter")).partition("<body>")[2])
    assert agent.gather().revised == 1
    assert agent.text(url).split("\n") == prose("winter")


def test_a_sources_own_address_may_be_behind_a_cookie_challenge(agent, web, chromium):
    story = web.put("/a.html", page("Bridge opens"))
    listed = web.route("/rss", behind_challenge(feed(story), "application/rss+xml"))
    watched = web.route("/notice.html", behind_challenge(page("Ministry notice"), browsers_only=True))
    sources.save(agent.db, Source(kind="auto", location=listed))
    sources.save(agent.db, Source(kind="page", location=watched))
    assert not agent.gather().problems
    assert agent.urls() == [story, watched] and agent.text(watched).split("\n") == prose("Ministry notice")


def test_without_chromium_a_source_that_needs_it_is_failing_and_says_why(agent, web, tmp_path):
    agent.home.write_settings("fetching", {"browser_path": str(tmp_path / "absent")})
    sources.save(agent.db, Source(kind="page", location=web.put("/a.html", shell("Bridge opens"))))
    sources.save(agent.db, Source(kind="list", location=web.route("/list.html", behind_challenge(""))))
    problems = " ".join(problem.en for problem in agent.gather().problems)
    assert problems.count("Chromium was not found") == 2 and "HTTP 412" in problems
