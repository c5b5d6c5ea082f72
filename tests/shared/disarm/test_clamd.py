"""Against the real daemon, which answers OK for what it skips."""

from shared.disarm.disarmer import Disarmer
from shared.disarm.settings import Disarming
from tests.support.clamav import MARKER, running_clamd
from tests.support.documents import zip_bytes


def test_a_file_that_the_daemon_may_have_skipped_is_not_taken_for_clean(tmp_path):
    def infected(megabytes):
        return b"a" * (megabytes << 20) + MARKER

    debian = "StreamMaxLength 100M\nMaxFileSize 25M\nMaxScanSize 100M"
    with running_clamd(tmp_path, debian) as address, Disarmer(Disarming(clamd=address)) as scanning:
        assert "Gapferry.Test" in scanning.scan(infected(24)).reason.en
        assert "clamd_max_megabytes" in scanning.scan(infected(26)).reason.en
        assert "clamd_max_megabytes" in scanning.scan(zip_bytes({"word/media/1.bmp": infected(26)})).reason.en
        assert scanning.scan(zip_bytes({"word/document.xml": "<a/>"})) is None
