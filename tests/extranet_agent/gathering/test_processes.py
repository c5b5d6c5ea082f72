"""A child process costs only the work that it does not survive."""

import os
import threading
import time
from contextlib import closing

import pytest

from extranet_agent.fetching.errors import Hindered, Stopped
from extranet_agent.pages.processes import Child, Overrun
from shared.messages import Message


def hinder():
    raise Hindered(Message("Not now.", "现在不行。"))


@pytest.mark.parametrize(("seconds", "function", "argument"), [(0.1, time.sleep, 600), (120, os._exit, 1)])
def test_work_that_hangs_or_dies_is_an_overrun_and_the_next_is_done(seconds, function, argument):
    with closing(Child(threading.Event())) as child:
        with pytest.raises(Overrun):
            child.call(seconds, function, argument)
        assert child.call(120, os.getpid) != os.getpid()


def test_an_error_comes_back_as_itself_and_a_stop_ends_the_wait():
    stop = threading.Event()
    with closing(Child(stop)) as child:
        with pytest.raises(Hindered) as raised:
            child.call(120, hinder)
        assert raised.value.message.zh == "现在不行。"
        stop.set()
        with pytest.raises(Stopped):
            child.call(600, time.sleep, 600)
