"""The real ClamAV daemon, knowing one signature of ours."""

import subprocess
from contextlib import contextmanager

from tests.support.needs import program
from tests.support.web import free_port, listening, wait_until

MARKER = b"gapferry-test-marker-7c1e"


@contextmanager
def running_clamd(folder, limits="StreamMaxLength 1M"):
    """Yields its address."""
    daemon = program("clamd", package="clamav-daemon")
    (folder / "signatures").mkdir(parents=True)
    (folder / "signatures/own.ndb").write_text(f"Gapferry.Test:0:*:{MARKER.hex()}\n")
    port = free_port()
    (folder / "clamd.conf").write_text(
        f"DatabaseDirectory {folder}/signatures\nTemporaryDirectory {folder}\nTCPAddr 127.0.0.1\nTCPSocket {port}\n"
        f"Foreground yes\n{limits}\n"
    )
    with subprocess.Popen([daemon, "-c", folder / "clamd.conf"], stdout=subprocess.DEVNULL) as process:
        try:
            wait_until(lambda: listening(port), "clamd")
            yield f"127.0.0.1:{port}"
        finally:
            process.kill()
