"""Enrolment, rotation and revocation."""

import shutil
import stat

import pytest

from bundle_format import signatures
from bundle_format.engine import lineage, trusting
from bundle_format.errors import TrustError
from bundle_format.keyring import Keyring
from bundle_format.signatures import PrivateKey, PublicKey
from bundle_format.statements import Identity, issue, successor
from tests.support.ferry import Agent, pair, said, states, url_of


def test_private_keys_are_readable_by_their_owner_alone(agent):
    keys = list((agent.home.path / "keys").iterdir())
    assert [stat.S_IMODE(path.stat().st_mode) for path in keys] == [0o600] * 3


def test_bundles_in_flight_survive_every_rotation_on_both_sides(agent, portal):
    bundles = [agent.ship("a")]
    for which, name in (("signing", "b"), ("root", "c"), ("age", "d"), ("signing", "e")):
        agent.do(trusting.rotate, which)
        portal.do(trusting.rotate, which)
        bundles.append(agent.ship(name))
    for bundle in reversed(bundles):
        assert states(portal.take(bundle)) == ["imported"]
    assert (portal.names(), portal.standing().peer.statement) == ("abcde", agent.statement)
    assert agent.take(portal.export()).status == "done"
    assert agent.standing().peer.statement.age == portal.statement.age


def test_an_old_identity_file_or_statement_does_not_turn_trust_back(agent, portal):
    old, early = Identity.read(agent.home.path), agent.ship("a")
    agent.do(trusting.revoke, old.statement.signing[0].id)
    assert "has revoked its key" in said(portal.take(agent.ship("b")))
    with pytest.raises(TrustError, match="does not follow"):
        portal.do(trusting.enrol, old)
    assert "is revoked" in said(portal.take(early))
    portal.do(trusting.remove, "agent")
    portal.do(trusting.enrol, old)
    assert (states(portal.take(early)), portal.names()) == (["refused"], "b")


def test_a_revocation_bites_on_the_bundles_beside_it(agent, portal, stick):
    agent.ship("a")
    agent.do(trusting.revoke, agent.statement.signing[0].id)
    agent.ship("b")
    assert states(portal.take(stick)) == ["refused", "imported"]


def test_an_administrator_revokes_at_once_and_sees_what_the_key_delivered(agent, portal):
    key = agent.statement.signing[0].id
    portal.take(agent.ship("a"))
    portal.do(trusting.revoke, key[:8])
    assert (portal.take(agent.ship("b")).status, portal.names()) == ("refused", "a")
    [delivery] = portal.do(trusting.delivered_by, key[:8])
    assert delivery.items == [("article", url_of("a"))]
    agent.do(trusting.rotate, "signing")
    assert (portal.take(agent.export(since=1)).status, portal.names()) == ("done", "ab")


def test_listing_another_agents_key_neither_shuts_it_out_nor_shields_it(agent, portal, tmp_path):
    pair(second := Agent.new(tmp_path / "second"), portal)
    thief, victim = sorted((agent, second), key=lambda side: side.statement.id)
    thief.do(lambda station: station.keyring.revoke(victim.statement.signing[0]))
    portal.take(thief.export())
    assert (portal.take(victim.ship("a")).status, portal.names()) == ("done", "a")
    portal.do(trusting.revoke, victim.statement.signing[0].id)
    assert states(portal.take(victim.ship("b"))) == ["refused"]


def test_a_statement_needs_both_the_known_root_and_the_one_it_names(agent, tmp_path):
    known, other = agent.statement, PrivateKey.generate()
    root = Keyring(agent.home)._root_key(known, None)
    new = known.model_copy(update={"version": 2, "root": PublicKey.of(other)})
    assert successor(known, issue(new, root, other)) == new
    assert successor(known, issue(new, other, other)) is None
    assert successor(known, issue(new, root, root)) is None
    assert successor(known, issue(new, Keyring(agent.home).signing_key(known), other)) is None
    as_bundle = signatures.encode(signatures.BUNDLE_TYPES["agent"], new.model_dump_json().encode())
    assert successor(known, signatures.sign(root, as_bundle)) is None


def test_with_the_root_offline_exports_work_and_rotation_asks_for_it(agent, portal, other_stick):
    root = agent.do(trusting.take_root_offline, other_stick)
    assert not list(agent.home.path.glob("keys/root*"))
    with pytest.raises(TrustError, match="--root-key"):
        agent.do(trusting.rotate, "signing")
    agent.do(trusting.rotate, "signing", root)
    assert portal.take(agent.ship("a")).status == "done"


def test_a_lost_age_key_is_recovered_by_a_new_key_and_a_new_epoch(agent, portal):
    (portal.home.path / "keys" / "age.txt").unlink()
    report = portal.take(agent.ship("a"))
    assert (report.status, portal.names()) == ("refused", "")
    assert "key rotate age" in said(report)
    portal.do(trusting.rotate, "age")
    agent.trust(portal)
    agent.do(lineage.begin_epoch)
    portal.take(fresh := agent.export())
    portal.adopt(fresh)
    assert (portal.take(fresh).status, portal.names()) == ("done", "a")


def test_an_agent_cannot_be_enrolled_as_a_portal(agent, tmp_path):
    with pytest.raises(TrustError, match="Give the portal's identity"):
        agent.trust(Agent.new(tmp_path / "second"))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_an_identity_saved_by_notepad_reads_the_same(agent, tmp_path, encoding):
    copy = tmp_path / "身份.json"
    copy.write_text((agent.home.path / "identity.json").read_text(), encoding=encoding, newline="\r\n")
    assert Identity.read(copy).statement == agent.statement


def test_the_fingerprint_comes_from_the_key_and_not_from_the_file(agent, tmp_path):
    copy = shutil.copy(agent.home.path / "identity.json", tmp_path / "edited.json")
    copy.write_text(copy.read_text().replace(agent.statement.fingerprint, "AAAA"))
    assert Identity.read(copy).statement.fingerprint == agent.statement.fingerprint
    copy.write_text(copy.read_text()[:-40])
    with pytest.raises(TrustError, match="not an intact"):
        Identity.read(copy)
