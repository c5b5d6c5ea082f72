"""The files in deploy/, against systemd's own checker and a real nginx."""

import json
import re
import shutil
import socket
import ssl
import subprocess
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx
import pytest
from typer.main import get_command

from gapferry.cli.main import build
from intranet_sync.people.accounts import management
from tests.support.certificates import self_signed
from tests.support.needs import program
from tests.support.portal import PASSWORD, served
from tests.support.web import free_port

DEPLOY = Path(__file__).parents[1] / "deploy"
LAUNCHER = "/opt/gapferry/bin/gapferry"
SIDES = {"inside": "portal", "outside": "agent"}


@pytest.mark.parametrize("side", SIDES)
def test_systemd_accepts_the_units_and_finds_them_hardened(side, tmp_path):
    analyze = program("systemd-analyze", package="systemd")
    for part in ("common", side):
        shutil.copytree(DEPLOY / part, tmp_path, dirs_exist_ok=True)
    for unit in tmp_path.glob("*.service"):
        unit.write_text(unit.read_text().replace(LAUNCHER, shutil.which("true")))
    paths = (path for kind in ("service", "timer", "mount") for path in tmp_path.glob(f"*.{kind}"))
    units = [str(path).replace("@.", f"@{SIDES[side]}.") for path in paths]
    result = subprocess.run([analyze, "verify", "--man=no", *units], capture_output=True, text=True)
    assert (result.returncode, result.stdout + result.stderr) == (0, "")
    for unit in (unit for unit in units if unit.endswith(".service")):
        command = [analyze, "security", "--offline=true", "--threshold=25", "--json=short", unit]
        report = {row["json_field"]: row["set"] for row in json.loads(subprocess.check_output(command))}
        assert report["UserOrDynamicUser"] and report["ProtectSystem"] and report["NoNewPrivileges"], unit


@pytest.mark.parametrize("side", SIDES)
def test_every_unit_runs_a_command_that_exists(side):
    role = SIDES[side]
    commands = get_command(build([role])).commands[role].commands
    for unit in (*DEPLOY.glob("common/*.service"), *DEPLOY.glob(f"{side}/*.service")):
        line = re.search(f"ExecStart={LAUNCHER} (.*)", unit.read_text())[1]
        group, name, *arguments = line.replace("%i", role).replace("${KEEP}", "14").split()
        assert group == role
        commands[name].make_context(name, arguments)


@contextmanager
def nginx(folder, changes, port):
    block = (DEPLOY / "inside" / "nginx.conf").read_text()
    for old, new in changes.items():
        assert old in block
        block = block.replace(old, str(new))
    scratch = "".join(f"{kind}_temp_path {folder};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
    whole = (
        f"daemon off; master_process off; pid {folder}/pid; events {{}} http {{ access_log off; {scratch} {block} }}"
    )
    (folder / "nginx.conf").write_text(whole)
    command = [program("nginx", package="nginx-light"), "-e", "stderr", "-c", folder / "nginx.conf"]
    with subprocess.Popen(command) as server:
        try:
            while server.poll() is None:
                with suppress(ConnectionError), socket.create_connection(("127.0.0.1", port)):
                    break
                time.sleep(0.05)
            yield
        finally:
            server.terminate()


def test_a_reader_signs_in_through_nginx_over_tls(portal_home, tmp_path):
    plain, secure = free_port(), free_port()
    public, (certificate, key) = f"https://127.0.0.1:{secure}", self_signed(tmp_path)
    portal_home.write_settings("web", {"public_url": public})
    management.create_account("wang", PASSWORD)
    with served(portal_home, port=(upstream := free_port())):
        changes = {
            "listen 80;": f"listen 127.0.0.1:{plain};",
            "listen 443 ": f"listen 127.0.0.1:{secure} ",
            "news.office.example": "127.0.0.1",
            "/etc/ssl/news.pem": certificate,
            "/etc/ssl/private/news.key": key,
            "127.0.0.1:8080": f"127.0.0.1:{upstream}",
        }
        trust = ssl.create_default_context(cafile=certificate)
        with nginx(tmp_path, changes, secure), httpx.Client(verify=trust, trust_env=False, timeout=60) as client:
            assert client.get(f"http://127.0.0.1:{plain}/a").headers["Location"] == "https://127.0.0.1/a"
            assert client.get(f"{public}/health").json() == {"status": "ok"}
            token = re.search(r'csrfmiddlewaretoken" value="(\w+)', client.get(f"{public}/sign-in/").text)[1]
            form = {"name": "wang", "password": PASSWORD, "csrfmiddlewaretoken": token}
            answer = client.post(f"{public}/sign-in/", data=form, headers={"Origin": public})
            assert answer.status_code == 302 and "Strict-Transport-Security" in answer.headers
            assert all(cookie.secure for cookie in client.cookies.jar)
            assert client.get(f"{public}/account/").status_code == 200


def test_inside_only_the_portal_can_write_to_the_stick_and_only_on_a_two_way_site():
    inside = DEPLOY / "inside"
    assert [unit.name for unit in inside.glob("*.service") if "ReadWritePaths" in unit.read_text()] == [
        "gapferry-portal.service"
    ]
    one_way, two_way = (
        set(re.search("Options=(.*)", (inside / name).read_text())[1].split(","))
        for name in ("media-gapferry.mount", "media-gapferry.mount.d/two-way.conf")
    )
    assert (one_way - two_way, two_way - one_way) == ({"ro"}, {"rw", "dirsync"})
