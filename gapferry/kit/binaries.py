"""What a compiled file needs of the machine that runs it, and whether the oldest promised machine has that."""

import io
import re
import zipfile
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

import pefile
from elftools.elf.dynamic import DynamicSection
from elftools.elf.elffile import ELFFile
from elftools.elf.gnuversions import GNUVerNeedSection

from gapferry.kit.install import OLDEST_GLIBC
from gapferry.kit.targets import KitError, Target
from shared.messages import Message

_LINUX_LIBRARIES = re.compile(r"(ld-linux-[\w-]+|lib(c|m|dl|rt|util|pthread|resolv|gcc_s|stdc\+\+))\.so\.\d")
# The C++ and GCC libraries are those of GCC 7, which Kylin V10 has.
_NEWEST_SYMBOLS = {"GLIBC": OLDEST_GLIBC, "GLIBCXX": (3, 4, 24), "CXXABI": (1, 3, 11), "GCC": (7, 0, 0)}
_WINDOWS_LIBRARIES = re.compile(
    r"(api-ms-win-[\w-]+|advapi32|avicap32|bcrypt|bcryptprimitives|comctl32|comdlg32|crypt32|d3d11|dbghelp|dxgi|gdi32"
    r"|iphlpapi|kernel32|mf|mfplat|mfreadwrite|msvcrt|ncrypt|ntdll|ole32|oleaut32|pdh|powrprof|propsys|psapi|rpcrt4"
    r"|secur32|setupapi|shell32|shlwapi|ucrtbase|user32|userenv|version|winmm|wldap32|ws2_32|wsock32)\.dll"
)
_PROCESSORS = {"EM_X86_64": "x86_64", "EM_AARCH64": "aarch64", "IMAGE_FILE_MACHINE_AMD64": "AMD64"}
_FAULTS_SHOWN = 5


@dataclass(frozen=True)
class Binary:
    processor: str
    libraries: frozenset[str]
    symbols: frozenset[str] = frozenset()
    """Versions of the system's symbols, such as GLIBC_2.17."""


def read_binary(name: str, content: bytes) -> Binary | None:
    """None for any other file. pip holds Windows programs for every processor, so of those only libraries count."""
    if content.startswith(b"\x7fELF"):
        return _read_elf(content)
    if content.startswith(b"MZ") and name.lower().endswith((".dll", ".pyd")):
        return _read_pe(content)
    return None


def _read_elf(content: bytes) -> Binary:
    file = ELFFile(io.BytesIO(content))
    libraries: set[str] = set()
    symbols: set[str] = set()
    for section in file.iter_sections():
        if isinstance(section, DynamicSection):
            libraries |= {tag.needed for tag in section.iter_tags("DT_NEEDED")}  # type: ignore[attr-defined]
        elif isinstance(section, GNUVerNeedSection):
            for library, versions in section.iter_versions():
                symbols |= {each.name for each in versions if _LINUX_LIBRARIES.fullmatch(library.name or "")}
    return Binary(_PROCESSORS.get(file["e_machine"], file["e_machine"]), frozenset(libraries), frozenset(symbols))


def _read_pe(content: bytes) -> Binary:
    file = pefile.PE(data=content, fast_load=True)
    file.parse_data_directories([pefile.DIRECTORY_ENTRY["IMAGE_DIRECTORY_ENTRY_IMPORT"]], import_dllnames_only=True)
    machine = pefile.MACHINE_TYPE[file.FILE_HEADER.Machine]
    libraries = frozenset(entry.dll.decode().lower() for entry in getattr(file, "DIRECTORY_ENTRY_IMPORT", ()))
    return Binary(_PROCESSORS.get(machine, machine), libraries)


def read_wheel(path: Path) -> dict[str, Binary]:
    with zipfile.ZipFile(path) as archive:
        names = (name for name in archive.namelist() if re.search(r"(\.so(\.\d+)*|\.dll|\.pyd|/[^./]+)$", name, re.I))
        return {name: binary for name in names if (binary := read_binary(name, archive.read(name)))}


def library_name(path: str) -> str:
    """As another file asks for it. Windows ignores case."""
    name = PurePosixPath(path).name
    return name.lower() if name.lower().endswith((".dll", ".pyd")) else name


def wanted_from_outside(binaries: Mapping[str, Binary]) -> set[str]:
    """The libraries that are neither among these files nor part of every system."""
    names = {name for binary in binaries.values() for name in binary.libraries} - set(map(library_name, binaries))
    return {name for name in names if not (_LINUX_LIBRARIES.fullmatch(name) or _WINDOWS_LIBRARIES.fullmatch(name))}


def faults(binaries: Mapping[str, Binary], target: Target, carried: Collection[str] = ()) -> list[str]:
    """Each names a file and what it needs in vain. `carried` names the libraries that come with the interpreter."""
    absent = wanted_from_outside(binaries).difference(carried)
    found = []
    for name, binary in binaries.items():
        lacks = {binary.processor} - {target.processor} | binary.libraries & absent
        if lacks := lacks | set(filter(_is_too_new, binary.symbols)):
            found.append(f"{name}: {', '.join(sorted(lacks))}")
    return found


def _is_too_new(symbol: str) -> bool:
    family, _, version = symbol.rpartition("_")
    if not version[:1].isdigit():
        # Such as GLIBC_ABI_DT_RELR, which glibc 2.36 brought.
        return True
    return family in _NEWEST_SYMBOLS and tuple(map(int, version.split("."))) > _NEWEST_SYMBOLS[family]


def refuse(found: Iterable[str]) -> None:
    if lines := "\n".join(list(found)[:_FAULTS_SHOWN]):
        raise KitError(
            Message(
                f"These files need what a machine with glibc 2.28, or a clean Windows 10, does not have:\n{lines}\n"
                "Choose another --python, or pin another version in constraints.txt.",
                f"以下文件所需的组件，在 glibc 2.28 的机器或新装的 Windows 10 上并不存在：\n{lines}\n"
                "请改用其他 --python 版本，或在 constraints.txt 中改用其他版本。",
            )
        )
