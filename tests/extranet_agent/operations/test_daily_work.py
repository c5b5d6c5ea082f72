"""Gathering, leads, templates, filters, quarantine, status and care."""

import threading
from datetime import timedelta

import pytest

from extranet_agent.operations import care, filters, gathering, leads, quarantine, templates
from extranet_agent.operations.status import read_status
from shared.errors import HomeError, InputError
from tests.support.gathering import page


def test_a_failed_page_is_had_by_a_gathering_that_retries(clerk, agent, web):
    assert not gathering.has_sources(clerk)
    agent.follow(url := web.put("/a.html", status=404))
    steps = []
    assert gathering.gather(clerk, progress=lambda *step: steps.append(step)).failed == 1 and steps[-1] == (1, 1)
    assert [lead.url for lead in leads.listing(clerk, ["failed"], 10)] == [url]
    web.put("/a.html", page("Bridge opens"))
    assert (gathering.gather(clerk).articles, gathering.gather(clerk, retry=True).articles) == (0, 1)


def test_a_gathering_that_is_told_to_stop_says_so(clerk, agent):
    agent.follow()
    (stop := threading.Event()).set()
    assert gathering.gather(clerk, stop=stop).stopped


def test_leads_are_retried_all_or_none_and_can_be_judged_again(clerk, agent, web):
    urls = [web.put(f"/{name}.html", page(name)) for name in ("a", "b")]
    agent.follow(*urls, all_terms=("absent",))
    agent.gather()
    with pytest.raises(InputError, match="does not name one lead"):
        leads.retry(clerk, [urls[0], "nonsense"])
    assert leads.listing(clerk, ["waiting"], 10) == []
    assert (leads.retry(clerk, urls[:1]), leads.rejudge(clerk, "news")) == (urls[:1], 1)
    assert len(leads.listing(clerk, ["waiting"], 10)) == 2


def test_templates_are_not_forgotten_under_a_gathering(clerk, agent, web, tmp_path):
    agent.follow(url := web.put("/a.html", page("Bridge opens")))
    agent.gather()
    with clerk.home.lock("gather"), pytest.raises(HomeError, match="already working"):
        templates.forget(clerk, "news")
    with pytest.raises(InputError, match="no such template"):
        templates.outline(clerk, "news")
    assert templates.export_fields(clerk, "news", tmp_path / "fields.csv", ["标题", "网址"]) == 1
    assert url in (tmp_path / "fields.csv").read_text(encoding="utf-8-sig")


def test_a_classifier_that_cannot_be_written_is_explained(tmp_path):
    for kind in ("keep", "drop"):
        (tmp_path / kind).mkdir()
        for number in range(6):
            (tmp_path / kind / f"{number}.html").write_text(page(f"{kind} {number}"))
    skipped = []
    filters.train(tmp_path, tmp_path / "model.json", skipped.append)
    assert (tmp_path / "model.json").exists() and skipped == []
    with pytest.raises(InputError, match="Cannot write the result"):
        filters.train(tmp_path, tmp_path / "model.json" / "inner.json", skipped.append)


def test_a_decision_on_a_quarantined_file_is_made_once_and_by_name(clerk, agent, audited, web):
    web.put("/form.pdf", b"MZ" + bytes(200), "application/pdf")
    agent.follow(url := web.put("/a.html", page("Bridge opens", inside='<p><a href="/form.pdf">form.pdf</a></p>')))
    agent.gather()
    [(file, article)] = quarantine.listing(clerk)
    quarantine.release(clerk, file.number)
    with pytest.raises(InputError, match="Nothing is in quarantine"):
        quarantine.delete(clerk, file.number)
    assert (article, quarantine.listing(clerk), audited()) == (url, [], ["quarantine"])


def test_a_failing_source_needs_attention(clerk, agent, web):
    agent.follow()
    agent.gather()
    assert not read_status(clerk).needs_attention
    web.put("/news.xml", status=404)
    agent.gather()
    assert read_status(clerk).needs_attention


def test_care_reindexes_and_forgets_by_the_agents_clock(clerk, agent, audited, web):
    agent.follow(web.put("/a.html", page("Bridge opens")), web.put("/b.html", page("Advert")), none_terms=("Advert",))
    agent.gather()
    assert (care.reindex(clerk).articles, audited()) == (1, ["reindex"])
    care.forget_old(clerk)
    assert len(leads.listing(clerk, ["dropped"], 10)) == 1
    agent.ahead = timedelta(days=100)
    care.forget_old(clerk)
    assert leads.listing(clerk, ["dropped"], 10) == []
