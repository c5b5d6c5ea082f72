"""The check of what compiled files need, and the choice of what a kit's Python holds."""

import json
import struct
import subprocess
import tarfile
import zipfile

import pytest

from gapferry.kit import binaries
from gapferry.kit.binaries import Binary, faults, read_binary
from gapferry.kit.conda import Package, fetch_python
from gapferry.kit.install import hash_file
from gapferry.kit.interpreter import assemble, write_archive
from gapferry.kit.targets import KitError, Machine, Target
from tests.support.needs import program

LINUX, ARM, WINDOWS = (Target(machine, "3.11") for machine in Machine)


def dll(*imports):
    """The least of a 64-bit DLL: headers, and one section with the table of what it imports."""
    start, table, names = 0x1000, b"", b""
    thunks = start + 20 * (len(imports) + 1)
    for name in imports:
        table += struct.pack("<5I", thunks, 0, 0, thunks + 16 + len(names), thunks)
        names += name.encode() + b"\0"
    section = (table + bytes(20) + struct.pack("<2Q", 1 << 63 | 1, 0) + names).ljust(0x200, b"\0")
    optional = struct.pack("<H30x2I16x2I44xI8x2I112x", 0x20B, start, 0x200, 0x2000, 0x200, 16, start, len(table) + 20)
    head = b"MZ" + struct.pack("<58xI", 64) + b"PE\0\0" + struct.pack("<2H12x2H", 0x8664, 1, len(optional), 0x2022)
    head += optional + struct.pack("<8s4I12xI", b".idata", 0x200, start, 0x200, 0x200, 0x40000040)
    return head.ljust(0x200, b"\0") + section


def package(name, files):
    return Package(name, "1", "0", "MIT", "", files | {"info/licenses/LICENSE": name.encode()})


def test_a_library_that_calls_a_newer_glibc_is_a_fault(tmp_path):
    def built(call):
        source = f"int {call}(); int f(void) {{ return {call}(0); }}"
        command = [program("gcc", package="gcc"), "-w", "-shared", "-fPIC", "-xc", "-", "-o", tmp_path / "a.so"]
        subprocess.run(command, input=source, text=True, check=True)
        with zipfile.ZipFile(tmp_path / "a.whl", "w") as wheel:
            wheel.write(tmp_path / "a.so", "a/b.so.1")
        return binaries.read_wheel(tmp_path / "a.whl")

    here, other = (LINUX, ARM) if LINUX.is_this_machine else (ARM, LINUX)
    assert faults(built("statx"), here) == []
    assert faults(built("gettid"), here) == ["a/b.so.1: GLIBC_2.30"]
    assert faults(built("statx"), other) == [f"a/b.so.1: {here.processor}"]


@pytest.mark.parametrize("need", ["GLIBCXX_3.4.26", "GLIBC_ABI_DT_RELR", "GCC_12.0.0", "libGL.so.1"])
def test_what_an_old_bare_system_lacks_stops_the_build(need):
    libraries, symbols = ({need}, set()) if need.startswith("lib") else (set(), {need})
    binary = Binary("x86_64", frozenset({"libc.so.6", "libown.so", *libraries}), frozenset({"GLIBC_2.3.4", *symbols}))
    with pytest.raises(KitError, match=f"a.so: {need}\n"):
        binaries.refuse(faults({"a.so": binary, "a.libs/libown.so": Binary("x86_64", frozenset())}, LINUX))


def test_the_cpp_runtime_comes_along_for_a_wheel_that_takes_it_for_granted(tmp_path):
    wheel = {"ada_url/_ada.pyd": read_binary("_ada.pyd", dll("KERNEL32.dll", "MSVCP140.dll", "python311.dll"))}
    assert faults(wheel, WINDOWS, {"python311.dll"}) == ["ada_url/_ada.pyd: msvcp140.dll"]
    python = {"python.exe": b"MZ", "python311.dll": dll(), "python311.pdb": b"", "Lib/os.py": b"", "Lib/test/a.py": b""}
    python |= {"DLLs/_sqlite3.pyd": dll("sqlite3.dll", "python311.dll"), "DLLs/_tkinter.pyd": dll("tk86t.dll")}
    packages = [
        package("python", python),
        package("libsqlite", {"Library/bin/sqlite3.dll": dll()}),
        package("vc14_runtime", {"msvcp140.dll": dll("VCRUNTIME140.dll"), "vcruntime140.dll": dll()}),
        package("vcomp14", {"vcomp140.dll": dll()}),
    ]
    interpreter = assemble(packages, WINDOWS, binaries.wanted_from_outside(wheel))
    assert faults(wheel, WINDOWS, interpreter.libraries) == faults(interpreter.binaries, WINDOWS) == []
    write_archive(interpreter, WINDOWS, tmp_path)
    with zipfile.ZipFile(tmp_path / "python.zip") as archive:
        assert set(archive.namelist()) == {
            *("python.exe", "python311.dll", "sqlite3.dll", "msvcp140.dll", "vcruntime140.dll"),
            *("Lib/os.py", "DLLs/_sqlite3.pyd"),
            *(f"licences/{name}/LICENSE" for name in ("python", "libsqlite", "vc14_runtime")),
        }


def test_a_channel_may_be_a_folder_whose_packages_must_match_its_index(tmp_path):
    (tmp_path / "noarch").mkdir()
    (tmp_path / "noarch" / "repodata.json").write_text("{}")
    (folder := tmp_path / "linux-64").mkdir()
    (tmp_path / "libsqlite3.so.3").write_bytes(b"content")
    (tmp_path / "link").symlink_to("libsqlite3.so.3")
    index = {}
    for name, version in (("python", "3.11.1"), ("libsqlite", "3.50.0")):
        with tarfile.open(path := folder / f"{name}-{version}-0.tar.bz2", "w:bz2") as archive:
            archive.add(tmp_path / "libsqlite3.so.3", "lib/libsqlite3.so.3")
            archive.add(tmp_path / "link", "lib/libsqlite3.so.0")
        index[path.name] = {"name": name, "version": version, "build": "0", "build_number": 0, "depends": []}
        index[path.name] |= {"subdir": "linux-64", "sha256": hash_file(path)}
    (folder / "repodata.json").write_text(json.dumps({"packages": index}))
    assert [each.files["lib/libsqlite3.so.0"] for each in fetch_python(LINUX, str(tmp_path))] == [b"content"] * 2
    with pytest.raises(KitError, match=r"(?s)Python 3\.12 could not be fetched.*--channel"):
        fetch_python(Target(Machine.LINUX_X86_64, "3.12"), str(tmp_path))
    path.write_bytes(path.read_bytes() + b"\0")
    with pytest.raises(KitError, match="not what the channel's index says"):
        fetch_python(LINUX, str(tmp_path))
