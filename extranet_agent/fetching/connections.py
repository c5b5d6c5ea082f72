"""One exchange with one server: pooled connections, TLS trust, and library errors put into words."""

import socket
import ssl
import threading
import time
from collections import Counter, OrderedDict
from collections.abc import Iterator
from contextlib import contextmanager

import certifi
import httpx

from extranet_agent.fetching import network
from extranet_agent.fetching.errors import TimedOut, Unreachable
from extranet_agent.fetching.policy import Target, names_any
from extranet_agent.settings.fetching import Fetching
from shared.errors import SettingsError
from shared.messages import Message

_LEGACY_SERVER_CONNECT = 0x4  # Python names this option only from 3.12.
_KEPT_POOLS = 128


def tls_context(ca_files: tuple[str, ...], *, legacy: bool = False) -> ssl.SSLContext:
    """Trusts the system's authorities, certifi's and `ca_files`. Verification is never off."""
    context = ssl.create_default_context()
    context.load_verify_locations(certifi.where())
    for file in ca_files:
        try:
            context.load_verify_locations(file)
        except OSError as error:
            raise SettingsError(
                Message(
                    f"{file} is not a readable PEM certificate file. Correct ca_files under [fetching].",
                    f"{file} 不是可读取的 PEM 证书文件。请修改 [fetching] 的 ca_files。",
                )
            ) from error
    if legacy:
        context.options |= _LEGACY_SERVER_CONNECT
    return context


def explain(host: str, error: Exception, *, proxied: bool) -> Unreachable:
    causes: list[BaseException] = [error]
    while (cause := causes[-1].__cause__ or causes[-1].__context__) and len(causes) < 8:
        causes.append(cause)
    if isinstance(error, httpx.TimeoutException):
        return TimedOut(
            Message(
                f"{host} did not answer in time. If it is always slow, raise timeout_seconds under [fetching].",
                f"{host} 未在时限内响应。如果它一向很慢，请调大 [fetching] 的 timeout_seconds。",
            )
        )
    if "UNSAFE_LEGACY_RENEGOTIATION" in str(error):
        message = Message(
            f"{host} uses an outdated form of TLS. To accept it, add the host to legacy_tls_hosts under [fetching].",
            f"{host} 使用过时的 TLS。如要接受，请将该主机加入 [fetching] 的 legacy_tls_hosts。",
        )
    elif "CERTIFICATE_VERIFY_FAILED" in str(error):
        message = Message(
            f"The certificate of {host} could not be verified. Check this machine's clock. If the site omits an "
            "intermediate certificate or has its own authority, add that file to ca_files under [fetching].",
            f"无法验证 {host} 的证书。请检查本机时钟。若网站缺少中间证书或使用自己的颁发机构，"
            "请将证书文件加入 [fetching] 的 ca_files。",
        )
    elif proxied and isinstance(error, httpx.ProxyError | httpx.ConnectError):
        message = Message(
            f"{host} could not be reached through the proxy. Check the proxy's address and password.",
            f"无法通过代理访问 {host}。请检查代理的地址和密码。",
        )
    elif any(isinstance(cause, socket.gaierror) for cause in causes):
        message = Message(
            f"The name {host} could not be found. Check the address and the network.",
            f"无法解析域名 {host}。请检查地址和网络。",
        )
    elif isinstance(error, httpx.ConnectError):
        message = Message(
            f"Could not connect to {host}. Check the address and the network.", f"无法连接 {host}。请检查地址和网络。"
        )
    else:
        message = Message(
            f"The reply from {host} was broken or cut short. Try later.", f"{host} 的响应有误或不完整。请稍后再试。"
        )
    return Unreachable(message)


class Connections:
    """A pool for each origin, because httpcore scans a whole pool at every request."""

    def __init__(self, settings: Fetching, stop: threading.Event) -> None:
        self._settings = settings
        self._stop = stop
        self._lock = threading.Lock()
        self._contexts: dict[bool, ssl.SSLContext] = {}
        self._pools: OrderedDict[tuple[str, str], network.GuardedTransport] = OrderedDict()
        self._users: Counter[tuple[str, str]] = Counter()
        if settings.ca_files:
            self._contexts[False] = tls_context(settings.ca_files)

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

    @contextmanager
    def _transport(self, target: Target, proxy: str) -> Iterator[network.GuardedTransport]:
        key = (target.origin, proxy)
        with self._lock:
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
                self._contexts[legacy] = tls_context(self._settings.ca_files, legacy=legacy)
            context = self._contexts[legacy]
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
