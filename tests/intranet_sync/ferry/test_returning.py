"""What may leave the portal, and records that one side does not know yet."""

from contextlib import contextmanager
from typing import ClassVar

import pytest

from bundle_format.engine.receiving import receive
from bundle_format.errors import FerryError
from bundle_format.payloads.base import Payload
from extranet_agent.ferry.handlers import open_handlers as agent_handlers
from intranet_sync.ferry import returning
from intranet_sync.ferry.clearance import Clearance
from intranet_sync.ferry.importer import open_handlers as portal_handlers
from intranet_sync.ledger import one_way
from intranet_sync.ledger.addressees import addressees, stage_of
from intranet_sync.ledger.outgoing import OutgoingLog
from shared.messages import Message
from tests.support.ferry import Agent, files_of, pair, said, states


class Memo(Payload):
    kind: ClassVar[str] = "memo"

    name: str
    blob: str

    def item(self):
        return f"memo-{self.name}"

    def blobs(self):
        return (self.blob,)


class UrgentMemo(Memo):
    kind: ClassVar[str] = "urgent-memo"
    critical: ClassVar[bool] = True


def memo(side, name, model=Memo):
    return model(name=name, blob=side.home.blobs.put(f"备忘 {name}".encode()))


def take_knowing_memos(side, path, model=Memo):
    """Import as a release with a handler for memos would. Returns the texts that it got."""
    texts = []

    def handle(payloads, read_blob, origin):
        read = [read_blob(payload.blob).decode() for payload in payloads]
        return lambda: texts.extend(read) or {}

    with side.station() as station:
        own = agent_handlers(side.home, station.store.db) if isinstance(side, Agent) else portal_handlers(side.home)

        @contextmanager
        def handlers():
            with own as known:
                yield {**known, model: handle}

        receive(station, path, handlers())
    return texts


@pytest.fixture
def approved(monkeypatch):
    """The items that pass the check at export."""
    items = set()
    monkeypatch.setattr(
        returning,
        "clear",
        lambda home, agent, record: Clearance(record.item in items, Message(record.item, record.item)),
    )
    return items


def test_a_kind_that_nobody_cleared_does_not_leave(agent, portal):
    OutgoingLog(agent.statement.id).put(memo(portal, "a"))
    assert portal.export().head.counts == {"receipt": 1}
    assert "held back" in dict(portal.audited("export"))


@pytest.mark.usefixtures("each_database")
def test_a_record_goes_from_waiting_to_acknowledged_and_a_held_one_can_follow(agent, portal, stick, approved):
    outgoing, stages = OutgoingLog(agent.statement.id), []

    def note_stage():
        with portal.station():
            stages.append(stage_of(portal.home, agent.statement.id, "memo-a"))

    approved.add("memo-a")
    note_stage()
    assert [outgoing.put(memo(portal, name)) for name in "aab"] == [True, False, True]
    note_stage()
    assert portal.export().head.encrypted
    note_stage()
    assert take_knowing_memos(agent, stick) == ["备忘 a"]
    portal.take(agent.export())
    note_stage()
    assert stages == ["absent", "waiting", "written", "acknowledged"]

    approved.add("memo-b")
    assert outgoing.put(memo(portal, "b"))
    assert take_knowing_memos(agent, portal.export().path) == ["备忘 b"]


def test_nothing_leaves_that_the_preview_did_not_show(agent, portal, stick, approved):
    outgoing, [addressee] = OutgoingLog(agent.statement.id), addressees(portal.home)
    approved.update({"memo-a", "memo-b"})
    outgoing.put(memo(portal, "a"))
    preview = returning.preview(portal.home, addressee)
    assert [record.kind for record, _ in preview.leaving] == ["memo", "receipt"]
    assert outgoing.top() == 1
    outgoing.put(memo(portal, "b"))
    with pytest.raises(FerryError, match="changed since it was shown"):
        portal.export(shown=preview.hashes)
    assert not files_of(stick)


def test_each_agent_can_read_only_its_own_return_bundle(agent, portal, stick, tmp_path, approved):
    pair(second := Agent.new(tmp_path / "second"), portal)
    approved.add("memo-a")
    OutgoingLog(second.statement.id).put(memo(portal, "a"))
    for addressee in addressees(portal.home):
        returning.export(portal.home, stick, addressee)
    assert (take_knowing_memos(agent, stick), take_knowing_memos(second, stick)) == ([], ["备忘 a"])


def test_a_return_bundle_is_not_taken_as_inbound(portal, stick):
    portal.export()
    report = portal.take(stick)
    assert (report.status, states(report)) == ("refused", ["passed"])
    assert "holds no bundle for this portal" in said(report)


def test_a_one_way_site_writes_nothing_to_a_stick(agent, portal, stick, other_stick):
    [addressee] = addressees(portal.home)
    portal.home.write_settings("ferry", {"one_way": True})
    with pytest.raises(FerryError, match="one-way"):
        returning.export(portal.home, stick, addressee)
    assert (list(stick.iterdir()), portal.audited("export")[-1][0]) == ([], "refused")
    one_way.refuse_stick(portal.home, other_stick, lambda: [stick])
    with pytest.raises(FerryError, match="one-way"):
        one_way.refuse_stick(portal.home, stick / "backup", lambda: [stick])
    assert portal.take(agent.ship("a")).status == "done"


def test_an_unknown_kind_is_kept_and_processed_after_an_upgrade(agent, portal, other_stick):
    agent.put(memo(agent, "a"))
    report = portal.take(agent.ship("b"))
    assert "stored whole" in said(report)
    assert (portal.names(), portal.standing().held, portal.standing().awaiting_upgrade) == ("b", ((0, 2),), 1)
    assert [take_knowing_memos(portal, other_stick) for _ in range(2)] == [["备忘 a"], []]
    assert (portal.standing().awaiting_upgrade, files_of(portal.home.path / "kept")) == (0, {})


def test_an_unknown_field_is_used_now_and_read_again_after_an_upgrade(agent, portal, stick):
    class LongerMemo(Memo):
        signed_by: str = ""

    agent.put(memo(agent, "a", LongerMemo).model_copy(update={"signed_by": "办公室"}))
    agent.export()
    models = (Memo, Memo, LongerMemo, LongerMemo)
    assert [len(take_knowing_memos(portal, stick, model)) for model in models] == [1, 0, 1, 0]


def test_an_unknown_critical_record_leaves_its_range_open(agent, portal, stick):
    agent.put(memo(agent, "a", UrgentMemo))
    report = portal.take(agent.ship("b"))
    assert "Upgrade Gapferry" in said(report)
    assert (report.status, portal.names(), portal.standing().gaps) == ("refused", "", ((0, 2),))
    assert take_knowing_memos(portal, stick, UrgentMemo) == ["备忘 a"]
    assert (portal.names(), portal.standing().gaps) == ("b", ())
