"""Which addresses may be reached. Mail and pages choose our URLs, and must not steer us into the office's network."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from urllib.parse import unquote

import ada_url

from extranet_agent.fetching.errors import AddressRefused
from shared.messages import Message

MAX_URL_LENGTH = 16_384

# The last 32 bits of these are an IPv4 address: compatible, mapped, translated and NAT64.
_IPV4_CARRIERS = tuple(map(ip_network, ("::/96", "::ffff:0:0/96", "::ffff:0:0:0/96", "64:ff9b::/96")))
# Not public, though some releases of Python say that they are. The last is a cloud's service address.
_ALSO_PRIVATE = tuple(map(ip_network, ("192.0.0.0/24", "64:ff9b:1::/48", "fec0::/10", "168.63.129.16/32")))

Vet = Callable[[str], str]
"""Sees each address that a redirect names. Gives the one to ask for, or raises AddressRefused."""


@dataclass(frozen=True)
class Target:
    """A web address as a browser reads it, so that 0x7f.1 and its like are seen for what they are."""

    url: str
    """Without user name, password or fragment."""
    scheme: str
    host: str
    port: int
    credentials: tuple[str, str] | None = None

    @property
    def origin(self) -> str:
        host = f"[{self.host}]" if ":" in self.host else self.host
        return f"{self.scheme}://{host}:{self.port}"


def parse_target(url: str, base: str | None = None) -> Target:
    """Raises AddressRefused unless `url` is an HTTP or HTTPS address."""
    try:
        parsed = ada_url.URL(url, base) if len(url) <= MAX_URL_LENGTH else None
    except ValueError:
        parsed = None
    if parsed is None or parsed.protocol not in ("http:", "https:"):
        raise AddressRefused(
            Message(
                "This is not a valid http:// or https:// address, and nothing else is fetched.",
                "这不是有效的 http:// 或 https:// 地址，其他地址一律不抓取。",
            )
        )
    scheme = parsed.protocol[:-1]
    credentials = (unquote(parsed.username), unquote(parsed.password)) if parsed.username else None
    return Target(
        url=parsed.origin + parsed.pathname + parsed.search,
        scheme=scheme,
        host=parsed.hostname.strip("[]").rstrip("."),
        port=int(parsed.port or (443 if scheme == "https" else 80)),
        credentials=credentials,
    )


def is_public(address: IPv4Address | IPv6Address) -> bool:
    if isinstance(address, IPv6Address):
        if any(address in network for network in _IPV4_CARRIERS):
            return is_public(IPv4Address(int(address) & 0xFFFFFFFF))
        if address.sixtofour:
            return is_public(address.sixtofour)
    return address.is_global and not address.is_multicast and not any(address in net for net in _ALSO_PRIVATE)


def _names(entry: str, host: str) -> bool:
    """Whether a setting's entry, a name or `*.domain`, stands for `host`."""
    entry = entry.strip().lower().rstrip(".")
    if not entry.isascii():
        entry = ada_url.idna.encode(entry).decode()
    return host.endswith(entry[1:]) if entry.startswith("*.") else host == entry


def names_any(entries: Iterable[str], host: str) -> bool:
    return any(_names(entry, host) for entry in entries)


def _allows(entry: str, host: str, port: int, address: IPv4Address | IPv6Address) -> bool:
    name, colon, wanted_port = entry.strip().rpartition(":")
    if colon and wanted_port.isdecimal() and (":" not in name or name.endswith("]")):
        if int(wanted_port) != port:
            return False
        entry = name
    try:
        return address in ip_network(entry.strip("[] "), strict=False)
    except ValueError:
        return _names(entry, host)


def is_permitted(host: str, port: int, address: str, allow_hosts: Iterable[str]) -> bool:
    """Whether we may connect to `address`, which is what `host` resolved to."""
    parsed = ip_address(address)
    return is_public(parsed) or any(_allows(entry, host, port, parsed) for entry in allow_hosts)


def private_address_refusal(host: str) -> AddressRefused:
    return AddressRefused(
        Message(
            f"{host} has a private or local address, so it is not fetched. "
            "If you mean to gather from it, add it to allow_hosts under [fetching] in settings.toml.",
            f"{host} 是内网或本机地址，因此不予抓取。"
            "如确需采集，请将其加入 settings.toml 中 [fetching] 的 allow_hosts。",
        )
    )
