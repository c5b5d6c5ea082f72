"""What the web processes remember together may be forgotten, but never stops a reader."""

import pytest
from django.utils import timezone

from intranet_sync.people.accounts import moments


@pytest.mark.parametrize("damage", [lambda data: bytes(len(data)), lambda data: data[:-5], lambda data: b""])
def test_a_file_that_a_power_cut_damaged_is_forgotten_and_written_again(portal_home, damage):
    moments.remember(portal_home, "name", now := timezone.now())
    [path] = (portal_home.path / "cache" / "moments").iterdir()
    path.write_bytes(damage(path.read_bytes()))
    assert moments.recall(portal_home, "name") == ()
    moments.remember(portal_home, "name", now)
    assert moments.recall(portal_home, "name") == (now,)
