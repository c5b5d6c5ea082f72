"""The one folder where a side keeps everything. Nothing in it names its path, so it can be moved or copied."""

import json
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Literal, Self

from shared.blobs import BlobStore
from shared.errors import HomeError
from shared.files import write_atomic
from shared.messages import Message
from shared.settings import FORMAT as SETTINGS_FORMAT
from shared.settings import AnySection, read_section, write_section

Role = Literal["agent", "portal"]

FORMAT = 1
MARKER = "home.json"


def locate(role: Role, path: Path | None) -> Path:
    """--home, else the role's environment variable, else the platform's data folder."""
    chosen = path or os.environ.get(f"GAPFERRY_{role.upper()}_HOME")
    if not chosen:
        import platformdirs

        chosen = platformdirs.user_data_path("gapferry", appauthor=False) / role
    return Path(chosen).expanduser().absolute()


def is_vacant(role: Role, path: Path | None) -> bool:
    """Whether the home's folder is absent or empty."""
    folder = locate(role, path)
    return not folder.exists() or (folder.is_dir() and not any(folder.iterdir()))


def newer_home(path: Path) -> HomeError:
    return HomeError(
        Message(
            f"{path} was last used by a newer Gapferry, and this one would damage it. "
            "Install the newer one again, or restore the backup made before the upgrade.",
            f"{path} 曾由更新版本的 Gapferry 使用，本版本会损坏它。请重新安装较新的版本，或恢复升级前的备份。",
        )
    )


class Home:
    def __init__(self, role: Role, path: Path) -> None:
        self.role: Role = role
        self.path = path
        self.settings_file = path / "settings.toml"
        self.blobs = BlobStore(path / "blobs")

    @classmethod
    def create(cls, role: Role, path: Path | None) -> Self:
        """Make a home, or open the one that is there."""
        home = cls(role, locate(role, path))
        if not (home.path / MARKER).exists():
            home.path.mkdir(mode=0o700, parents=True, exist_ok=True)
            home.blobs.folder.mkdir(exist_ok=True)
            if not home.settings_file.exists():
                write_atomic(home.settings_file, f"format = {SETTINGS_FORMAT}\n".encode(), private=True)
            write_atomic(home.path / MARKER, json.dumps({"role": role, "format": FORMAT}).encode())
        return cls.open(role, home.path)

    @classmethod
    def open(cls, role: Role, path: Path | None) -> Self:
        """Raises HomeError unless the folder is this role's home, in a format that this program knows."""
        folder = locate(role, path)
        try:
            marker = json.loads((folder / MARKER).read_bytes())
            found, newer = marker["role"], marker["format"] > FORMAT
        except (FileNotFoundError, NotADirectoryError) as error:
            raise HomeError(
                Message(
                    f"There is no {role} home at {folder}. Run `gapferry {role} init`, or give --home.",
                    f"{folder} 不是 {role} 的数据目录。请运行 `gapferry {role} init`，或用 --home 指定目录。",
                )
            ) from error
        except (ValueError, KeyError, TypeError) as error:
            raise HomeError(
                Message(
                    f"{folder / MARKER} is damaged. Copy it back from a backup.",
                    f"{folder / MARKER} 已损坏。请从备份中复制回来。",
                )
            ) from error
        if found != role:
            raise HomeError(
                Message(
                    f"{folder} belongs to the {found}. Use `gapferry {found}`, or give another --home.",
                    f"{folder} 是 {found} 的数据目录。请使用 `gapferry {found}`，或用 --home 指定其他目录。",
                )
            )
        if newer:
            raise newer_home(folder)
        return cls(role, folder)

    def settings(self, model: type[AnySection]) -> AnySection:
        """One section, read afresh."""
        return read_section(self.settings_file, model)

    def write_settings(self, section: str, values: Mapping[str, Any]) -> None:
        write_section(self.settings_file, section, values)

    def is_locked(self, name: str) -> bool:
        try:
            with self.lock(name):
                return False
        except HomeError:
            return True

    @contextmanager
    def lock(self, name: str, *, wait_seconds: float = 0) -> Iterator[None]:
        """Be the only one doing `name` here. A killed holder frees it. Raises HomeError when it stays taken."""
        from filelock import FileLock, Timeout

        (self.path / "locks").mkdir(exist_ok=True)
        lock = FileLock(self.path / "locks" / f"{name}.lock")
        try:
            lock.acquire(timeout=wait_seconds)
        except Timeout as error:
            raise HomeError(
                Message(
                    f"Another Gapferry is already working in {self.path} ({name}). Wait for it, then try again.",
                    f"另一个 Gapferry 进程正在使用 {self.path}（{name}）。请等它结束后重试。",
                )
            ) from error
        try:
            yield
        finally:
            lock.release()
