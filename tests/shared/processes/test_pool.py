"""A child process costs only the work that it does not survive."""

import os
import threading
import time
from contextlib import closing

import psutil
import pytest

from shared.errors import InputError
from shared.messages import Message
from shared.processes.errors import Interrupted, Overrun
from shared.processes.pool import Child, Pool


def refuse():
    raise InputError(Message("Not now.", "现在不行。"))


@pytest.mark.parametrize(("seconds", "function", "argument"), [(0.1, time.sleep, 600), (120, os._exit, 1)])
def test_work_that_hangs_or_dies_is_an_overrun_and_the_next_is_done(seconds, function, argument):
    with closing(Child(threading.Event())) as child:
        with pytest.raises(Overrun):
            child.call(seconds, function, argument)
        assert child.call(120, os.getpid) != os.getpid()


def test_an_error_comes_back_as_itself_and_a_stop_ends_the_wait():
    stop = threading.Event()
    with closing(Child(stop)) as child:
        with pytest.raises(InputError) as raised:
            child.call(120, refuse)
        assert raised.value.message.zh == "现在不行。"
        stop.set()
        with pytest.raises(Interrupted):
            child.call(600, time.sleep, 600)


def test_a_pool_lends_each_child_to_one_borrower_and_prefers_one_that_runs():
    with closing(Pool(lambda: Child(threading.Event()), 2)) as pool:
        with pool.borrow() as first, pool.borrow() as second:
            assert first is not second
            pid = first.call(120, os.getpid)
        with pool.borrow() as again:
            assert again.call(120, os.getpid) == pid
    assert not psutil.pid_exists(pid)
