"""Files that are stored by their hash."""

import pytest

from shared.blobs import BlobError


def test_a_damaged_blob_is_noticed_and_healed_by_storing_it_again(agent_home):
    blobs = agent_home.blobs
    digest = blobs.put(b"whole")
    blobs.path(digest).write_bytes(b"")
    with pytest.raises(BlobError):
        blobs.get(digest)
    blobs.put(b"whole")
    blobs.sync()
    assert (blobs.get(digest), list(blobs)) == (b"whole", [digest])
