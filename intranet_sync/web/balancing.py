"""Spreads readers over the web processes, which share one listening socket.

A browser keeps its connection, and so would stay with whichever process took it, however idle the others were.
"""

from typing import Any

from waitress.channel import HTTPChannel
from waitress.task import WSGITask

_BUSY_REQUESTS = 2


def balance(server: Any) -> None:
    """A busy process ends each connection with its reply, and a full one leaves new connections to the others."""
    is_readable = server.readable
    server.channel_class = _Channel
    server.readable = lambda: is_readable() and _in_hand(server) <= server.adj.threads


def _in_hand(server: Any) -> int:
    return int(server.task_dispatcher.active_count + len(server.task_dispatcher.queue))


class _Task(WSGITask):
    def build_response_header(self) -> bytes:
        if self.version == "1.1" and _in_hand(self.channel.server) > _BUSY_REQUESTS:
            self.set_close_on_finish()
        return super().build_response_header()


class _Channel(HTTPChannel):
    task_class = _Task
