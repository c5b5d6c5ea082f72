"""The Python that a kit carries: the program, its standard library, and just the libraries that the kit asks for."""

import io
import re
import tarfile
import time
import zipfile
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from gapferry.kit.binaries import Binary, library_name, read_binary, wanted_from_outside
from gapferry.kit.conda import Package
from gapferry.kit.install import archive_name
from gapferry.kit.targets import Target

_NOT_NEEDED = re.compile(
    r"(^|/)(__pycache__|config-3[^/]*|curses|ensurepip|idlelib|instrumented|lib2to3|site-packages|test|tkinter"
    r"|turtledemo|venv)/"
    r"|/(_crypt|_ctypes_test|_curses\w*|_msi|_test\w*|_tkinter|_xx\w*|nis|readline|xx\w*)\.[^/]*(so|pyd)$|\.pdb$"
)
_LICENCE = re.compile(r"info/licenses/(?!.*\.(?:docx|rtf)$)(.+)", re.IGNORECASE)


@dataclass(frozen=True)
class Interpreter:
    files: dict[str, bytes]
    binaries: dict[str, Binary]
    packages: list[Package]
    """Those that gave it a file."""

    @property
    def libraries(self) -> set[str]:
        return set(map(library_name, self.binaries))


def assemble(packages: Sequence[Package], target: Target, for_wheels: Iterable[str]) -> Interpreter:
    """`for_wheels` names the libraries that wheels take for granted, such as Microsoft's C++ runtime."""
    [python] = (package for package in packages if package.name == "python")
    own: tuple[str, ...]
    if target.is_windows:
        # Beside the program, Windows finds a library whoever asks for it.
        program, folder, own = {"python.exe": "python.exe"}, "", ("Lib/", "DLLs/")
    else:
        program, folder, own = {"bin/python": f"bin/python{target.python}"}, "lib/", (f"lib/python{target.python}/",)
    files = {path: python.files[source] for path, source in program.items()}
    files |= {
        path: data for path, data in python.files.items() if path.startswith(own) and not _NOT_NEEDED.search(path)
    }
    binaries = {path: binary for path, data in files.items() if (binary := read_binary(path, data))}
    offered = {
        library_name(path): (package, data)
        for package in packages
        for path, data in package.files.items()
        if str(PurePosixPath(path).parent) in (".", "lib", "Library/bin")
    }
    used, wanted = {python.name: python}, set(for_wheels)
    while fresh := ((wanted | wanted_from_outside(binaries)) & offered.keys()) - set(map(library_name, files)):
        for name in fresh:
            package, data = offered[name]
            files[folder + name], used[package.name] = data, package
            if binary := read_binary(name, data):
                binaries[folder + name] = binary
    for package in used.values():
        for path, data in package.files.items():
            if found := _LICENCE.fullmatch(path):
                files[f"licences/{package.name}/{found[1]}"] = data
    return Interpreter(files, binaries, [used[name] for name in sorted(used)])


def write_archive(interpreter: Interpreter, target: Target, kit: Path) -> None:
    """In the form that the system can unpack with nothing installed."""
    path = kit / archive_name(target.system)
    if target.is_windows:
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as zipped:
            for name, data in sorted(interpreter.files.items()):
                zipped.writestr(name, data)
        return
    with tarfile.open(path, "w:gz", compresslevel=6) as archive:
        for name, data in sorted(interpreter.files.items()):
            member = tarfile.TarInfo(name)
            member.size, member.mtime = len(data), int(time.time())
            member.mode = 0o755 if name in interpreter.binaries else 0o644
            archive.addfile(member, io.BytesIO(data))
