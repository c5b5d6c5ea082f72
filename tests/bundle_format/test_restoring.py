"""Restored and cloned machines, and the receipts that heal gaps."""

import pytest

from bundle_format.engine import lineage
from bundle_format.errors import FerryError
from tests.support.ferry import said, states


def test_a_cloned_agent_is_quarantined_until_it_is_dismissed(agent, portal, stick):
    agent.ship("a")
    clone = agent.copy("clone")
    agent.ship("b")
    portal.take(stick)
    fork = clone.ship("x")
    report = portal.take(fork)
    assert (report.status, states(report), portal.names()) == ("refused", ["quarantined"], "ab")
    assert f"gapferry portal epoch adopt {fork.bundle[:8]}" in said(report)
    assert portal.audited("import")[-1][0] == "quarantined"
    assert portal.standing().warnings
    portal.do(lineage.dismiss, None)
    agent.ship("c")
    assert (portal.take(stick).status, portal.names(), portal.standing().warnings) == ("done", "abc", ())


def test_a_fork_shows_even_when_its_numbers_have_run_past_ours(agent, portal):
    portal.take(agent.ship("a"))
    clone = agent.copy("clone")
    portal.take(agent.ship("b"))
    clone.ship("x")
    assert states(portal.take(clone.ship("y"))) == ["quarantined"]


def test_a_history_that_cannot_overlap_is_quarantined(agent, portal, monkeypatch):
    monkeypatch.setattr("bundle_format.limits.HISTORY", 2)
    portal.take(agent.ship("a"))
    agent.export(), agent.export()
    assert states(portal.take(agent.ship("b"))) == ["quarantined"]


def test_an_adopted_fork_takes_over_and_reports_what_it_must_resend(agent, portal):
    portal.take(agent.ship("a"))
    restored = agent.copy("restored")
    portal.take(agent.ship("b"))
    portal.take(fork := restored.ship("x"))
    portal.adopt(fork)
    assert "--since 0" in said(portal.take(fork))
    assert (portal.take(restored.export(since=0)).status, portal.names()) == ("done", "abx")


def test_a_new_epoch_needs_adopting_and_keeps_retractions(agent, portal):
    portal.take(agent.ship("a", "b", "c"))
    restored = agent.copy("restored")
    agent.retract("a")
    portal.take(agent.export())
    agent.gather("b", revision=5)
    agent.retract("c")
    late = agent.ship("d")

    assert restored.do(lineage.begin_epoch) == 2
    restored.gather("b", revision=1)
    fresh = restored.export()
    assert (fresh.kind, states(portal.take(fresh))) == ("full", ["quarantined"])
    portal.adopt(fresh)
    assert (portal.take(fresh).status, portal.names()) == ("done", "bc")
    assert portal.audited("epoch")[-1][1]["bundle"] == fresh.bundle

    assert "closed epoch" in said(portal.take(late))
    assert portal.titles() == {"b": "b 修订 1", "d": "d 修订 0"}
    assert portal.standing().held == (fresh.head.range,)


def test_a_receipt_makes_the_agent_resend_a_gap_once(agent, portal):
    portal.take(agent.ship("a"))
    agent.ship("b")
    portal.take(agent.ship("c"))
    receipt = portal.export()
    assert "resends from record 2" in said(agent.take(receipt))
    assert agent.standing().acknowledged == ((0, 1), (2, 3))
    resent = agent.export()
    assert (resent.resend, resent.articles) == (True, 2)
    agent.take(receipt)
    assert not agent.export().resend
    assert (portal.take(resent).status, portal.names()) == ("done", "abc")


def test_what_is_merely_unacknowledged_is_not_resent(agent, portal):
    portal.take(agent.ship("a"))
    agent.ship("b")
    agent.take(portal.export())
    assert agent.standing().unacknowledged == ((1, 2),)
    assert agent.export().articles == 0


def test_an_old_receipt_after_a_newer_one_changes_nothing(agent, portal):
    first, second = agent.ship("a"), agent.ship("b")
    portal.take(second)
    stale = portal.export()
    portal.take(first)
    agent.take(portal.export())
    assert agent.take(stale).status == "done"
    assert agent.standing().acknowledged == ((0, 2),)
    assert not agent.export().resend


def test_a_lost_return_bundle_is_resent_when_the_agent_reports_it(agent, portal):
    portal.take(agent.ship("a"))
    portal.export()
    assert "inside, run `gapferry portal export --since 0" in said(agent.take(portal.export()))
    portal.take(agent.export())
    resent = portal.export()
    assert (resent.resend, agent.take(resent).status) == (True, "done")


@pytest.mark.parametrize("new_epoch", [True, False], ids=["restored", "copied back"])
def test_a_restored_portal_catches_up_by_its_receipt(agent, portal, new_epoch):
    portal.take(agent.ship("a"))
    restored = portal.copy("restored")
    portal.take(agent.ship("b"))
    agent.take(portal.export())
    if new_epoch:
        restored.do(lineage.begin_epoch)
    receipt = restored.export()
    assert states(agent.take(receipt)) == ["quarantined"]
    agent.adopt(receipt)
    agent.take(receipt)
    assert agent.standing().acknowledged == ((0, 1),)
    restored.take(agent.export())
    assert (restored.names(), restored.standing().gaps) == ("ab", ())


@pytest.mark.parametrize("before", ["nothing", "an import", "a receipt"])
def test_a_restored_portal_gets_back_what_it_had_not_yet_acknowledged(agent, portal, before):
    first = agent.ship("a")
    if before != "nothing":
        portal.take(first)
    restored = portal.copy("restored")
    if before == "a receipt":
        agent.take(portal.export())
        # The backup and the lost machine would write the same next receipt.
        restored = portal.copy("restored-later")
        agent.take(portal.export())
    portal.take(agent.ship("b"))
    restored.do(lineage.begin_epoch)
    if states(agent.take(receipt := restored.export())) == ["quarantined"]:
        agent.adopt(receipt)
        agent.take(receipt)
    restored.take(agent.export())
    assert (restored.names(), restored.standing().gaps) == ("ab", ())
    agent.ship("c")
    agent.take(restored.export())
    assert not agent.export().resend


def test_a_receipt_for_an_unknown_bundle_tells_the_agent_that_it_was_rolled_back(agent, portal):
    portal.take(agent.ship("a"))
    restored = agent.copy("restored")
    portal.take(agent.ship("b"))
    report = restored.take(portal.export())
    assert report.status == "attention"
    assert "gapferry agent epoch new" in said(report)
    with pytest.raises(FerryError, match="restored or cloned"):
        restored.export()
    restored.do(lineage.begin_epoch)
    portal.take(fresh := restored.ship("x"))
    portal.adopt(fresh)
    assert (portal.take(fresh).status, portal.names()) == ("done", "abx")
