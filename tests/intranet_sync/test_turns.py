"""Between two steps of a long task, whoever was waiting to write goes first."""

import threading
import time

from django.contrib.auth.models import Group
from django.db import connection

from intranet_sync import turns
from intranet_sync.library.transactions import writing


def test_a_waiting_write_goes_before_a_long_tasks_next_step(portal_home, monkeypatch):
    monkeypatch.setattr(turns, "_PATIENCE_SECONDS", 60)

    def write():
        Group.objects.create(name="waited")
        connection.close()

    with writing():
        (other := threading.Thread(target=write)).start()
        while not any((portal_home.path / "locks" / "waiting").iterdir()):
            time.sleep(0.005)
    with writing():
        assert Group.objects.filter(name="waited").exists()
    other.join()


def test_the_place_of_a_killed_writer_is_waited_for_only_once(portal_home):
    Group.objects.create(name="first")
    (left := portal_home.path / "locks" / "waiting" / "killed").touch()
    with writing():
        assert not left.exists()
