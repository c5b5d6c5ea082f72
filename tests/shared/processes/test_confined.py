"""A confined process costs only the file that it does not survive."""

import os
from contextlib import closing

import pytest

from shared.processes.confined import Confined
from shared.processes.errors import Overrun, StartError

PARSER = """
import os, time
from shared.processes.confined import serve

def answer(request, data):
    print("A library's chatter")
    time.sleep(request.get("sleep", 0))
    bytearray(request.get("allocate", 0))
    if "reply" in request:
        os.write(3, request["reply"].encode() + b"\\n")
    if "group" in request:
        return {"group": os.getpgrp()}, b""
    return {"length": len(data)}, data[::-1]

serve(answer)
"""


@pytest.fixture
def child(tmp_path, monkeypatch):
    (tmp_path / "parser_under_test.py").write_text(PARSER)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=":")
    with closing(Confined("parser_under_test", timeout_seconds=2, memory_megabytes=200)) as confined:
        yield confined


@pytest.mark.parametrize(
    "fault", [{"sleep": 600}, {"allocate": 300 << 20}, {"reply": "7"}, {"reply": "{}"}, {"reply": "[" * 100_000}]
)
def test_a_broken_cap_or_reply_is_an_overrun_and_the_next_file_is_read(child, fault):
    with pytest.raises(Overrun):
        child.ask(fault, b"")
    assert child.ask({}, b"a\nb") == ({"length": 3}, b"b\na")


def test_a_process_that_cannot_start_blames_no_file():
    with pytest.raises(StartError):
        Confined("shared.no_such_module", 60, 200).ask({}, b"")


def test_ctrl_c_does_not_reach_the_checker_and_so_blames_no_file(child):
    # A terminal sends it to a whole process group.
    assert child.ask({"group": True}, b"")[0]["group"] != os.getpgrp()
