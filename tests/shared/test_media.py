"""Finding the stick."""

import struct
from types import SimpleNamespace

import psutil

from shared import media


def test_a_stick_is_told_from_a_fixed_disk(tmp_path):
    for name, place in {"sdb1": "pci0/usb2/2-1/block/sdb/sdb1", "sda1": "pci0/ata1/block/sda/sda1"}.items():
        (tmp_path / place).mkdir(parents=True)
        (tmp_path / name).symlink_to(tmp_path / place)
    assert media.is_removable("/dev/sdb1", "/mnt/x", "rw", tmp_path)
    assert media.is_removable("E:\\", "E:\\", "rw,removable", tmp_path)
    assert not media.is_removable("/dev/sda1", "/mnt/y", "rw", tmp_path)
    assert not media.is_removable("C:\\", "C:\\", "rw,fixed", tmp_path)


def test_on_windows_a_fixed_disk_is_judged_by_its_bus(tmp_path, monkeypatch):
    usb, sata, nvme = (struct.pack("<II4B4iII", 40, 40, *[0] * 8, bus, 0) for bus in (7, 11, 17))
    # C: is a system that was started from a USB disk. Of G:, Windows says nothing.
    drives = {"C:": usb, "D:": sata, "E:": usb, "F:": nvme, "G:": b""}
    mounts = [
        SimpleNamespace(device=f"{name}\\", mountpoint=str(tmp_path / name[0]), opts="rw,fixed") for name in drives
    ]
    for name in drives:
        (tmp_path / name[0]).mkdir()
    monkeypatch.setattr(psutil, "disk_partitions", lambda all: mounts)
    monkeypatch.setattr(media, "describe_drive", drives.get)
    assert media.removable_media() == [tmp_path / "E"]
