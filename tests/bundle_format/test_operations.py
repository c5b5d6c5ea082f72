"""What both sides' commands and pages call, called directly."""

from datetime import UTC, datetime, timedelta

import pytest

from bundle_format.engine import auditing, custody, lineage, trusting, upkeep
from bundle_format.statements import Identity
from extranet_agent.ferry import station as agent_station
from extranet_agent.operations import agent as operations
from extranet_agent.operations import backups as agent_backups
from extranet_agent.operations import doctor as agent_doctor
from extranet_agent.operations.ferry import import_path
from intranet_sync.operations import backups as portal_backups
from shared.audit import AuditError
from shared.errors import GapferryError, HomeError
from tests.support.ferry import Agent


def last_entries(side, count):
    return [(entry.actor, entry.action, entry.outcome) for entry in side.entries()[-count:]]


def test_changes_of_keys_and_epochs_are_audited_by_name(agent, portal):
    with agent_station.open_station(agent.home, "王芳") as station:
        first = trusting.list_keys(station)[0].key
        trusting.rotate(station, "signing")
        trusting.revoke(station, first.id)
        lineage.begin_epoch(station)
        keys = trusting.list_keys(station)
    assert sorted((each.owner.role, each.state, each.key == first) for each in keys) == [
        ("agent", "current", False),
        ("agent", "revoked", True),
        ("portal", "current", False),
    ]
    assert [entry[:2] for entry in last_entries(agent, 3)] == [("王芳", "key"), ("王芳", "key"), ("王芳", "epoch")]


def test_planning_an_enrolment_trusts_nobody(tmp_path, portal):
    stranger = Agent.new(tmp_path / "stranger")
    planned = portal.do(trusting.plan_enrolment, Identity.read(stranger.home.path))
    assert planned.fingerprint == stranger.statement.fingerprint
    assert planned.id not in {each.owner.id for each in portal.do(trusting.list_keys)}


def test_an_import_is_audited_by_name_on_either_side(agent, portal):
    portal.take(agent.ship("a"), actor="李明")
    with operations.Agent(agent.home, "王芳") as named:
        import_path(named, portal.export().path)
    assert last_entries(agent, 1) == [("王芳", "import", "imported")]
    assert {entry.actor for entry in portal.do(auditing.find_entries, text="VOLUME APPLIED")} == {"李明"}


def test_the_log_is_searched_saved_and_checked_against_a_noted_hash(agent, portal, tmp_path):
    today = datetime.now(UTC).date()
    found = agent.do(auditing.find_entries, today - timedelta(days=1), "enrolled")
    assert [entry.action for entry in found] == ["trust"]
    assert agent.do(auditing.find_entries, today + timedelta(days=2)) == []
    agent.do(auditing.save_entries, found, tmp_path / "log.csv")
    assert len((tmp_path / "log.csv").read_bytes().splitlines()) == 2
    assert agent.do(auditing.verify_log, f"{found[0].hash[:8]} {found[0].hash[8:16]}") == found[0]
    with pytest.raises(AuditError):
        agent.do(auditing.verify_log, "0" * 16)


def test_a_custody_record_names_bundles_entries_and_stray_files(agent, portal, stick):
    exported = agent.ship("a")
    (stick / "照片.jpg").touch()
    record = agent.do(custody.custody_record, stick)
    [bundle] = record.bundles
    assert (bundle.folder, bundle.sound, record.other_files) == (exported.path, True, ["照片.jpg"])
    assert bundle.entries[-1] == record.last_entry


def test_a_restore_is_audited_by_name_and_begins_an_epoch(agent, portal, tmp_path):
    agent.ship("a")
    made = agent_backups.back_up(agent.home, tmp_path / "backups", actor="王芳")
    assert last_entries(agent, 1) == [("王芳", "backup", "made")]
    restored = agent_backups.restore(tmp_path / "backups", tmp_path / "new", actor="李明")
    assert (restored.backup.path, restored.lost) == (made.backup.path, [])
    assert last_entries(Agent(restored.home), 2) == [("李明", "backup", "restored"), ("李明", "epoch", "begun")]


def test_a_backup_that_cannot_be_audited_is_still_named(agent, tmp_path):
    agent.home.write_settings("fery", {"volume_mib": 1})
    with pytest.raises(GapferryError) as raised:
        agent_backups.back_up(agent.home, tmp_path / "backups")
    [made] = (tmp_path / "backups").iterdir()
    assert str(made) in raised.value.message.en
    assert "fery is not a setting" in raised.value.message.en


def test_a_portal_backup_on_a_removable_disk_needs_consent(portal, stick, tmp_path):
    assert portal_backups.plan_backup(portal.home, tmp_path / "backups", lambda: [stick]) is None
    assert "stay inside" in portal_backups.plan_backup(portal.home, stick / "backups", lambda: [stick]).en
    portal_backups.back_up(portal.home, stick / "backups", actor="李明")
    assert last_entries(portal, 1) == [("李明", "backup", "made")]


def test_stored_files_are_repaired_or_given_up_under_the_lock_and_by_name(agent, tmp_path, monkeypatch):
    monkeypatch.setattr("bundle_format.engine.station._LOCK_WAIT_SECONDS", 0)
    agent.gather("a")
    [saved] = agent.home.blobs
    agent_backups.back_up(agent.home, tmp_path / "backups")
    agent.gather("b")
    [unsaved] = set(agent.home.blobs) - {saved}
    for name in (saved, unsaved):
        agent.home.blobs.delete(name)
    with agent_doctor.open_stock(agent.home, "王芳") as (station, stock):
        with station.lock(), pytest.raises(HomeError):
            upkeep.accept_loss(station, stock)
        assert upkeep.repair(station, stock, tmp_path / "backups") == [saved]
        assert [upkeep.accept_loss(station, stock) for _ in range(2)] == [[unsaved], []]
    assert last_entries(agent, 2) == [("王芳", "doctor", "repaired"), ("王芳", "doctor", "accepted loss")]
