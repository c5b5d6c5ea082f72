"""Opening a server's port."""

import ipaddress
import socket

from shared.errors import InputError
from shared.messages import Message


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def listen(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, TypeError) as error:
        raise InputError(
            Message(
                f"Cannot listen on {host} port {port}: {error}. "
                "It may be running already; otherwise choose another --port or --host.",
                f"无法监听 {host} 的 {port} 端口：{error}。它可能已在运行；否则请用 --port 或 --host 另选一个。",
            )
        ) from error


def address_of(host: str, listener: socket.socket) -> str:
    port = listener.getsockname()[1]
    if host in ("0.0.0.0", "::"):
        host = socket.gethostname()
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
