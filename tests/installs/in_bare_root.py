"""`make bare-root`: real kits in a Debian root that has no Python, no compiler and no route. It needs root."""

import json
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.command import run_gapferry
from tests.support.documents import scan_bytes
from tests.support.ferry import Agent
from tests.support.kits import READ_A_SCAN, READ_THE_PORTAL, SOURCE, build_kit
from tests.support.needs import program

pytestmark = pytest.mark.timeout(5400)

RELEASE_1_0 = "e07de58"
GAPFERRY, HOME = "/opt/gapferry/bin/gapferry", "/var/lib/gapferry/portal"
ENTER = """root=$1 stick=$2 user=$3; shift 3
ip link set lo up && [ -z "$(ip route)" ]
mount -t proc proc "$root/proc"
mount -t tmpfs -o noexec tmpfs "$root/dev/shm"
mount -t tmpfs -o noexec tmpfs "$root/tmp"
mount --bind -o ro,noexec "$stick" "$root/media"
exec chroot --userspec="$user" "$root" "$@"
"""


class Machine:
    """A copy of the bare root. Its stick is mounted read-only and noexec at /media."""

    def __init__(self, bare, root, stick):
        self.root, self.stick = root, stick
        subprocess.run(["cp", "-a", bare, root], check=True)
        self.run("useradd", "--system", "--user-group", "--create-home", "--home", "/var/lib/gapferry", "gapferry")

    def run(self, *command, user="root", exits=0):
        isolation = ["unshare", "--net", "--mount", "--pid", "--fork", "sh", "-ec", ENTER, "sh"]
        result = subprocess.run(
            [*isolation, self.root, self.stick, f"{user}:{user}", *command],
            env={"PATH": "/usr/sbin:/usr/bin", "GAPFERRY_LANG": "en", "HOME": "/var/lib/gapferry"},
            input="",
            capture_output=True,
            encoding="utf-8",
        )
        assert result.returncode == exits and "Traceback" not in result.stderr, result.stdout + result.stderr
        return result.stdout + result.stderr

    def gapferry(self, *words):
        return self.run(GAPFERRY, *words, user="gapferry")

    def python(self, *words):
        [python] = self.root.glob("opt/gapferry/releases/*/bin/python")
        return self.run(f"/{python.relative_to(self.root)}", "-I", "-X", "utf8", "-c", *words, user="gapferry")

    def carry(self, path):
        """Puts a folder on the stick, and gives its path in the root."""
        subprocess.run(["cp", "-r", "--no-preserve=mode", path, self.stick], check=True)
        return f"/media/{path.name}"

    def pair(self, agent):
        self.gapferry("portal", "init", "--open-reading")
        run_gapferry("agent", "trust", self.root / HOME[1:] / "identity.json", "--yes", "--home", agent.home.path)
        self.gapferry("portal", "trust", self.carry(agent.home.path / "identity.json"), "--yes")

    def check_that_it_works(self, *titles):
        self.run("sh", "-c", "! ls /usr/bin | grep -E '^(python|gcc|cc$)'")
        served = self.python(READ_THE_PORTAL, GAPFERRY, "true")
        assert all(text in served for text in ('{"status": "ok"}', *titles))
        (self.stick / "scan.png").write_bytes(scan_bytes("关于开展防汛检查的通知"))
        assert "防汛检查" in self.python(READ_A_SCAN, "/media/scan.png")
        assert "Nothing needs mending" in self.gapferry("portal", "doctor")


def build_kit_1_0(folder, key):
    (source := folder / "source").mkdir(parents=True)
    subprocess.run(
        ["tar", "-x"], input=subprocess.check_output(["git", "archive", RELEASE_1_0], cwd=SOURCE), cwd=source
    )
    command = ["-c", "from gapferry.cli import main; main()", "kit", "build", folder, "--key", key, "--python", "3.11"]
    built = json.loads(subprocess.check_output([sys.executable, *command, "--json"], cwd=source))
    return folder / built["path"], built["checksum"]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    yield (folder := tmp_path_factory.mktemp("bare"))
    shutil.rmtree(folder)


@pytest.fixture(scope="module")
def made(folder):
    """The root and the kits, made side by side."""
    key = folder / "kit.pem"
    subprocess.run(["openssl", "genpkey", "-algorithm", "ed25519", "-out", key], check=True)
    debootstrap = [program("debootstrap", package="debootstrap"), "--variant=minbase", "bookworm", folder / "root"]
    with ThreadPoolExecutor(4) as pool:
        yield {
            "root": pool.submit(subprocess.check_output, debootstrap),
            "inside": pool.submit(build_kit, folder / "kits", key),
            "outside": pool.submit(build_kit, folder / "kits", key, "--side", "outside", "--python", "3.13"),
            "1.0": pool.submit(build_kit_1_0, folder / "old", key),
        }


@pytest.fixture
def machine(made, folder, tmp_path, request):
    made["root"].result()
    (tmp_path / "stick").mkdir()
    yield Machine(folder / "root", tmp_path / "root", tmp_path / "stick")
    if not request.session.testsfailed:
        shutil.rmtree(tmp_path)


def test_an_inside_kit_needs_nothing(made, machine, tmp_path):
    kit, checksum = made["inside"].result()
    machine.run("sh", f"{machine.carry(kit)}/install.sh", "--checksum", checksum)
    machine.pair(agent := Agent.new(tmp_path / "agent"))
    machine.gapferry("portal", "import", machine.carry(agent.ship("离线通知").path))
    machine.check_that_it_works("离线通知")


def test_it_upgrades_release_1_0_whose_python_can_then_go(made, machine, tmp_path):
    apt = ["chroot", machine.root, "apt-get", "-qq", "-y", "--no-install-recommends"]
    subprocess.run([*apt, "install", "python3"], check=True)
    kit, checksum = made["1.0"].result()
    machine.run("python3", "-I", f"{machine.carry(kit)}/install.py", "--checksum", checksum)
    assert "1.0.0" in machine.gapferry("--version")
    machine.pair(agent := Agent.new(tmp_path / "agent"))
    machine.gapferry("portal", "import", machine.carry(agent.ship("升级之前").path))

    # No checksum: release 1.0 verifies the new kit by its key.
    assert "Backed up" in machine.run("sh", f"{machine.carry(made['inside'].result()[0])}/install.sh")
    subprocess.run([*apt, "autopurge", "python3"], check=True)
    assert "1.0.0" not in machine.gapferry("--version")
    machine.gapferry("portal", "import", machine.carry(agent.ship("升级之后").path))
    machine.check_that_it_works("升级之前", "升级之后")


def test_an_outside_kit_with_a_later_python_runs_the_demo(made, machine):
    kit, checksum = made["outside"].result()
    machine.run("sh", f"{machine.carry(kit)}/install.sh", "--checksum", checksum)
    machine.gapferry("demo", "--no-serve", "--dir", "/var/lib/gapferry/demo")
    assert "海铁联运" in machine.gapferry("portal", "search", "海铁联运", "--home", "/var/lib/gapferry/demo/inside")
