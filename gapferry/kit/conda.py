"""Fetches conda-forge's CPython, and the libraries that it is linked with, for any target."""

import asyncio
import hashlib
import io
import tarfile
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

import rattler
import zstandard
from rattler.package_streaming import download_bytes

from gapferry.kit.install import OLDEST_GLIBC
from gapferry.kit.targets import KitError, Machine, Target
from shared.messages import Message

_PLATFORMS = {Machine.LINUX_X86_64: "linux-64", Machine.LINUX_ARM64: "linux-aarch64", Machine.WINDOWS_X86_64: "win-64"}
# For windows, terminals and compiling, or part of every system.
_UNUSED = {"ca-certificates", "libedit", "libgcc", "libgomp", "libnsl", "libstdcxx", "libxcrypt", "ncurses", "readline"}
_UNUSED |= {"tk", "tzdata", "ucrt", "ld_impl_linux-64", "ld_impl_linux-aarch64"}
_OLDEST_SQLITE = "3.50"
_SECONDS = 3600


@dataclass(frozen=True)
class Package:
    name: str
    version: str
    build: str
    licence: str
    sha256: str
    files: dict[str, bytes] = field(repr=False)
    """By path. A link is given as a copy, since neither a stick nor Windows can hold one."""


def fetch_python(target: Target, channel: str) -> list[Package]:
    """The newest release of the target's version. `channel` is a name, a mirror's address or a folder."""
    try:
        fetched = asyncio.run(asyncio.wait_for(_fetch(target, channel), _SECONDS))
    except Exception as error:
        # rattler's errors have no common class.
        cause = str(error).strip()[:500] or type(error).__name__
        raise KitError(
            Message(
                f"Python {target.python} could not be fetched from {channel}:\n{cause}\n"
                "Check the network and --python, or name a mirror of conda-forge with --channel.",
                f"无法从 {channel} 获取 Python {target.python}：\n{cause}\n"
                "请检查网络和 --python，或用 --channel 指定 conda-forge 的镜像。",
            )
        ) from error
    return [_open(record, content) for record, content in fetched]


async def _fetch(target: Target, channel: str) -> list[tuple[rattler.RepoDataRecord, bytes]]:
    glibc = ".".join(map(str, OLDEST_GLIBC))
    system = {"__win": "10"} if target.is_windows else {"__unix": "0", "__linux": "4.18", "__glibc": glibc}
    records = await rattler.solve(
        [Path(channel).absolute().as_uri() if Path(channel, "noarch").is_dir() else channel],
        [f"python {target.python}.*", f"libsqlite >={_OLDEST_SQLITE}"],
        platforms=[rattler.Subdir(_PLATFORMS[target.machine]), rattler.Subdir("noarch")],
        virtual_packages=[
            rattler.GenericVirtualPackage(rattler.PackageName(name), rattler.Version(version), rattler.BuildString("0"))
            for name, version in system.items()
        ],
        # The wheels are for the build with the interpreter lock. SQLite's build with ICU needs a new C++ library.
        constraints=[f"python_abi * *_cp{target.python.replace('.', '')}", "icu <0"],
    )
    client = rattler.Client.default_client()
    wanted = [record for record in records if record.name.normalized not in _UNUSED]
    contents = await asyncio.gather(*(_download(client, record.url) for record in wanted))
    return list(zip(wanted, contents, strict=True))


async def _download(client: rattler.Client, url: str) -> bytes:
    if url.startswith("file:"):
        return Path(url2pathname(urlsplit(url).path)).read_bytes()
    return await download_bytes(client, url)


def _open(record: rattler.RepoDataRecord, content: bytes) -> Package:
    if (digest := hashlib.sha256(content)).digest() != record.sha256:
        raise KitError(
            Message(
                f"{record.file_name} is not what the channel's index says. Try again, or choose another --channel.",
                f"{record.file_name} 与软件源索引中的校验值不符。请重试，或改用其他 --channel。",
            )
        )
    files = {}
    for archive in _archives(content):
        for member in archive.getmembers():
            # A link may lead to a folder, or into another package.
            if member.isfile() or (member.issym() and ".so" in member.name and "/" not in member.linkname):
                try:
                    files[member.name] = file.read() if (file := archive.extractfile(member)) else b""
                except KeyError:
                    continue
    name, build = record.name.normalized, str(record.build)
    return Package(name, str(record.version), build, record.license or "", digest.hexdigest(), files)


def _archives(content: bytes) -> Iterator[tarfile.TarFile]:
    """A package is a zip of two zstd archives or, if old, one of bzip2."""
    if content.startswith(b"BZh"):
        tars = [content]
    else:
        with zipfile.ZipFile(io.BytesIO(content)) as outer:
            parts = (outer.open(name) for name in outer.namelist() if name.endswith(".tar.zst"))
            tars = [zstandard.ZstdDecompressor().stream_reader(part, read_across_frames=True).read() for part in parts]
    for tar in tars:
        with tarfile.open(fileobj=io.BytesIO(tar)) as archive:
            yield archive
