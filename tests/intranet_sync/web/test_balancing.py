"""A real server, whose loop the test turns by hand."""

import socket
import threading
from contextlib import ExitStack, closing
from http.client import HTTPConnection
from select import select

from waitress.server import create_server

from intranet_sync.web.balancing import balance


def test_a_busy_process_lets_its_connections_go_and_a_full_one_takes_no_more():
    entered, go_on = threading.Semaphore(0), threading.Event()

    def application(environ, start):
        if environ["PATH_INFO"] == "/slow":
            entered.release()
            go_on.wait()
        start("200 OK", [("Content-Length", "2")])
        return [b"ok"]

    def ask(path):
        connection = stack.enter_context(closing(HTTPConnection(*listener.getsockname(), timeout=60)))
        connection.request("GET", path)
        return connection

    def step_until(condition):
        while not condition():
            server.asyncore.loop(timeout=0.01, map=channels, count=1)

    def keeps(connection):
        step_until(lambda: select([connection.sock], [], [], 0)[0])
        with connection.getresponse() as reply:
            return not reply.will_close

    with ExitStack() as stack:
        listener, channels = stack.enter_context(socket.create_server(("127.0.0.1", 0))), {}
        balance(server := create_server(application, channels, sockets=[listener], threads=3))
        stack.callback(server.asyncore.close_all, channels)
        stack.callback(server.task_dispatcher.shutdown)
        stack.callback(go_on.set)
        step_until(lambda: not server.task_dispatcher.active_count)
        assert keeps(ask("/"))
        for _ in range(2):
            ask("/slow")
            step_until(lambda: entered.acquire(blocking=False))
        assert not keeps(ask("/"))
        assert server.readable()
        ask("/slow")
        step_until(lambda: entered.acquire(blocking=False))
        ask("/")
        step_until(lambda: server.task_dispatcher.queue)
        assert not server.readable()
