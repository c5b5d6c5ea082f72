"""Finding the USB stick."""

import os
import sys
from collections.abc import Callable
from pathlib import Path

FindSticks = Callable[[], list[Path]]
"""`removable_media`, or what stands in for it."""

# Where desktops and our own systemd unit mount what is plugged in.
_MOUNT_FOLDERS = (Path("/media"), Path("/run/media"), Path("/Volumes"))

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


def removable_media() -> list[Path]:
    """The mounted sticks, cards and USB disks."""
    import psutil

    # Linux counts a stick mounted through FUSE among the "all"; Windows would list empty drives.
    mounts = psutil.disk_partitions(all=sys.platform != "win32")
    return sorted(
        {
            Path(mount.mountpoint)
            for mount in mounts
            if is_removable(mount.device, mount.mountpoint, mount.opts) and os.path.isdir(mount.mountpoint)
        }
    )
