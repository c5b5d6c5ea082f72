"""What stops an installation before anything is installed. These kits hold no wheels, so they are quick."""

import ast
import json
import os
import platform
import shutil
import subprocess
import sys
import tarfile
import zipfile
from pathlib import Path

import pytest

from gapferry.kit import install, sealing
from gapferry.kit.papers import bill_of_materials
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


def script(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{text}\n")
    path.chmod(0o755)


def with_python(kit, does, key="key.pem"):
    """Gives the kit a script as its Python, and returns the new checksum."""
    shutil.copy(Path(install.__file__).with_suffix(".sh"), kit)
    script(kit.parent / "python", does)
    with tarfile.open(kit / "python.tar.gz", "w:gz") as archive:
        archive.add(kit.parent / "python", "bin/python")
    return sealing.seal(kit, sealing.load_key(kit.parent / key))


def start(kit, *options, stdin=subprocess.DEVNULL):
    command = ["sh", "install.sh", "--prefix=../my opt", *options]
    result = subprocess.run(command, cwd=kit, stdin=stdin, capture_output=True, encoding="utf-8")
    assert not list(kit.parent.glob("my opt/.starting-*"))
    return result.returncode, result.stdout + result.stderr


@pytest.mark.parametrize(
    ("changed", "said"),
    [
        ("python.tar.gz", "Copy the kit"),
        ("install.py", "Copy the kit"),
        ("SHA256SUMS", "altered"),
        ("", "not run here"),
    ],
)
def test_a_python_that_is_changed_or_for_another_machine_is_not_used(tmp_path, changed, said):
    kit, _ = sealed(tmp_path)
    checksum = with_python(kit, "exit 126")
    if changed:
        (kit / changed).write_bytes(b"other")
    code, output = start(kit, "--checksum", checksum.upper())
    assert code == 1 and said in output


def test_the_kits_python_runs_only_once_the_paper_has_vouched_for_it(tmp_path):
    kit, other = sealed(tmp_path)
    checksum = with_python(kit, f'touch "{tmp_path}/ran"; echo "$@"')
    assert start(kit)[0] == start(kit, "--checksum", other)[0] == 1
    assert start(kit, "--help")[0] == 0 and not (tmp_path / "ran").exists()
    keyboard, terminal = os.openpty()
    with open(keyboard, "wb", buffering=0) as keys, open(terminal, "rb") as stdin:
        keys.write(f"{checksum}\n".encode())
        code, output = start(kit, stdin=stdin)
    assert code == 0 and f"--typed={checksum}" in output


@pytest.mark.parametrize("language", ["en", "zh"])
def test_an_upgrade_signed_by_another_key_runs_nothing(tmp_path, monkeypatch, language):
    monkeypatch.setenv("GAPFERRY_LANG", language)
    kit, _ = sealed(tmp_path)
    trusted = shutil.copy(kit / install.KEY, tmp_path / "trusted.pem")
    installed = f'[ "$1" = --version ] || exec "{sys.executable}" -m gapferry "$@" --key "{trusted}"'
    script(tmp_path / "my opt" / "bin" / "gapferry", installed)
    sealing.new_key(tmp_path / "other.pem")
    with_python(kit, f'touch "{tmp_path}/ran"', "other.pem")
    code, output = start(kit)
    assert code == 1 and "trusted.pem" in output and not (tmp_path / "ran").exists()
    with_python(kit, f'touch "{tmp_path}/ran"')
    assert start(kit)[0] == 0 and (tmp_path / "ran").exists()


def test_an_upgrade_that_failed_while_migrating_can_be_run_again(tmp_path):
    old, new, home, backups = (tmp_path / name for name in ("old", "new", "home", "backups"))
    home.mkdir()
    report = """echo '{"path": "made"}'"""
    script(old / "bin" / "python", f"[ ! -e half-migrated ] && [ ! -e full ] && {report}")
    script(new / "bin" / "python", f'[ "$5" = backup ] && {report} || {{ touch half-migrated; [ -e mended ]; }}')
    (home / "full").touch()
    with pytest.raises(install.Refusal):
        install.back_up_and_migrate(old, new, "portal", home, backups)
    assert not (home / "half-migrated").exists()
    (home / "full").unlink()
    with pytest.raises(install.Refusal, match="restore the first"):
        install.back_up_and_migrate(old, new, "portal", home, backups)
    (home / "mended").touch()
    install.back_up_and_migrate(old, new, "portal", home, backups)


def test_the_bill_points_to_a_licence_that_a_wheel_carries_and_does_not_name(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.whl", "w") as archive:
        archive.writestr("a-1.dist-info/METADATA", "Name: a\nVersion: 1\nLicense-File: COPYING\n")
    bill = bill_of_materials(Wheel.read(tmp_path / "a.whl"), {}, [], "")
    assert bill["metadata"]["component"]["licenses"] == [{"license": {"name": "see COPYING in the wheel"}}]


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
