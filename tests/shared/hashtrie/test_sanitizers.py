"""Builds the compiled core with AddressSanitizer and UBSan, and runs the other tests on that build."""

import os
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

import shared.hashtrie
from tests.support.needs import program

DRIVER = """
import importlib.util, sys, pytest
spec = importlib.util.spec_from_file_location("shared.hashtrie._compiled", sys.argv[1])
sys.modules[spec.name] = core = importlib.util.module_from_spec(spec)
spec.loader.exec_module(core)
from shared.hashtrie import HashTrie
assert issubclass(HashTrie, core.Core)
sys.exit(pytest.main(sys.argv[2:]))
"""


@pytest.mark.skipif(sys.platform != "linux", reason="preloads a Linux library")
def test_compiled_core_has_no_memory_error_or_undefined_behaviour(tmp_path):
    compiler, built = program("gcc", package="gcc"), tmp_path / "_compiled.so"
    source = Path(shared.hashtrie.__file__).with_name("_compiled.c")
    flags = ["-shared", "-fPIC", "-O1", "-g", "-Wall", "-Werror", f"-I{sysconfig.get_path('include')}"]
    sanitizers = ["-fsanitize=address,undefined", "-fno-sanitize-recover=all"]
    subprocess.run([compiler, *flags, *sanitizers, source, "-o", built], check=True)
    runtime = subprocess.check_output([compiler, "-print-file-name=libasan.so"], text=True).strip()
    options = ["--noconftest", "-qs", "-pno:cacheprovider", f"--basetemp={tmp_path / 'inner'}"]
    chosen = ["-k", "compiled and not pure and not sanitizers", Path(__file__).parent]
    result = subprocess.run(
        [sys.executable, "-c", DRIVER, built, *options, *chosen],
        # Python's own allocator would hide reads beyond a key, and the interpreter does not free everything at exit.
        env={**os.environ, "LD_PRELOAD": runtime, "PYTHONMALLOC": "malloc", "ASAN_OPTIONS": "detect_leaks=0"},
        capture_output=True,
        text=True,
    )
    assert result.returncode == 0, result.stdout + result.stderr
    assert " passed" in result.stdout and "skipped" not in result.stdout
