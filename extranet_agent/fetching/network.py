"""Connections that obey the address policy and one deadline, beneath httpx."""

import contextlib
import socket
import ssl
import threading
import time
from collections.abc import Iterable, Sequence
from concurrent.futures import Future
from contextvars import ContextVar
from ipaddress import ip_address
from typing import Any

import httpcore
import httpx

from extranet_agent.fetching.errors import Stopped
from extranet_agent.fetching.heads import TidyingStream
from extranet_agent.fetching.policy import is_permitted, private_address_refusal

deadline: ContextVar[float] = ContextVar("deadline")
"""When this thread's request must be over, by `time.monotonic`. httpx alone times each read, so a drip never ends."""

CONNECT_SECONDS = 15.0
# How often a waiting read looks whether the agent is stopping.
_GLANCE_SECONDS = 0.5


def resolve(host: str, seconds: float) -> list[str]:
    """The host's addresses. Raises OSError, which includes TimeoutError."""
    try:
        return [str(ip_address(host))]
    except ValueError:
        found: Future[list[str]] = Future()

    def look_up() -> None:
        try:
            rows = socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)
            found.set_result(list(dict.fromkeys(str(row[4][0]) for row in rows)))
        except (OSError, UnicodeError) as error:
            found.set_exception(socket.gaierror(str(error)))

    # The system's resolver takes no time limit.
    threading.Thread(target=look_up, daemon=True).start()
    return found.result(seconds)


def permitted_addresses(host: str, port: int, allow_hosts: Sequence[str], seconds: float) -> list[str]:
    """Connect to these very addresses: a second look-up could answer differently. Raises AddressRefused, OSError."""
    addresses = [address for address in resolve(host, seconds) if is_permitted(host, port, address, allow_hosts)]
    if not addresses:
        raise private_address_refusal(host)
    return addresses


def check_before_proxy(host: str, port: int, allow_hosts: Sequence[str], seconds: float) -> None:
    """A proxy makes the connection, so every address must be permitted. A name only it can resolve is left to it."""
    try:
        addresses = resolve(host, seconds)
    except OSError:
        # A name without a dot, or under a local suffix, means something only inside the proxy's own network.
        is_local = "." not in host or host.endswith((".localhost", ".local", ".internal", ".lan", ".home.arpa"))
        addresses = ["0.0.0.0"] if is_local else []
    if not all(is_permitted(host, port, address, allow_hosts) for address in addresses):
        raise private_address_refusal(host)


def _seconds_left() -> float:
    left = deadline.get() - time.monotonic()
    if left <= 0:
        raise httpcore.ReadTimeout("deadline passed")
    return left


class _TimedStream(httpcore.NetworkStream):
    def __init__(self, stream: httpcore.NetworkStream, stop: threading.Event) -> None:
        self._stream = stream
        self._stop = stop

    def read(self, max_bytes: int, timeout: float | None = None) -> bytes:
        while not self._stop.is_set():
            seconds = min(_seconds_left(), _GLANCE_SECONDS)
            with contextlib.suppress(httpcore.ReadTimeout):
                return self._stream.read(max_bytes, seconds)
        raise Stopped

    def write(self, buffer: bytes, timeout: float | None = None) -> None:
        self._stream.write(buffer, _seconds_left())

    def close(self) -> None:
        self._stream.close()

    def start_tls(
        self, ssl_context: ssl.SSLContext, server_hostname: str | None = None, timeout: float | None = None
    ) -> httpcore.NetworkStream:
        seconds = min(max(deadline.get() - time.monotonic(), 0.001), 2 * CONNECT_SECONDS)
        return _TimedStream(self._stream.start_tls(ssl_context, server_hostname, seconds), self._stop)

    def get_extra_info(self, info: str) -> Any:
        return self._stream.get_extra_info(info)


class _Backend(httpcore.SyncBackend):
    def __init__(self, allow_hosts: Sequence[str] | None, stop: threading.Event) -> None:
        self._stop = stop
        self._allow_hosts = allow_hosts

    def connect_tcp(
        self,
        host: str,
        port: int,
        timeout: float | None = None,
        local_address: str | None = None,
        socket_options: Iterable[Any] | None = None,
    ) -> httpcore.NetworkStream:
        try:
            if self._allow_hosts is None:
                addresses = resolve(host, _seconds_left())
            else:
                addresses = permitted_addresses(host.rstrip("."), port, self._allow_hosts, _seconds_left())
        except OSError as error:
            raise httpcore.ConnectError(error) from error
        for address in addresses[:-1]:
            try:
                return self._connect(address, port, CONNECT_SECONDS / 3)
            except (httpcore.ConnectError, httpcore.ConnectTimeout):
                continue
        return self._connect(addresses[-1], port, CONNECT_SECONDS)

    def _connect(self, address: str, port: int, seconds: float) -> httpcore.NetworkStream:
        stream = super().connect_tcp(address, port, min(_seconds_left(), seconds))
        return TidyingStream(_TimedStream(stream, self._stop))


class GuardedTransport(httpx.HTTPTransport):
    """httpx has no option for the network backend, so its pool is built here."""

    def __init__(
        self, context: ssl.SSLContext | None, allow_hosts: Sequence[str], proxy: str, stop: threading.Event
    ) -> None:
        route, self.is_proxied = None, bool(proxy)
        if proxy:
            parsed = httpx.Proxy(proxy)
            secure = parsed.url.scheme == "https"
            route = httpcore.Proxy(str(parsed.url), auth=parsed.raw_auth, ssl_context=context if secure else None)
        self._pool = httpcore.ConnectionPool(
            ssl_context=context,
            proxy=route,
            max_connections=None,
            keepalive_expiry=4.0,
            # The operator chose the proxy, and it usually has a private address.
            network_backend=_Backend(None if proxy else allow_hosts, stop),
        )


class _Seen(Exception):
    """Ends a connection straight after its handshake."""


def peer_certificate(transport: GuardedTransport, origin: str) -> bytes:
    """Shakes hands, and sends no request."""

    def trace(event: str, details: dict[str, Any]) -> None:
        if event.endswith(".start_tls.complete"):
            stream = details["return_value"]
            session = stream.get_extra_info("ssl_object")
            # An https proxy's own handshake comes first.
            if event.startswith("proxy.") or not transport.is_proxied:
                certificate = session.getpeercert(True)
                stream.close()
                raise _Seen(certificate or b"")

    try:
        transport.handle_request(httpx.Request("HEAD", origin, extensions={"trace": trace})).close()
    except _Seen as seen:
        return bytes(seen.args[0])
    except httpx.TransportError:
        pass
    return b""
