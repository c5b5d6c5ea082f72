"""Real processes, killed at each sync and commit, and racing each other."""

import shutil
import subprocess
import sys

import pytest
from django.db import connections

from shared import audit
from shared.home import Home
from tests.support.command import COMMAND
from tests.support.ferry import files_of, states

pytestmark = pytest.mark.slow


@pytest.fixture
def after_each_kill(tmp_path, stick, pytestconfig):
    def run(side, verb):
        """Yields the side and the stick as each killed run left them."""
        connections.close_all()
        scene, role = tmp_path / "scene", side.home.role
        shutil.copytree(side.home.path, scene / role)
        shutil.copytree(stick, scene / "stick")
        command = [sys.executable, "-m", "tests.support.killing", scene, role, *verb, "--home", role]
        output = subprocess.run(command, cwd=pytestconfig.rootpath, capture_output=True, check=True).stdout
        for moment in range(1, int(output.split()[-1]) + 1):
            folder = tmp_path / f"scene-{moment}"
            yield type(side)(Home.open(role, folder / role)), folder / "stick"

    return run


def test_an_export_killed_at_any_sync_or_commit_loses_nothing(agent, portal, after_each_kill):
    agent.gather("a", "b")
    seen = set()
    for number, (killed, stick) in enumerate(after_each_kill(agent, ["export", "stick"])):
        twin = portal.copy(f"twin-{number}")
        found = states(twin.take(stick))
        seen.add(tuple(found))
        assert twin.names() == ("ab" if found == ["imported"] else "")
        killed.export(stick)
        assert (twin.take(stick).status, twin.state()[2], twin.names()) == ("done", ((0, 2),), "ab")
        assert audit.verify(killed.entries())
    assert seen == {(), ("unfinished",), ("imported",)}


def test_an_import_killed_at_any_sync_or_commit_holds_whole_volumes_only(portal, three_volumes, stick, after_each_kill):
    seen = set()
    for killed, its_stick in after_each_kill(portal, ["import", "stick"]):
        seen.add(names := killed.names())
        assert killed.standing().held == (((0, len(names)),) if names else ())
        assert [outcome for outcome, _ in killed.audited("import")].count("volume applied") == len(names)
        assert sorted(files_of(its_stick).values()) == sorted(files_of(stick).values())
        if names in ("a", "ab"):
            assert "import that stick again" in killed.standing().warnings[0].en
        assert (killed.take(its_stick).status, killed.names()) == ("done", "abc")
        assert audit.verify(killed.entries())
    assert seen == {"", "a", "ab", "abc"}


def test_a_rotation_killed_at_any_moment_leaves_keys_that_work(agent, portal, after_each_kill):
    versions = set()
    for killed, stick in after_each_kill(agent, ["key", "rotate", "signing"]):
        versions.add(killed.statement.version)
        assert states(portal.take(killed.export(stick), dry_run=True)) == ["previewed"]
    assert versions == {1, 2}


def test_of_two_importers_at_once_only_one_writes(portal, three_volumes, stick):
    command = [*COMMAND, "portal", "import", stick, "--home", portal.home.path]
    racers = [subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT) for _ in range(2)]
    outputs = [racer.communicate()[0].decode() for racer in racers]
    assert sum("imported (new: 3)" in output for output in outputs) == 1
    assert any("already" in output for output in outputs)
    assert [outcome for outcome, _ in portal.audited("import")].count("volume applied") == 3
