"""Finding the USB stick."""

import os
import struct
import sys
from collections.abc import Callable
from pathlib import Path

FindSticks = Callable[[], list[Path]]
"""`removable_media`, or what stands in for it."""

# Where desktops and our own systemd unit mount what is plugged in.
_MOUNT_FOLDERS = (Path("/media"), Path("/run/media"), Path("/Volumes"))
# Windows's STORAGE_BUS_TYPE for FireWire, USB and SD. MMC is left out, since such a disk is soldered in.
_OUTER_BUSES = (4, 7, 12)
_QUERY_STORAGE_PROPERTY = 0x2D1400
_BUS_OFFSET = 28

STICK_MARKER = "gapferry-stick.txt"
"""A registered stick carries a random token in this file. Both sides know a stick by the same one."""
TOKEN_BYTES = 16


def stick_token(stick: Path) -> str:
    """Empty for a stick that has none."""
    try:
        if (stick / STICK_MARKER).is_symlink() or not (stick / STICK_MARKER).is_file():
            return ""
        with (stick / STICK_MARKER).open("rb") as file:
            text = file.read(2 * TOKEN_BYTES).decode("ascii")
    except (OSError, ValueError):
        return ""
    return text if len(text) == 2 * TOKEN_BYTES and text.isalnum() else ""


def is_removable(device: str, mount_point: str, options: str, block_devices: Path = Path("/sys/class/block")) -> bool:
    if "removable" in options.split(","):
        return True
    if any(folder in Path(mount_point).parents for folder in _MOUNT_FOLDERS):
        return True
    if not device.startswith("/dev/") or mount_point in ("/", "/boot", "/boot/efi", "/home", "/usr", "/var"):
        return False
    # A USB disk calls itself fixed, but its place in the device tree tells.
    node = (block_devices / Path(os.path.realpath(device)).name).resolve()
    flags = (folder / "removable" for folder in (node, node.parent))
    return any(part.startswith("usb") for part in node.parts) or any(
        flag.is_file() and flag.read_text().strip() == "1" for flag in flags
    )


def is_outer_drive(drive: str, system_drive: str, describe: Callable[[str], bytes]) -> bool:
    """On Windows a USB disk, and many a stick, calls itself fixed. `describe` gives its STORAGE_DEVICE_DESCRIPTOR."""
    if (drive := drive.rstrip("\\").upper()) == system_drive.upper():
        return False
    descriptor = describe(drive)
    return len(descriptor) >= _BUS_OFFSET + 4 and struct.unpack_from("<I", descriptor, _BUS_OFFSET)[0] in _OUTER_BUSES


def describe_drive(drive: str) -> bytes:
    """Empty if Windows will not say, and on other systems."""
    if sys.platform != "win32":
        return b""
    import _winapi
    import ctypes
    from ctypes import wintypes

    try:
        # No access is asked for, so any account may. It is shared for reading and writing.
        handle = _winapi.CreateFile(rf"\\.\{drive}", 0, 3, 0, _winapi.OPEN_EXISTING, 0, 0)
    except OSError:
        return b""
    # A query of zeros asks for the device's standard properties.
    query, answer, size = ctypes.create_string_buffer(12), ctypes.create_string_buffer(1024), wintypes.DWORD()
    try:
        told = ctypes.windll.kernel32.DeviceIoControl(
            wintypes.HANDLE(handle), _QUERY_STORAGE_PROPERTY, query, 12, answer, 1024, ctypes.byref(size), None
        )
    finally:
        _winapi.CloseHandle(handle)
    return answer.raw[: size.value] if told else b""


def removable_media() -> list[Path]:
    """The mounted sticks, cards and USB disks."""
    import psutil

    # Linux counts a stick mounted through FUSE among the "all"; Windows would list empty drives.
    mounts = psutil.disk_partitions(all=sys.platform != "win32")
    system_drive = os.environ.get("SYSTEMDRIVE", "C:")
    found = (
        mount.mountpoint
        for mount in mounts
        if is_removable(mount.device, mount.mountpoint, mount.opts)
        or ("fixed" in mount.opts.split(",") and is_outer_drive(mount.device, system_drive, describe_drive))
    )
    return sorted({Path(place) for place in found if os.path.isdir(place)})
