"""Finding the stick."""

from shared import media


def test_a_stick_is_told_from_a_fixed_disk(tmp_path):
    for name, place in {"sdb1": "pci0/usb2/2-1/block/sdb/sdb1", "sda1": "pci0/ata1/block/sda/sda1"}.items():
        (tmp_path / place).mkdir(parents=True)
        (tmp_path / name).symlink_to(tmp_path / place)
    assert media.is_removable("/dev/sdb1", "/mnt/x", "rw", tmp_path)
    assert media.is_removable("E:\\", "E:\\", "rw,removable", tmp_path)
    assert not media.is_removable("/dev/sda1", "/mnt/y", "rw", tmp_path)
    assert not media.is_removable("C:\\", "C:\\", "rw,fixed", tmp_path)
