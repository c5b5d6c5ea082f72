"""The ferry from the command line, the stock-tool audit, and the format-1 fixture."""

import json
import os
import pty
import shutil
import signal
import subprocess
from functools import partial

import pytest

from bundle_format.engine import trusting
from bundle_format.statements import Identity
from intranet_sync.ferry import watching
from tests.support.command import COMMAND
from tests.support.ferry import Portal, states, url_of
from tests.support.needs import program


@pytest.fixture
def outside(gapferry, agent):
    return partial(gapferry, "agent", "--home", agent.home.path)


@pytest.fixture
def inside(gapferry, portal):
    return partial(gapferry, "portal", "--home", portal.home.path)


def test_init_again_keeps_the_keys_and_trust_needs_consent(agent, portal, outside):
    assert outside("init", "--allow-host", "intranet.example", "--json").rows[0]["id"] == agent.statement.id
    assert "intranet.example" in agent.home.settings_file.read_text()
    assert "add --yes" in (refusal := outside("trust", portal.home.path / "identity.json", exits=1).stderr)
    assert portal.statement.fingerprint in refusal


def test_a_gap_a_receipt_and_a_retraction_from_the_command_line(agent, portal, stick, other_stick, outside, inside):
    agent.ship("a", "b", media=other_stick)
    outside("retract", url_of("b") + "?utm_source=mail", "--yes")
    written = outside("export", stick, "--json")
    assert (written.rows[0]["kind"], written.rows[0]["counts"]) == ("incremental", {"retraction": 1})
    assert "safe to remove" in written.stderr
    assert "请在外网端运行" in inside("import", stick, exits=3, env={"GAPFERRY_LANG": "zh"}).stderr
    assert inside("status", "--json", exits=3).rows[0]["gaps"] == [[1, 2]]
    assert "Receipt for records: 3" in inside("export", stick).stderr
    assert "resends from record 1" in outside("import", stick).stderr
    agent.export()
    assert (portal.take(stick).status, portal.names()) == ("done", "a")


def test_adopting_an_epoch_imports_its_stick_in_the_same_step(agent, portal, stick, outside, inside):
    portal.take(agent.ship("a"))
    outside("epoch", "new", "--yes")
    portal.take(agent.ship("b"))
    inside("epoch", "adopt", "--yes")
    assert (portal.names(), portal.standing().epoch) == ("ab", 2)


def test_at_a_terminal_a_full_stick_leads_on_to_the_next(agent, portal, stick, other_stick):
    agent.gather("a", "b", noise_bytes=400_000)
    keyboard, terminal = pty.openpty()
    os.write(keyboard, f"y\n{other_stick}\n".encode())
    command = [
        *COMMAND,
        "agent",
        "export",
        stick,
        "--kind",
        "full",
        "--max-mib",
        "1",
        "--json",
        "--home",
        agent.home.path,
    ]
    output = subprocess.run(command, stdin=terminal, capture_output=True, check=True).stdout
    os.close(keyboard), os.close(terminal)
    assert [json.loads(line)["complete"] for line in output.splitlines()] == [False, True]
    portal.take(other_stick), portal.take(stick)
    assert portal.names() == "ab"


def test_verify_tells_intact_from_repairable_from_foreign(gapferry, agent, portal, stick):
    exported, verify = agent.ship("a"), partial(gapferry, "bundle", "verify", stick, "--json", "--identity")
    [row] = verify(agent.home.path, "--age-key", portal.home.path / "keys" / "age.txt").rows
    assert (row["state"], row["bundle"], row["notes"]) == ("verified", exported.bundle, [])
    (exported.path / "v0001.par").write_bytes(b"rot")
    (exported.path / "stowaway.exe").write_bytes(b"MZ")
    damaged, unsigned = verify(agent.home.path, exits=3).rows[0]["notes"]
    assert "v0001.par" in damaged
    assert "stowaway.exe" in unsigned
    (exported.path / "v0001.age").write_bytes(b"rot")
    assert verify(agent.home.path, exits=1).rows[0]["state"] == "refused"


def test_the_watcher_offers_a_stick_once_each_time_it_is_plugged_in(agent, stick):
    plugged = []
    watcher = watching.Watcher(None, lambda: plugged)
    agent.ship("a")
    for _ in range(2):
        assert watcher.look() == []
        plugged.append(stick)
        assert [watcher.look() for _ in range(3)] == [[], [stick], []]
        plugged.clear()


def test_watch_imports_what_appears(agent, portal, stick):
    command = [*COMMAND, "portal", "import", stick, "--watch", "--home", portal.home.path]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as watcher:
        try:
            assert "Waiting" in watcher.stderr.readline()
            agent.ship("a")
            while not portal.names():
                assert watcher.stderr.readline()
        finally:
            watcher.send_signal(signal.SIGTERM)


AUDIT = """
head -c 64 head.sig > $T/sig; tail -c +65 head.sig > $T/msg
openssl pkeyutl -verify -rawin -pubin -inkey $T/sender.pem -in $T/msg -sigfile $T/sig
tail -n +2 $T/msg | sha256sum -c --strict
mkdir -p $T/v1; age -d -i "$AGE_KEY" v0001.age | zstd -d | tar -x -C $T/v1
"""


def test_stock_tools_verify_and_open_a_real_bundle(agent, portal, inside, other_stick):
    for name in ("openssl", "age", "zstd"):
        program(name, package=name)
    exported = agent.ship("a")
    (other_stick / "sender.pem").write_text(inside("key", "pem", agent.statement.signing[0].id[:8]).stdout)

    def audit(side):
        env = {**os.environ, "T": str(other_stick), "AGE_KEY": str(side.home.path / "keys" / "age.txt")}
        return subprocess.run(["bash", "-eo", "pipefail", "-c", AUDIT], cwd=exported.path, env=env).returncode

    assert (audit(portal), audit(agent)) == (0, 0)
    record = json.loads((other_stick / "v1" / "records.jsonl").read_bytes())
    assert record["data"]["url"] == url_of("a")
    assert "第 a 号通知" in (other_stick / "v1" / record["blobs"][0]).read_text(encoding="utf-8")
    for name in ("v0001.par", "head.sig"):
        original = (path := exported.path / name).read_bytes()
        path.write_bytes(original.replace(b"full", b"fall") if name == "head.sig" else original[:-1])
        assert audit(portal) != 0
        path.write_bytes(original)


def test_the_format_1_fixture_imports(portal_home, pytestconfig, tmp_path):
    """Never write this fixture afresh: sticks like it exist. Its age key protects nothing."""
    fixture = shutil.copytree(pytestconfig.rootpath / "tests" / "fixtures" / "format-1", tmp_path / "fixture")
    shutil.copytree(fixture / "portal", portal_home.path, dirs_exist_ok=True)
    portal = Portal(portal_home)
    portal.do(trusting.enrol, Identity.read(fixture / "agent-identity.json"))
    # So that the parity is read too.
    [volume] = fixture.glob("stick/*/*/v0001.age")
    volume.write_bytes(bytes(100) + volume.read_bytes()[100:])
    report = portal.take(fixture / "stick")
    assert (report.status, states(report)) == ("done", ["imported"] * 2)
    assert portal.state() == ({"a": "a 修订 1", "picture": "图书馆延长开放时间"}, {url_of("b")}, ((0, 6),))
    assert portal.standing().awaiting_upgrade == 0
