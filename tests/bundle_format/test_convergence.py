"""Whatever happens to sticks and machines, following the portal's advice ends where one full import does."""

import itertools

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule, run_state_machine_as_test

from bundle_format.engine import lineage
from bundle_format.engine.lineage import begin_epoch
from tests.support.ferry import Agent, Portal, pair, states, url_of

pytestmark = pytest.mark.slow

NAMES = st.sampled_from("abcde")


class Ferrying(RuleBasedStateMachine):
    def __init__(self, folder, blank_database):
        super().__init__()
        self.agent, self.portal = Agent.new(folder / "agent"), Portal.new(folder / "portal", blank_database)
        pair(self.agent, self.portal)
        self.blank, self.numbers = self.portal.copy("blank"), itertools.count(1)
        # Bundles stay here once delivered, so they repeat; one that is never chosen is lost.
        self.sticks, self.receipts = [], []
        self.agent_backup, self.portal_backup = self.agent.copy("agent-0"), self.blank
        self.gathered, self.retracted = set(), set()
        self.seen_retracted, self.seen_revisions = set(), {}

    def copy(self, side):
        return side.copy(f"copy-{next(self.numbers)}")

    @rule(names=st.sets(NAMES, min_size=1, max_size=3))
    def gather(self, names):
        self.agent.gather(*sorted(names), revision=next(self.numbers))
        self.gathered |= names

    @rule(name=NAMES)
    def retract(self, name):
        self.agent.retract(name)
        self.retracted.add(name)

    @rule(kind=st.sampled_from([None, None, "full", "incremental", "differential"]), name=NAMES, lost=st.booleans())
    def export(self, kind, name, lost):
        self.gather({name})
        self.sticks.append(self.agent.export(kind=kind))
        if not lost:
            self.deliver(self.sticks[-1])

    @rule(name=NAMES)
    def overtake(self, name):
        self.export(None, name, lost=True)
        self.export(None, name, lost=False)
        self.deliver(self.sticks[-2])

    @precondition(lambda self: self.sticks)
    @rule(data=st.data())
    def deliver_any(self, data):
        self.deliver(self.sticks[data.draw(st.integers(0, len(self.sticks) - 1))])

    def deliver(self, exported):
        if states(self.portal.take(exported)) == ["quarantined"]:
            self.portal.adopt(exported)
            assert states(self.portal.take(exported)) == ["imported"]

    @rule(data=st.data())
    def carry_some_receipt(self, data):
        self.receipts.append(self.portal.export())
        receipt = self.receipts[data.draw(st.integers(0, len(self.receipts) - 1))]
        if states(self.agent.take(receipt)) == ["quarantined"]:
            self.agent.adopt(receipt)
            self.agent.take(receipt)

    @rule()
    def back_up(self):
        self.agent_backup, self.portal_backup = self.copy(self.agent), self.copy(self.portal)

    @rule()
    def restore_agent(self):
        self.agent = self.copy(self.agent_backup)
        self.agent.do(lineage.begin_epoch)
        # Epochs never repeat here: the next backup knows of this one.
        self.agent_backup = self.copy(self.agent)
        # What the backup lacks is done again, so that a full export stays the whole truth.
        for name in sorted(self.retracted):
            self.agent.retract(name)
        self.agent.gather(*sorted(self.gathered), revision=next(self.numbers))

    @rule()
    def restore_portal(self):
        self.portal, self.seen_retracted, self.seen_revisions = self.copy(self.portal_backup), set(), {}
        self.portal.do(begin_epoch)
        self.portal_backup = self.copy(self.portal)

    @invariant()
    def nothing_goes_back(self):
        titles, retracted, _ = self.portal.state()
        assert self.seen_retracted <= retracted
        assert not retracted & set(map(url_of, titles))
        revisions = {name: int(title.split()[-1]) for name, title in titles.items()}
        for name, seen in self.seen_revisions.items():
            assert url_of(name) in retracted or revisions[name] >= seen
        self.seen_retracted, self.seen_revisions = retracted, revisions

    def teardown(self):
        self.deliver(self.agent.export())
        if gaps := self.portal.standing().gaps:
            self.deliver(self.agent.export(since=gaps[0][0]))
        self.blank.take(self.agent.export(kind="full"))
        assert self.portal.state() == self.blank.state()
        assert set(self.portal.titles()) == self.gathered - self.retracted


def test_the_portal_ends_as_after_one_full_import(tmp_path_factory, blank_portal_database):
    run_state_machine_as_test(
        lambda: Ferrying(tmp_path_factory.mktemp("ferrying"), blank_portal_database),
        settings=settings(max_examples=10, stateful_step_count=16),
    )
