"""Programs that some tests need from Debian."""

import glob
import os
import shutil

import pytest


def program(name, *, package):
    """The program's path. Without it the test is skipped, which tests/conftest.py makes a failure under CI."""
    folders = [os.environ["PATH"], "/usr/sbin", "/sbin", *sorted(glob.glob("/usr/lib/postgresql/*/bin"), reverse=True)]
    found = shutil.which(name, path=os.pathsep.join(folders))
    if not found:
        pytest.skip(f"needs {name}: install the Debian package {package}")
    return found
