"""Sources, secrets, providers, scripts and sticks."""

import sqlite3
from datetime import timedelta

import pytest

from extranet_agent.operations import providers, scripts, secrets, setup, source_files, sources, sticks
from extranet_agent.operations.agent import Agent
from extranet_agent.operations.trial import try_source
from extranet_agent.store import sources as stored
from extranet_agent.store.database import DATABASE
from shared.errors import GapferryError, InputError
from shared.messages import Message
from tests.support.gathering import feed

PRIVATE = "https://www.google.com/alerts/feeds/0123/4567"


def test_the_database_is_opened_at_first_use_and_closed_with_the_agent(agent_home):
    with Agent(agent_home) as agent:
        assert providers.listing(agent) and not (agent_home.path / DATABASE).exists()
        db = agent.db
    with pytest.raises(sqlite3.ProgrammingError, match="closed"):
        db.execute("SELECT 1")


def test_a_wrong_first_setting_is_told_without_a_flag(tmp_path):
    with pytest.raises(InputError, match=r"^An allowed host or the host delay is wrong"):
        setup.initialise(tmp_path / "outside", host_delay_seconds=-1)


def test_no_operation_on_a_source_gives_its_token_away(clerk, audited, tmp_path):
    (tmp_path / "list.csv").write_text(f"url\n{PRIVATE}8\n")
    added = sources.add(clerk, {"location": PRIVATE, "name": "快讯"})
    paused = sources.edit(clerk, "快讯", {"paused": True})
    imported = source_files.import_file(clerk, tmp_path / "list.csv")
    assert (paused.state.en, len(imported.added)) == ("paused", 1)
    assert "feeds/0123" not in repr([added, paused, imported, sources.find(clerk, PRIVATE), sources.listing(clerk)])
    assert stored.get(clerk.db, added.source.id).location == PRIVATE
    assert sources.remove(clerk, added.source.id) == "快讯"
    assert audited() == ["source-add", "source-edit", "source-add", "source-remove"]


def test_a_sources_state_follows_the_agents_clock(clerk, agent):
    sources.add(clerk, {"location": "https://news.example.com/feed", "ends": agent.now().date() + timedelta(days=3)})
    agent.ahead = timedelta(days=9)
    assert [one.health.state for one in sources.listing(clerk)] == ["ended"]


def test_an_export_counts_what_it_left_out(clerk, audited, tmp_path):
    sources.add(clerk, {"location": PRIVATE})
    sources.add(clerk, {"location": "https://news.example.com/feed"})
    assert "provider" in sources.add(clerk, {"location": "专项债", "kind": "keyword"}).advice.en
    assert source_files.export_file(clerk, tmp_path / "all.opml") == source_files.SourcesExported(1, 1, 1)
    assert source_files.export_file(clerk, tmp_path / "all.csv", private=True).written == 3
    assert audited()[3:] == ["source-export"] * 2


def test_an_address_is_tried_without_being_added(clerk, web):
    trial = try_source(clerk, web.put("/feed", feed(web.url("/a"), web.url("/b"))), {"none_terms": ["Lead 1"]})
    assert (trial.kind, [one.outcome for one in trial.leads]) == ("feed", ["new", "dropped"])
    assert (sources.listing(clerk), list(web.hits)) == ([], ["/feed"])


def test_a_corrected_secret_ends_its_sources_back_off(clerk, audited):
    secrets.store(clerk, "mail", "wrong")
    source = sources.add(clerk, {"location": "imaps://clerk@mail.example.org", "secret": "mail", "name": "邮箱"}).source
    stored.record_failure(clerk.db, source.id, clerk.clock(), Message("Refused.", "被拒绝。"))
    secrets.store(clerk, "Mail", " right ")
    assert (stored.state(clerk.db, source.id).last_poll, secrets.listing(clerk)) == (None, {"mail": ["邮箱"]})
    secrets.remove(clerk, "mail")
    with pytest.raises(InputError, match="No secret"):
        secrets.remove(clerk, "mail")
    assert audited() == ["secret-set", "source-add", "secret-set", "secret-remove"]


def test_a_provider_is_enabled_only_with_a_usable_address(clerk, audited):
    def enabled():
        return [one.name for one in providers.listing(clerk) if one.enabled]

    assert "Microsoft" in providers.terms(clerk, "bing-news").en
    with pytest.raises(GapferryError, match="no usable address"):
        providers.enable(clerk, "own", "https://search.example.org/")
    assert enabled() == []
    providers.enable(clerk, "own", "https://search.example.org/?q={query}")
    assert enabled() == ["own"]
    providers.disable(clerk, "own")
    assert (enabled(), audited()) == ([], ["provider-enable", "provider-disable"])


def test_a_scripts_mistakes_are_a_value_and_stop_a_run(clerk, tmp_path):
    (file := tmp_path / "script.xml").write_text("<Boded>\n<")
    assert [mistake.line for mistake in scripts.mistakes(clerk, file)] == [2]
    with pytest.raises(GapferryError, match=r"[Ll]ine 2"):
        scripts.run(clerk, file, print, print, print)


def test_a_stick_is_known_by_its_token_wherever_it_is_mounted(clerk, agent, audited, tmp_path):
    blue, red = tmp_path / "E", tmp_path / "F"
    blue.mkdir()
    red.mkdir()
    assert sticks.add(clerk, blue, " 蓝色 ") == sticks.add(clerk, blue, "蓝色") == "蓝色"
    with pytest.raises(InputError, match="Another stick"):
        sticks.add(clerk, red, "蓝色")
    moved = blue.rename(tmp_path / "G")
    assert sticks.listing(clerk) == {"蓝色": None}
    agent.mounted += [red, moved]
    assert sticks.listing(clerk) == {"蓝色": moved}
    sticks.remove(clerk, "蓝色")
    assert (sticks.listing(clerk), audited()) == ({}, ["stick-add", "stick-add", "stick-remove"])
