"""`make wine`: a Windows kit, installed and used under Debian's Wine. The outside's kit holds both sides' code."""

import os
import shutil
import subprocess
import zipfile

import pytest

from tests.support.documents import scan_bytes
from tests.support.kits import READ_A_SCAN, build_kit
from tests.support.needs import program

pytestmark = pytest.mark.timeout(5400)

PREFIX = r"C:\Program Files\Gapferry"
INSIDE = r"C:\demo 演示\inside"
KEEP_THE_DESKTOP = "import ctypes; print(ctypes.windll.user32.GetDesktopWindow(), flush=True); input()"
SERVE_AS_A_TASK = r"""
import os, pathlib, re, subprocess, sys, time, urllib.request
import psutil
prefix, home = map(pathlib.Path, sys.argv[1:3])
log = home / "logs" / "task-portal.log"
task = subprocess.Popen([prefix / "deploy" / "run-task.cmd", log, "portal", "serve", "--port", "0"],
                        env={**os.environ, "GAPFERRY_PORTAL_HOME": str(home)})
try:
    while not (origin := log.exists() and re.search(rb"http://[\d.:]+", log.read_bytes())):
        assert task.poll() is None
        time.sleep(1)
    for path in ("/health", "/", "/search/?q=%E6%B5%B7%E9%93%81%E8%81%94%E8%BF%90"):
        print(urllib.request.urlopen(origin[0].decode() + path).read().decode())
finally:
    for process in psutil.Process(task.pid).children(recursive=True):
        process.kill()
"""


class Windows:
    def __init__(self, folder):
        self.folder, self.drive = folder, folder / "drive_c"
        # Wine has a C++ runtime of its own, which a clean PC has not.
        overrides = "msvcp140,msvcp140_1,msvcp140_2,vcruntime140,vcruntime140_1,concrt140,vcomp140=n"
        overrides += ";ucrtbase=n,b;mscoree,mshtml,winedbg.exe=d"
        self.variables = {"PATH": os.defpath, "LANG": "C.UTF-8", "GAPFERRY_LANG": "en", "HOME": str(folder.parent)}
        self.variables |= {"WINEPREFIX": str(folder), "WINEDEBUG": "-all", "WINEDLLOVERRIDES": overrides}

    def start(self):
        """Apart from any command, whose pipe Wine's services would hold open."""
        self.folder.mkdir(exist_ok=True)
        for command in (["wineserver", "--persistent"], [program("wine", package="wine"), "winecfg", "-v", "win10"]):
            subprocess.run(
                command, env=self.variables, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=True
            )
        # Libraries written in Rust draw random bytes from this part of Windows 10, which Wine 8 lacks.
        (exports := self.folder / "random.def").write_text("EXPORTS\nProcessPrng = advapi32.SystemFunction036\n")
        library = self.drive / "windows" / "system32" / "bcryptprimitives.dll"
        if not library.exists():
            subprocess.run(["ld", "-m", "i386pep", "--shared", "-e", "0", "-o", library, exports], check=True)
        # Nor has it all the C functions that NumPy calls. Microsoft's own library is on conda-forge.
        fetch = ["micromamba", "create", "-qy", "--override-channels", "-c", "conda-forge", "--platform", "win-64"]
        subprocess.run([*fetch, "-p", self.folder.parent / "ucrt", "ucrt"], check=True)
        shutil.move(self.folder.parent / "ucrt" / "ucrtbase.dll", library.with_name("ucrtbase.dll"))

    def run(self, *command, exits=0):
        words = ["wine", *map(str, command)]
        result = subprocess.run(words, env=self.variables, input=b"", stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
        said = result.stdout.decode(errors="replace")
        assert result.returncode == exits and "Traceback" not in said, said
        return said

    def gapferry(self, *words, exits=0):
        return self.run("cmd", "/c", "call", rf"{PREFIX}\bin\gapferry.cmd", *words, exits=exits)

    def python(self, *words):
        [python] = self.drive.glob("Program Files/Gapferry/releases/*/python.exe")
        return self.run(python, "-I", "-X", "utf8", "-c", *words)

    def install(self, *options):
        return self.run(r"C:\setup\python.exe", "-I", r"C:\kit\install.py", *options)


@pytest.fixture(scope="module")
def windows(tmp_path_factory, request):
    folder = tmp_path_factory.mktemp("wine")
    # Wine 8 lacks a call that later Pythons make to learn the processor.
    options = ("--target", "windows-x86_64", "--side", "outside", "--python", "3.11")
    kit, checksum = build_kit(folder, folder.parent / "kit.pem", *options)
    windows = Windows(folder / "prefix")
    windows.start()
    with zipfile.ZipFile(kit.rename(windows.drive / "kit") / "python.zip") as archive:
        archive.extractall(windows.drive / "setup")
    # Wine starts its desktop from the first process that wants one, and would hold that one's pipes for good.
    keeper = ["wine", r"C:\setup\python.exe", "-c", KEEP_THE_DESKTOP]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    desktop = subprocess.Popen(keeper, env=windows.variables, **pipes)
    try:
        assert desktop.stdout.readline().strip().isdigit()
        windows.install("--checksum", checksum)
        windows.gapferry("demo", "--no-serve", "--dir", r"C:\demo 演示")
        yield windows
    finally:
        subprocess.run(["wineserver", "--kill"], env=windows.variables)
        desktop.communicate()
    if not request.session.testsfailed:
        shutil.rmtree(folder)


def test_the_round_trip_leaves_a_sound_portal_that_can_be_restored(windows):
    windows.gapferry("portal", "backup", r"C:\backups", "--home", INSIDE)
    windows.gapferry("portal", "restore", r"C:\backups", "--home", r"C:\restored")
    assert "海铁联运" in windows.gapferry("portal", "search", "海铁联运", "--home", r"C:\restored")
    assert "Nothing needs mending" in windows.gapferry("portal", "doctor", "--home", INSIDE)


def test_a_scan_is_read(windows):
    (windows.drive / "scan.png").write_bytes(scan_bytes("关于开展防汛检查的通知"))
    assert "防汛检查" in windows.python(READ_A_SCAN, r"C:\scan.png")


def test_the_portals_task_serves_and_keeps_a_log(windows):
    served = windows.python(SERVE_AS_A_TASK, PREFIX, INSIDE)
    assert '{"status": "ok"}' in served and "海铁联运" in served


def test_a_drive_tells_its_bus(windows):
    code = "from shared import media; print(len(media.describe_drive('C:')) >= 32, media.removable_media())"
    assert windows.python(code).strip().endswith("True []")


def test_an_upgrade_is_checked_by_the_installed_key_and_backs_up(windows):
    windows.gapferry("agent", "init")
    assert "Backed up" in windows.install()
    assert len(list(windows.drive.glob("Program Files/Gapferry/releases/*"))) == 1
    windows.gapferry("agent", "status")
