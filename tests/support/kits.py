"""Building real kits, and programs that try an installed one."""

from pathlib import Path
from urllib.request import Request, urlopen

import pytest
import rattler

from tests.support.command import run_gapferry

SOURCE = Path(__file__).parents[2]
READ_A_SCAN = """
import sys
from shared.documents.confined import DocumentReader
with DocumentReader() as reader, open(sys.argv[1], "rb") as scan:
    print(reader.read_scanned(scan.read(), "image/png", 0))
"""
READ_THE_PORTAL = """
import re, subprocess, sys, urllib.request
with subprocess.Popen([sys.argv[1], "portal", "serve", "--port", "0"], stdout=subprocess.PIPE, text=True) as server:
    try:
        origin = re.search(r"http://[\\d.:]+", server.stdout.readline())[0]
        for path in ("/health", "/browse/"):
            print(urllib.request.urlopen(origin + path).read().decode())
        print(subprocess.run(sys.argv[2:], capture_output=True, text=True).stderr)
    finally:
        server.terminate()
"""


def need_channel(channel="conda-forge"):
    """Asked apart from the build, so that a build's own failure is never taken for a missing network."""
    index = rattler.Channel(channel).base_url.rstrip("/") + "/noarch/repodata.json.zst"
    try:
        urlopen(Request(index, headers={"User-Agent": "gapferry-tests"}), timeout=60).close()
    except OSError as error:
        pytest.skip(f"needs {channel} for the kit's Python, and cannot reach it: {error}")


def build_kit(folder, key, *options):
    """Its folder and its checksum."""
    need_channel()
    [built] = run_gapferry("kit", "build", folder, "--key", key, "--source", SOURCE, *options, "--json").rows
    return Path(built["path"]), built["checksum"]
