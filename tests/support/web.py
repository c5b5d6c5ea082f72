"""A web site on loopback, and patience for servers that a test starts."""

import contextlib
import socket
import threading
import time
from collections import Counter
from dataclasses import dataclass
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Request:
    method: str
    path: str
    headers: Message
    body: bytes


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        site = self.server.site
        self.body = self.rfile.read(int(self.headers.get("Content-Length") or 0))
        bare = self.path.split("?")[0]
        site.requests.append(Request(self.command, self.path, self.headers, self.body))
        site.hits[bare] += 1
        route = site.routes.get(self.path) or site.routes.get(bare)
        with contextlib.suppress(ConnectionError):
            if route:
                route(self)
            else:
                self.reply("not found", "text/plain", status=404)

    do_POST = do_PUT = do_HEAD = do_GET

    def reply(self, body=b"", content_type="text/html; charset=utf-8", *, status=200, headers=None):
        data = body.encode() if isinstance(body, str) else body
        self.send_response(status)
        for name, value in {"Content-Type": content_type, "Content-Length": len(data), **(headers or {})}.items():
            if value is not None:
                self.send_header(name, str(value))
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(data)

    def log_message(self, *args):
        pass


class _Server(ThreadingHTTPServer):
    request_queue_size = 128


class Web:
    """Serves what it is given. `hits` counts requests by path, and `requests` keeps them."""

    def __init__(self, host="127.0.0.1", tls=None):
        self.routes = {}
        self.hits = Counter()
        self.requests = []
        self._server = _Server((host, 0), _Handler)
        self._server.site = self
        if tls:
            self._server.socket = tls.wrap_socket(self._server.socket, server_side=True)
        self.port = self._server.server_port
        self.origin = f"{'https' if tls else 'http'}://{host}:{self.port}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *error):
        self._server.shutdown()
        self._server.server_close()

    def url(self, path):
        return self.origin + path

    def put(self, path, body=b"", content_type="text/html; charset=utf-8", *, status=200, headers=None):
        """Serve a fixed reply, and return its URL."""
        return self.route(path, lambda request: request.reply(body, content_type, status=status, headers=headers))

    def route(self, path, answer):
        """Serve by `answer(request)`, where the request is a handler with `.body` and `.reply()`."""
        self.routes[path] = answer
        return self.url(path)


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def wait_until(condition, what, seconds=120):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, f"timed out waiting for {what}"
        time.sleep(0.05)
    return result


def listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
