"""Order, loss, repeats, retraction, pruning and clocks."""

import itertools
import os
from datetime import UTC, datetime
from functools import partial

import pytest

from bundle_format.errors import FerryError
from extranet_agent.operations import agent as operations
from extranet_agent.operations.ferry import export
from extranet_agent.operations.pruning import prune
from intranet_sync.library import models
from intranet_sync.library.reading.statistics import totals
from intranet_sync.library.upkeep.expiry import expire
from shared import audit
from tests.support.ferry import Agent, Portal, files_of, pair, said, states


def test_each_kind_starts_where_the_protocol_says(agent, portal):
    assert (first := agent.ship("a", "b")).kind == "full"
    assert first.head.range == (0, 2)
    assert agent.ship("c").head.range == (2, 3)
    assert agent.ship("d", kind="differential").head.range == (2, 4)
    assert agent.export(since=1).head.range == (1, 4)
    assert agent.export(kind="full").articles == 4
    with pytest.raises(FerryError, match="ends at 4"):
        agent.export(since=5)


def test_a_since_beyond_the_last_export_leaves_nothing_behind(agent, portal):
    agent.ship("a")
    agent.ship("b", "c", since=2)
    assert agent.export().head.range == (1, 3)


def test_every_order_with_overlap_and_repeats_converges(agent, portal):
    bundles = [agent.ship("a", "b")]
    agent.gather("a", revision=1)
    bundles.append(agent.ship("c"))
    agent.retract("b")
    bundles.append(agent.ship("d", since=3))
    for number, order in enumerate(itertools.permutations(bundles)):
        twin = portal.copy(f"order-{number}")
        for bundle in (*order, order[0]):
            twin.take(bundle)
        assert twin.titles() == {"a": "a 修订 1", "c": "c 修订 0", "d": "d 修订 0"}
        assert twin.standing().held == ((0, 6),)


@pytest.mark.usefixtures("each_database")
def test_a_repeated_import_changes_nothing_and_the_stick_is_only_read(agent, portal, stick):
    agent.ship("a", "b")
    agent.gather("a", revision=1)
    agent.retract("b")
    agent.export()
    before = files_of(stick)
    assert portal.take(stick).status == "done"
    state, again = portal.state(), portal.take(stick)
    assert (again.status, states(again), portal.state()) == ("done", ["already"] * 2, state)
    assert portal.titles() == {"a": "a 修订 1"}
    assert files_of(stick) == before
    assert audit.verify(portal.entries())
    assert portal.export().head.counts == {"receipt": 1}


@pytest.mark.parametrize(
    ("lost", "gap", "since"),
    [(0, "missing 1-2 (export 1)", 0), (1, "missing 3-4 (export 2)", 2)],
    ids=["first", "middle"],
)
def test_a_lost_bundle_is_an_exact_gap_with_the_command_that_heals_it(agent, portal, lost, gap, since):
    bundles = [agent.ship(*names) for names in ("ab", "cd", "ef")]
    del bundles[lost]
    report = [portal.take(bundle) for bundle in bundles][-1]
    assert report.status == "attention"
    assert f"{gap}; outside, run `gapferry agent export --since {since}`" in said(report)
    assert portal.take(agent.export(since=since)).status == "done"
    assert portal.names() == "abcdef"


def test_a_lost_last_bundle_shows_with_the_next_heartbeat(agent, portal):
    portal.take(agent.ship("a"))
    agent.ship("b")
    assert not portal.standing().gaps
    heartbeat = agent.export()
    assert heartbeat.articles == 0
    assert "missing 2 (export 2)" in said(portal.take(heartbeat))
    assert portal.standing().latest.bundle == heartbeat.bundle


def test_an_export_too_big_for_one_stick_continues_on_the_next(agent, portal, other_stick):
    agent.gather(*"abc", noise_bytes=400_000)
    first = agent.export(most_bytes=1_250_000)
    assert not first.complete
    assert sum(map(len, files_of(first.path).values())) <= 1_250_000
    assert "continues on another stick" in said(portal.take(first))
    second = agent.export(other_stick)
    assert second.complete
    assert (first.articles + second.articles, second.head.range[0]) == (3, first.head.range[1])
    assert (portal.take(other_stick).status, portal.names()) == ("done", "abc")


def test_an_export_pointed_at_the_gapferry_folder_is_still_found(agent, portal, stick):
    agent.ship("a")
    agent.ship("b", media=stick / "gapferry")
    assert (portal.take(stick).status, portal.names()) == ("done", "ab")


def test_a_preview_names_signer_range_and_counts_and_changes_nothing(agent, portal):
    exported, entries = agent.ship("a", "b"), portal.entries()
    [outcome] = portal.take(exported, dry_run=True).outcomes
    assert agent.statement.label in outcome.description.en
    assert "records 1-2 (articles: 2)" in outcome.description.en
    assert (portal.state(), portal.entries()) == (({}, set(), ()), entries)


def test_a_retraction_holds_whether_it_comes_before_or_after_its_article(agent, portal):
    full = agent.ship("a", "b")
    agent.retract("a")
    retraction = agent.export()
    for side, order in ((portal.copy("twin"), (retraction, full)), (portal, (full, retraction, full))):
        for bundle in order:
            side.take(bundle)
        assert side.names() == "b"
    agent.gather("a", revision=2)
    assert agent.export().articles == 0


def test_an_old_stick_does_not_revive_what_expired(agent, portal):
    first, overlapping = agent.ship("a"), agent.export(kind="full")
    portal.take(first)
    expire(portal.home, older_than_days=1e-9)
    assert (portal.take(overlapping).status, portal.names()) == ("done", "")


def test_two_agents_make_one_story_and_each_retracts_only_its_own_copy(agent, portal, stick, tmp_path):
    pair(second := Agent.new(tmp_path / "second"), portal)
    text = (
        "市政府今天发布通知，明年起全市公共图书馆延长开放时间，并在各区新建社区阅览室，方便居民就近借阅图书和报刊。" * 3
    )
    agent.gather("a", text=text)
    second.gather("a", "b", text=text)
    agent.export(), second.export()
    assert (portal.take(stick).status, totals()) == ("done", (2, 1))
    agent.retract("a")
    portal.take(agent.export())
    assert portal.names() == "ab"
    assert set(models.Copy.objects.values_list("sender", flat=True)) == {second.statement.id}


def test_one_stick_serves_several_portals_and_a_new_one_gets_everything(agent, portal, stick, blank_portal_database):
    agent.ship("a")
    pair(agent, branch := Portal.new(stick.with_name("branch"), blank_portal_database))
    assert agent.ship("b").kind == "full"
    assert states(branch.take(stick)) == ["passed", "imported"]
    assert portal.take(stick).status == "done"
    assert portal.names() == branch.names() == "ab"


def test_a_damaged_stored_file_holds_back_only_its_article_until_it_is_mended(agent, portal):
    agent.gather("a")
    [digest] = agent.home.blobs
    good = agent.home.blobs.get(digest)
    agent.home.blobs.path(digest).write_bytes(good[::-1])
    exported = agent.ship("b")
    assert "news.example/a was left out" in exported.warnings[0].en
    portal.take(exported)
    agent.home.blobs.put(good)
    assert (portal.take(agent.export()).status, portal.names()) == ("done", "ab")


def test_pruning_waits_for_every_portal_and_spares_retractions(agent, portal, stick, blank_portal_database):
    pair(agent, branch := Portal.new(stick.with_name("branch"), blank_portal_database))
    agent.gather("a", "b")
    agent.retract("b")
    exported = agent.export()
    for side in (portal, branch):
        assert agent.operate(prune, keep_days=0).articles == 0
        side.take(exported)
        agent.take(side.export())
    assert agent.operate(prune).articles == 0
    agent.gather("c")
    for digest in agent.home.blobs:
        os.utime(agent.home.blobs.path(digest), (0, 0))
    assert agent.operate(prune, keep_days=0).articles == 1
    assert len(list(agent.home.blobs)) == 1
    full = agent.export(kind="full")
    assert full.head.counts == {"article": 1, "retraction": 1, "receipt": 2}
    assert (portal.take(full).status, portal.names()) == ("done", "ac")


def test_what_a_one_way_site_pruned_unseen_is_beyond_recovery_until_its_stick_turns_up(agent, portal):
    agent.home.write_settings("ferry", {"one_way": True, "keep_days": 0})
    mislaid = agent.ship("a", "b")
    agent.gather("c")
    assert agent.operate(prune).articles == 2
    assert "pruned records 1-2, which never arrived" in said(portal.take(agent.export(kind="full")))
    portal.take(agent.export(since=0))
    assert (portal.standing().beyond_recovery, portal.standing().gaps) == (((0, 2),), ())
    portal.take(mislaid)
    assert (portal.standing().beyond_recovery, portal.names()) == ((), "abc")


@pytest.mark.parametrize("years", [(1970,), (2099,), (2025, 2024)], ids=["1970", "2099", "backwards"])
def test_a_wrong_clock_warns_and_changes_nothing_else(agent, portal, stick, years):
    for revision, year in enumerate(years):
        agent.gather("a", revision=revision)
        with operations.Agent(agent.home, clock=partial(datetime, year, 1, 1, tzinfo=UTC)) as wrong:
            report = portal.take(export(wrong, stick))
    assert "check the clocks" in said(report)
    assert (report.status, portal.titles()) == ("done", {"a": f"a 修订 {revision}"})
