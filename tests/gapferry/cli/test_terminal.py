"""The question of which stick to use."""

from types import SimpleNamespace

import psutil
import pytest

from gapferry.cli import terminal
from shared.errors import InputError


def test_one_stick_is_used_and_several_are_asked_about(tmp_path, monkeypatch):
    mounts = []
    monkeypatch.setattr(psutil, "disk_partitions", lambda all: mounts)

    def plug_in(name):
        (tmp_path / name).mkdir()
        mounts.append(SimpleNamespace(device=name, mountpoint=str(tmp_path / name), opts="rw,removable"))

    with pytest.raises(InputError, match="No USB stick"):
        terminal.choose_media(None)
    plug_in("E")
    assert terminal.choose_media(None) == tmp_path / "E"
    plug_in("F")
    with pytest.raises(InputError, match="Several"):
        terminal.choose_media(None)
    answers = iter(["7", "2"])
    monkeypatch.setattr(terminal, "has_terminal", lambda: True)
    monkeypatch.setattr("typer.prompt", lambda *args, **options: next(answers))
    assert terminal.choose_media(None) == tmp_path / "F"
