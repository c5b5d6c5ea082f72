"""One real kit, built with pip, and installed, used and upgraded in a network namespace that has no route."""

import hashlib
import json
import os
import re
import shutil
import sqlite3
import subprocess
import sys
import zipfile
from contextlib import closing

import pytest

from gapferry.kit import install
from gapferry.kit.program import WEB_CLIENTS
from tests.support.command import run_gapferry
from tests.support.documents import scan_bytes
from tests.support.ferry import Agent
from tests.support.kits import READ_A_SCAN, READ_THE_PORTAL, build_kit
from tests.support.needs import program

pytestmark = pytest.mark.timeout(1800)


@pytest.fixture(scope="module")
def kit(tmp_path_factory):
    folder = tmp_path_factory.mktemp("kit")
    return build_kit(folder / "U 盘", folder / "kit.pem")


def offline(*command, exits=0):
    isolation = [program("unshare", package="util-linux"), "--net", *(["--map-root-user"] if os.geteuid() else [])]
    if subprocess.run([*isolation, "true"], capture_output=True).returncode:
        pytest.skip("this system allows no network namespace")
    ip = program("ip", package="iproute2")
    script = f'{ip} link set lo up && [ -z "$({ip} route)" ] && exec "$@"'
    result = subprocess.run(
        [*isolation, "sh", "-c", script, "sh", *map(str, command)],
        env={"PATH": os.defpath, "GAPFERRY_LANG": "en"},
        input="",
        capture_output=True,
        encoding="utf-8",
    )
    assert result.returncode == exits and "Traceback" not in result.stderr, result.stderr
    return result.stdout + result.stderr


def installer(kit, prefix):
    return "sh", kit / "install.sh", "--prefix", prefix


def test_a_kit_installs_imports_serves_and_upgrades_with_no_network(kit, tmp_path):
    (kit, checksum), prefix, home = kit, tmp_path / "程序 files", tmp_path / "portal"
    run, gapferry = installer(kit, prefix), prefix / "bin" / "gapferry"
    offline(*run, "--home", home, "--checksum", checksum.upper())
    offline(gapferry, "portal", "init", "--open-reading")
    agent = Agent.new(tmp_path / "agent")
    run_gapferry("agent", "trust", home / "identity.json", "--yes", "--home", agent.home.path)
    offline(gapferry, "portal", "trust", agent.home.path / "identity.json", "--yes")
    offline(gapferry, "portal", "import", agent.ship("离线通知").path)
    served = offline(sys.executable, "-c", READ_THE_PORTAL, gapferry, *run)
    assert '{"status": "ok"}' in served and "离线通知 修订 0" in served
    assert "Stop it first" in served
    (tmp_path / "scan.png").write_bytes(scan_bytes("关于开展防汛检查的通知"))
    [python] = prefix.glob("releases/*/bin/python")
    assert "防汛检查" in offline(python, "-I", "-X", "utf8", "-c", READ_A_SCAN, tmp_path / "scan.png")
    where = offline(python, "-I", "-c", "import sqlite3; print(open('/proc/self/maps').read())")
    assert f"{python.parents[1]}/lib/libsqlite3" in where
    trusted = "-c 'import ssl; print(ssl.create_default_context().cert_store_stats()[\"x509_ca\"])'"
    assert int(offline("sh", "-c", gapferry.read_text().replace('-m gapferry "$@"', trusted))) > 0
    for command in (("agent", "gather"), ("inspect", "links", "feed.xml"), ("demo",)):
        assert "leaves out" in offline(gapferry, *command, exits=1)

    forged = shutil.copytree(kit, tmp_path / "forged", copy_function=os.link)
    (forged / install.SIGNATURE).unlink()
    (forged / install.SIGNATURE).write_bytes(bytes(64))
    assert "not signed by" in offline(*installer(forged, prefix), exits=1)

    # As if the installed release had had no sessions table yet.
    with closing(sqlite3.connect(home / "portal.sqlite3")) as db:
        db.executescript("DROP TABLE django_session; DELETE FROM django_migrations WHERE app = 'sessions'")
    before = gapferry.read_text()
    # The way of release 1.0's manual, with a Python of the machine's own.
    offline(os.path.realpath(sys.executable), "-I", kit / "install.py", "--prefix", prefix)
    [backup] = tmp_path.glob("portal-before-upgrade/*/files/portal.sqlite3")
    for database, migrated in ((backup, 0), (home / "portal.sqlite3", 1)):
        with closing(sqlite3.connect(database)) as db:
            assert db.execute("SELECT count(*) FROM sqlite_master WHERE name = 'django_session'").fetchone() == (
                migrated,
            )
            assert db.execute("SELECT count(*) FROM library_article").fetchone() == (1,)
    assert gapferry.read_text() != before and len(list((prefix / "releases").iterdir())) == 1
    assert "Nothing needs mending" in offline(gapferry, "portal", "doctor")
    assert not list(prefix.glob(".starting-*"))


def test_the_bill_lists_every_wheel_and_none_is_a_network_client(kit):
    kit, _ = kit
    bill = json.loads((kit / install.BILL).read_text())
    parts = [bill["metadata"]["component"], *bill["components"]]
    held = {hashlib.sha256(path.read_bytes()).hexdigest() for path in kit.glob("wheels/*")}
    of_python = {part["name"]: part for part in parts if part["purl"].startswith("pkg:conda/")}
    assert {part["hashes"][0]["content"] for part in parts if part not in of_python.values()} == held
    assert {"python", "libsqlite", "openssl"} <= of_python.keys()
    assert all(part["licenses"][0]["expression"] for part in of_python.values())
    assert not [part for part in of_python.values() if "GPL" in str(part["licenses"])]
    names = {part["name"] for part in parts}
    assert {"jieba", "django", "pip"} <= names and not names & {*WEB_CLIENTS, "py-rattler"}
    with zipfile.ZipFile(next(kit.glob("wheels/gapferry-*"))) as wheel:
        outside = ("extranet_agent", "gapferry/cli/agent", "gapferry/cli/inspect", "gapferry/demo", "gapferry/plugins")
        assert not [name for name in wheel.namelist() if name.startswith(outside)]
        assert "gapferry/cli/portal/table.py" in wheel.namelist()
        assert {f"shared/{name}/_compiled.abi3.so" for name in ("hashtrie", "text")} <= set(wheel.namelist())


def test_the_manual_is_web_pages_that_link_to_each_other(kit):
    page = (kit[0] / "manual" / "docs" / "operator.zh.html").read_text()
    links = re.findall(r'href="([^"#]+)', page)
    assert 'lang="zh-CN"' in page and "<table>" in page and links
    assert all((kit[0] / "manual" / "docs" / link).exists() for link in links)


def test_stock_tools_check_a_kit(kit):
    kit, checksum = kit
    openssl = program("openssl", package="openssl")
    script = f"""{openssl} pkeyutl -verify -rawin -pubin -inkey kit-key.pem -in SHA256SUMS -sigfile SHA256SUMS.sig
        sha256sum --quiet -c SHA256SUMS; sha256sum SHA256SUMS"""
    assert checksum.replace(" ", "") in subprocess.check_output(["sh", "-ec", script], cwd=kit, text=True)
