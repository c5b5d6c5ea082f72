"""One run with a wrong clock does no lasting harm."""

from datetime import timedelta
from types import SimpleNamespace

from extranet_agent.operations import care
from extranet_agent.pages import work
from extranet_agent.store import log, sources
from tests.support.gathering import page


def dated(agent, title):
    return page(title, head=f'<meta property="article:published_time" content="{agent.now().isoformat()}">')


def test_what_a_clock_ahead_put_off_or_dropped_is_taken_up_again(agent, web, monkeypatch):
    monkeypatch.setattr(work, "datetime", SimpleNamespace(now=lambda zone: agent.now()))
    failing, recent, fresh = web.put("/a.html", status=500), *(web.put(f"/{n}.html", dated(agent, n)) for n in "bc")
    agent.follow(recent)
    agent.gather()
    agent.follow(recent, failing)
    agent.follow(fresh, name="strict", max_age_days=7)
    agent.gather(days=365)
    assert agent.article(fresh) is None and agent.lead(recent).due_at is None
    web.put("/a.html", page("Canal shuts"))
    agent.gather(days=-365, minutes=20)
    assert not agent.article(failing).snippet_only and agent.article(fresh)
    assert all(agent.lead(url).due_at < agent.now() + timedelta(hours=2) for url in (failing, recent, fresh))
    assert agent.article(failing).first_seen <= agent.now()
    assert sources.state(agent.db, "news").last_lead <= agent.now()


def test_checks_go_on_after_a_clock_behind(agent, web):
    urls = [web.put(f"/{name}.html", dated(agent, name)) for name in "ab"]
    agent.follow(urls[0])
    agent.gather()
    agent.follow(*urls)
    agent.gather(days=-400)
    agent.gather(days=400, hours=2)
    assert all(agent.now() < agent.lead(url).due_at < agent.now() + timedelta(hours=6) for url in urls)


def test_a_leap_of_the_clock_ages_nothing_until_it_has_lasted(agent, web):
    agent.follow(url := web.put("/a.html", page("Canal shuts")), none_terms=("Canal",))
    agent.gather()
    for days, state in ((365, "dropped"), (8, "closed")):
        agent.gather(days=days)
        care.forget_old(agent)
        assert agent.lead(url).state == state


def test_a_record_dated_ahead_does_not_stop_pruning(agent, web):
    agent.follow(*(web.put(f"/{name}.html", page(name)) for name in "ab"))
    agent.gather()
    first = agent.db.execute("SELECT min(sequence) FROM log WHERE kind = 'article'").fetchone()[0]
    agent.db.execute("UPDATE log SET written_at = '2999-01-01T00:00:00+00:00' WHERE sequence = ?", (first,))
    assert log.oldest_articles(agent.db, 100, agent.now() + timedelta(minutes=1))[0] == 2
