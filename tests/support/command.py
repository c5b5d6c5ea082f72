"""Runs the real command, in a process of its own."""

import json
import os
import subprocess
import sys

COMMAND = [sys.executable, "-m", "gapferry"]


def run_gapferry(*args, exits=0, env=None, input=None):
    """Check the exit status (one, or a tuple). With --json, the result's `rows` holds the parsed lines."""
    result = subprocess.run(
        [*COMMAND, *map(str, args)],
        env={**os.environ, **(env or {})},
        input=input or "",
        capture_output=True,
        encoding="utf-8",
    )
    assert "Traceback (most recent" not in result.stderr, result.stderr
    assert result.returncode in (exits if isinstance(exits, tuple) else (exits,)), result.stderr
    if "--json" in args:
        result.rows = [json.loads(line) for line in result.stdout.split("\n") if line]
    return result
