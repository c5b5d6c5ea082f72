"""What stops an installation before anything is installed. These kits hold no wheels, so they are quick."""

import ast
import json
import platform
import shutil
import subprocess
import sys
import tarfile
import zipfile
from pathlib import Path

import pytest

from gapferry.kit import install, sealing
from gapferry.kit.targets import KitError, Machine, Target
from gapferry.kit.wheels import Wheel

LABEL = {
    "format": 1,
    "version": "1.0.0",
    "side": "inside",
    "python": "{}.{}".format(*sys.version_info),
    "system": sys.platform,
    "processor": platform.machine(),
}


def sealed(folder, **label):
    (kit := folder / "kit").mkdir()
    shutil.copy(install.__file__, kit)
    (kit / "notes.txt").write_text("说明")
    (kit / install.LABEL).write_text(json.dumps(LABEL | label))
    sealing.new_key(folder / "key.pem")
    return kit, sealing.seal(kit, sealing.load_key(folder / "key.pem"))


def refusal(kit, *arguments):
    command = [sys.executable, "-I", kit / "install.py", "--prefix", kit.parent / "opt", *arguments]
    result = subprocess.run(command, input="", capture_output=True, encoding="utf-8")
    assert result.returncode == 1 and "Traceback" not in result.stderr, result.stderr
    assert not list(kit.parent.glob("opt/releases/*"))
    return result.stderr


@pytest.mark.parametrize(
    "harm",
    [
        lambda path: path.write_text("changed"),
        lambda path: path.unlink(),
        lambda path: path.with_name("extra.whl").touch(),
        lambda path: path.with_name("link").symlink_to(path),
    ],
)
def test_a_changed_missing_or_added_file_is_refused(tmp_path, harm):
    kit, checksum = sealed(tmp_path)
    (kit / "Thumbs.db").touch()
    assert sealing.verify(kit, kit / install.KEY) == checksum
    harm(kit / "notes.txt")
    assert "Copy the kit again" in refusal(kit, "--checksum", checksum)
    with pytest.raises(KitError, match="Copy the kit again"):
        sealing.verify(kit, kit / install.KEY)


def test_a_kit_sealed_again_by_another_key_is_refused(tmp_path):
    kit, checksum = sealed(tmp_path)
    trusted = shutil.copy(kit / install.KEY, tmp_path / "trusted.pem")
    sealing.new_key(tmp_path / "other.pem")
    sealing.seal(kit, sealing.load_key(tmp_path / "other.pem"))
    assert "altered" in refusal(kit, "--checksum", checksum)
    assert "--checksum" in refusal(kit)
    with pytest.raises(KitError, match="not signed by"):
        sealing.verify(kit, trusted)


@pytest.mark.parametrize(
    ("label", "said"),
    [({"processor": "other"}, "--target"), ({"system": "other"}, "--target"), ({"format": 2}, "newer")],
)
def test_a_kit_for_another_machine_is_refused(tmp_path, label, said):
    kit, checksum = sealed(tmp_path, **label)
    assert said in refusal(kit, "--checksum", checksum)


def test_a_folder_with_other_files_is_not_installed_into(tmp_path):
    kit, checksum = sealed(tmp_path)
    (tmp_path / "opt" / "manual").mkdir(parents=True)
    assert "holds other files" in refusal(kit, "--checksum", checksum)


def test_the_installer_starts_on_the_python_of_an_old_desktop():
    assert ast.parse(Path(install.__file__).read_text(encoding="utf-8"), feature_version=(3, 7))


@pytest.mark.parametrize(("changed", "said"), [(True, "Copy the kit again"), (False, "does not run here")])
def test_a_python_that_is_changed_or_for_another_machine_is_not_used(tmp_path, changed, said):
    kit, _ = sealed(tmp_path)
    shutil.copy(Path(install.__file__).with_suffix(".sh"), kit)
    (tmp_path / "python").write_bytes(b"\x7fELF" + bytes(60))
    (tmp_path / "python").chmod(0o755)
    with tarfile.open(kit / "python.tar.gz", "w:gz") as archive:
        archive.add(tmp_path / "python", "bin/python")
    sealing.seal(kit, sealing.load_key(tmp_path / "key.pem"))
    if changed:
        (kit / "python.tar.gz").write_bytes(b"other")
    result = subprocess.run(["sh", "install.sh", "--prefix=../my opt"], cwd=kit, capture_output=True, encoding="utf-8")
    assert result.returncode == 1 and said in result.stderr
    assert not list((tmp_path / "my opt").iterdir())


def test_a_compiled_module_that_cannot_be_loaded_stops_the_installation(tmp_path):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", tmp_path], check=True)
    [packages] = tmp_path.glob("lib/*/site-packages")
    (packages / "seldom_used").mkdir()
    (packages / "seldom_used" / "_core.abi3.so").write_bytes(b"PyInit__core")
    with pytest.raises(install.Refusal, match=r"seldom_used/_core\.abi3\.so cannot be loaded"):
        install.load_compiled(tmp_path)


def test_requirements_are_judged_for_the_target_and_not_this_machine(tmp_path):
    needs = ["colorama; sys_platform == 'win32'", "old; python_version < '3.12'", "more; extra == 'more'"]
    with zipfile.ZipFile(tmp_path / "a.whl", "w") as archive:
        archive.writestr("a-1.dist-info/METADATA", "Name: a\n" + "".join(f"Requires-Dist: {each}\n" for each in needs))
    wheel = Wheel.read(tmp_path / "a.whl")
    assert [each.name for each in wheel.needs(Target(Machine.WINDOWS_X86_64, "3.12"))] == ["colorama"]
    assert [each.name for each in wheel.needs(Target(Machine.LINUX_ARM64, "3.11"), "more")] == ["old", "more"]


def test_the_private_key_may_not_travel_with_the_kit(tmp_path, gapferry):
    assert "must not travel" in gapferry("kit", "build", tmp_path, "--key", tmp_path / "key.pem", exits=1).stderr
