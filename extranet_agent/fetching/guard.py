"""A proxy on loopback that all of Chromium's traffic passes through.

Playwright's request routing never sees a redirect's target, a WebSocket or a second DNS answer. A proxy sees them all.
"""

import base64
import contextlib
import selectors
import socket
import socketserver
import threading
from collections import deque
from typing import Self

from extranet_agent.fetching.errors import AddressRefused
from extranet_agent.fetching.network import CONNECT_SECONDS, check_before_proxy, permitted_addresses
from extranet_agent.fetching.policy import Target, parse_target
from extranet_agent.fetching.tls import tls_context
from extranet_agent.settings.fetching import Fetching

REFUSAL_HEADER = "x-gapferry-refused"
"""On the 403 that stands in for a refused plain-HTTP request. A refused HTTPS one fails as a tunnel error."""

_HEAD_BYTES = 65_536
_HOP_HEADERS = (b"connection:", b"keep-alive:", b"proxy-connection:", b"proxy-authorization:")


class Guard:
    """`proxy` is a source's own, and comes before the one in the settings."""

    def __init__(self, settings: Fetching, proxy: str = "") -> None:
        self._settings = settings
        self._upstream = parse_target(proxy or settings.proxy) if proxy or settings.proxy else None
        self.refused: deque[str] = deque(maxlen=100)
        """The hosts most lately refused."""
        serve = self._serve

        class Handler(socketserver.BaseRequestHandler):
            def handle(self) -> None:
                with contextlib.suppress(OSError, ValueError):
                    serve(self.request)

        class Server(socketserver.ThreadingTCPServer):
            daemon_threads = True
            request_queue_size = 64

        self._server = Server(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self._server.server_address[1]}"

    def __enter__(self) -> Self:
        threading.Thread(target=self._server.serve_forever, args=(0.1,), daemon=True).start()
        return self

    def __exit__(self, *error: object) -> None:
        self._server.shutdown()
        self._server.server_close()

    def _serve(self, browser: socket.socket) -> None:
        browser.settimeout(self._settings.timeout_seconds)
        lines, rest = _read_head(browser)
        method, address, version = lines[0].decode("latin-1").split(" ")
        tunnel = method == "CONNECT"
        try:
            target = parse_target(f"https://{address}" if tunnel else address)
            site = self._connect(target)
        except AddressRefused:
            browser.sendall(f"HTTP/1.1 403 Forbidden\r\n{REFUSAL_HEADER}: 1\r\nConnection: close\r\n\r\n".encode())
            return
        with site:
            site.settimeout(self._settings.timeout_seconds)
            if tunnel and not self._upstream:
                browser.sendall(b"HTTP/1.1 200 OK\r\n\r\n")
            else:
                if not self._upstream:
                    lines[0] = f"{method} /{address.split('/', 3)[-1]} {version}".encode("latin-1")
                site.sendall(_head(lines, closing=not tunnel, extra=self._proxy_credentials()) + rest)
            self._relay(browser, site, close_after_reply=not tunnel)

    def _connect(self, target: Target) -> socket.socket:
        allow_hosts, upstream = self._settings.allow_hosts, self._upstream
        try:
            if upstream:
                check_before_proxy(target.host, target.port, allow_hosts, CONNECT_SECONDS)
            else:
                addresses = permitted_addresses(target.host, target.port, allow_hosts, CONNECT_SECONDS)
        except AddressRefused:
            self.refused.append(target.host)
            raise
        if upstream:
            link = socket.create_connection((upstream.host, upstream.port), CONNECT_SECONDS)
            if upstream.scheme == "https":
                return tls_context(self._settings.ca_files).wrap_socket(link, server_hostname=upstream.host)
            return link
        for address in addresses[:-1]:
            with contextlib.suppress(OSError):
                return socket.create_connection((address, target.port), CONNECT_SECONDS / 3)
        return socket.create_connection((addresses[-1], target.port), CONNECT_SECONDS)

    def _proxy_credentials(self) -> list[bytes]:
        if not self._upstream or not self._upstream.credentials:
            return []
        return [b"Proxy-Authorization: Basic " + base64.b64encode(":".join(self._upstream.credentials).encode())]

    def _relay(self, browser: socket.socket, site: socket.socket, *, close_after_reply: bool) -> None:
        bytes_left = self._settings.max_file_bytes
        with selectors.DefaultSelector() as selector:
            selector.register(browser, selectors.EVENT_READ)
            selector.register(site, selectors.EVENT_READ)
            while bytes_left > 0 and (ready := selector.select(self._settings.timeout_seconds)):
                sender, receiver = (site, browser) if ready[0][0].fileobj is site else (browser, site)
                if sender is site and close_after_reply:
                    # Kept alive, this connection would carry Chromium's next request, for any host, to this site.
                    lines, rest = _read_head(site)
                    data, close_after_reply = _head(lines, closing=True, extra=[]) + rest, False
                elif not (data := sender.recv(_HEAD_BYTES)):
                    return
                receiver.sendall(data)
                bytes_left -= len(data)


def _read_head(link: socket.socket) -> tuple[list[bytes], bytes]:
    """A message's first line and headers, and what arrived after them."""
    data = b""
    while b"\r\n\r\n" not in data:
        chunk = link.recv(_HEAD_BYTES)
        if not chunk or len(data) > _HEAD_BYTES:
            raise ConnectionError("no complete head")
        data += chunk
    head, _, rest = data.partition(b"\r\n\r\n")
    return head.split(b"\r\n"), rest


def _head(lines: list[bytes], *, closing: bool, extra: list[bytes]) -> bytes:
    kept = [line for line in lines if not line.lower().startswith(_HOP_HEADERS)]
    return b"\r\n".join([*kept, *extra, *([b"Connection: close"] if closing else []), b"", b""])
