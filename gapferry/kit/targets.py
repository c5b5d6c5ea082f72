"""The machines that a kit can be built for."""

import platform
import sys
from dataclasses import dataclass
from enum import StrEnum

from gapferry.kit.install import OLDEST_GLIBC
from shared.errors import GapferryError


class KitError(GapferryError):
    """A kit cannot be built or trusted."""


class Side(StrEnum):
    INSIDE = "inside"
    OUTSIDE = "outside"


class Machine(StrEnum):
    LINUX_X86_64 = "linux-x86_64"
    LINUX_ARM64 = "linux-arm64"
    WINDOWS_X86_64 = "windows-x86_64"


@dataclass(frozen=True)
class Target:
    machine: Machine
    python: str
    """Such as 3.11."""

    @property
    def is_windows(self) -> bool:
        return self.machine is Machine.WINDOWS_X86_64

    @property
    def processor(self) -> str:
        """As `platform.machine()` names it there."""
        return {Machine.LINUX_X86_64: "x86_64", Machine.LINUX_ARM64: "aarch64"}.get(self.machine, "AMD64")

    @property
    def system(self) -> str:
        return "win32" if self.is_windows else "linux"

    @property
    def is_this_machine(self) -> bool:
        return (sys.platform, platform.machine()) == (self.system, self.processor)

    @property
    def own_platform(self) -> str:
        """The tag of a wheel compiled on such a machine."""
        return "win_amd64" if self.is_windows else f"linux_{self.processor}"

    @property
    def platforms(self) -> list[str]:
        """The wheel tags that it takes, best first."""
        if self.is_windows:
            return [self.own_platform]
        names = [*(f"manylinux_2_{minor}" for minor in range(OLDEST_GLIBC[1], 4, -1)), "manylinux2014"]
        return [f"{name}_{self.processor}" for name in names]

    @property
    def markers(self) -> dict[str, str]:
        """What a requirement's conditions see there. pip would judge them by this machine."""
        return {
            "implementation_name": "cpython",
            "os_name": "nt" if self.is_windows else "posix",
            "platform_machine": self.processor,
            "platform_python_implementation": "CPython",
            "platform_system": "Windows" if self.is_windows else "Linux",
            "python_full_version": f"{self.python}.0",
            "python_version": self.python,
            "sys_platform": self.system,
        }
