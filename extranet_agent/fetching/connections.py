"""One exchange with one server: pooled connections, each with its TLS trust."""

import ssl
import threading
import time
from collections import Counter, OrderedDict
from collections.abc import Iterator
from contextlib import contextmanager

import httpx

from extranet_agent.fetching import network
from extranet_agent.fetching.errors import Unreachable
from extranet_agent.fetching.explaining import explain
from extranet_agent.fetching.policy import Target, names_any
from extranet_agent.fetching.tls import peeking_context, web_context
from extranet_agent.settings.fetching import Fetching
from shared.messages import Message

_KEPT_POOLS = 128
_KEPT_CHAINS = 128


class Connections:
    """A pool for each origin, because httpcore scans a whole pool at every request."""

    def __init__(self, settings: Fetching, stop: threading.Event) -> None:
        self._settings = settings
        self._stop = stop
        self._lock = threading.Lock()
        self._contexts: dict[bool, ssl.SSLContext] = {}
        self._pools: OrderedDict[tuple[str, str, bytes], network.GuardedTransport] = OrderedDict()
        self._intermediates: dict[str, bytes] = {}
        self._users: Counter[tuple[str, str, bytes]] = Counter()
        if settings.ca_files:
            self._contexts[False] = web_context(settings.ca_files)

    @contextmanager
    def exchange(self, request: httpx.Request, target: Target, proxy: str, seconds: float) -> Iterator[httpx.Response]:
        """The reply, its body unread. Raises AddressRefused or Unreachable, also while the body is read."""
        network.deadline.set(time.monotonic() + seconds)
        if proxy:
            network.check_before_proxy(target.host, target.port, self._settings.allow_hosts, min(seconds / 2, 5))
        try:
            with self._transport(target, proxy) as transport:
                reply = transport.handle_request(request)
                reply.request = request
                try:
                    yield reply
                finally:
                    reply.close()
        except httpx.TransportError as error:
            raise explain(target.host, error, proxied=bool(proxy)) from error

    def certificate(self, target: Target, proxy: str, seconds: float) -> bytes:
        """The server's own certificate, unverified. Empty when it cannot be had."""
        network.deadline.set(time.monotonic() + seconds)
        with network.GuardedTransport(peeking_context(), self._settings.allow_hosts, proxy, self._stop) as transport:
            return network.peer_certificate(transport, target.origin)

    def supply(self, target: Target, intermediates: bytes) -> None:
        """Certificates that this server should have sent. They serve for its origin alone."""
        with self._lock:
            self._intermediates[target.origin] = intermediates
            if len(self._intermediates) > _KEPT_CHAINS:
                del self._intermediates[next(iter(self._intermediates))]

    @contextmanager
    def _transport(self, target: Target, proxy: str) -> Iterator[network.GuardedTransport]:
        with self._lock:
            key = (target.origin, proxy, self._intermediates.get(target.origin, b""))
            if key not in self._pools:
                self._pools[key] = self._open(target, proxy)
            self._pools.move_to_end(key)
            self._users[key] += 1
            transport = self._pools[key]
            if len(self._pools) > _KEPT_POOLS and (idle := next((k for k in self._pools if not self._users[k]), None)):
                self._pools.pop(idle).close()
                del self._users[idle]
        try:
            yield transport
        finally:
            with self._lock:
                self._users[key] -= 1

    def _open(self, target: Target, proxy: str) -> network.GuardedTransport:
        context = None
        if target.scheme == "https" or proxy.startswith("https:"):
            legacy = names_any(self._settings.legacy_tls_hosts, target.host)
            if legacy not in self._contexts:
                self._contexts[legacy] = web_context(self._settings.ca_files, legacy=legacy)
            context = self._contexts[legacy]
            if intermediates := self._intermediates.get(target.origin):
                context = web_context(self._settings.ca_files, legacy=legacy, intermediates=intermediates)
        try:
            if proxy and not proxy.startswith(("http://", "https://")):
                raise ValueError("not an HTTP proxy")
            return network.GuardedTransport(context, self._settings.allow_hosts, proxy, self._stop)
        except (ValueError, httpx.InvalidURL) as error:
            raise Unreachable(
                Message("The proxy must be written as http://host:port.", "代理必须写作 http://主机:端口。")
            ) from error

    def close(self) -> None:
        with self._lock:
            while self._pools:
                self._pools.popitem()[1].close()
