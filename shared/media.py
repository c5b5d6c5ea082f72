"""Finding the USB stick."""

import os
import sys
from pathlib import Path

import typer

from gapferry.cli.terminal import has_terminal, say
from shared.errors import InputError
from shared.messages import Message, tr

# Where desktops and our own systemd unit mount what is plugged in.
_MOUNT_FOLDERS = (Path("/media"), Path("/run/media"), Path("/Volumes"))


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


def choose_media(given: Path | None) -> Path:
    """The given path, else the one stick, else the one that the operator picks. Raises InputError."""
    if given:
        return given
    found = removable_media()
    if not found:
        raise InputError(
            Message(
                "No USB stick was found. Plug one in and open it once, or give its path.",
                "未找到 U 盘。请插入 U 盘并打开一次，或直接给出它的路径。",
            )
        )
    if len(found) == 1:
        say(Message(f"Using {found[0]}.", f"使用 {found[0]}。"))
        return found[0]
    if not has_terminal():
        names = ", ".join(map(str, found))
        raise InputError(
            Message(f"Several sticks are plugged in: {names}. Give a path.", f"插有多个 U 盘：{names}。请给出路径。")
        )
    choices = {str(number): path for number, path in enumerate(found, 1)}
    for number, path in choices.items():
        say(f"{number}. {path}")
    while (answer := typer.prompt(tr("Which one? Type its number", "使用哪一个？请输入序号"), err=True)) not in choices:
        say(Message("That is not in the list.", "列表中没有这一项。"))
    return choices[answer]
