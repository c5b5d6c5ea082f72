"""Runs a command again and again, each time killed with SIGKILL at a later sync or commit.

    python -m tests.support.killing FOLDER ARGUMENT...

Run N works in FOLDER-N, a fresh copy of FOLDER, so the arguments should be relative paths. Prints how many runs
were killed. Each is a fork, which spares the seconds that starting the program takes.
"""

import itertools
import os
import shutil
import signal
import sqlite3
import sys
from contextlib import suppress

from gapferry.cli.main import main


def die_at(moment):
    steps, fsync, connect = itertools.count(1), os.fsync, sqlite3.connect

    def step():
        if next(steps) == moment:
            os.kill(os.getpid(), signal.SIGKILL)

    def syncing(descriptor):
        step()
        fsync(descriptor)

    def connecting(*args, **options):
        db = connect(*args, **options)
        db.set_trace_callback(lambda statement: statement == "COMMIT" and step())
        return db

    os.fsync, sqlite3.connect, sqlite3.dbapi2.connect = syncing, connecting, connecting


def run_in_copy(folder, number):
    os.chdir(shutil.copytree(folder, f"{folder}-{number}"))
    with suppress(SystemExit):
        main()


def killed_runs(folder):
    run_in_copy(folder, 0)
    if "django.db" in sys.modules:
        sys.modules["django.db"].connections.close_all()
    moment = 0
    while True:
        moment += 1
        if (child := os.fork()) == 0:
            die_at(moment)
            run_in_copy(folder, moment)
            os._exit(0)
        status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        if status != -signal.SIGKILL:
            assert status == 0
            return moment - 1


if __name__ == "__main__":
    print(killed_runs(sys.argv.pop(1)))
