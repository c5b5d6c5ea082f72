"""ClamAV's daemon, through its INSTREAM command."""

import re
import socket
import struct

from shared.errors import GapferryError
from shared.messages import Message

_CHUNK_BYTES = 1 << 16
_MAX_REPLY_BYTES = 1024
_ZIP_ENTRY = re.compile(rb"PK\x01\x02.{3}\0.{16}(.{4})", re.DOTALL)
# As clamd is shipped, MaxScanSize is this many times MaxFileSize.
_SCAN_SIZES = 4


class ScannerUnreachable(GapferryError):
    """Nothing may be admitted until it is back."""


def scan(address: str, data: bytes, timeout_seconds: float, max_megabytes: int = 25) -> Message | None:
    """Why `data` must be withheld, or None if it is clean. Raises ScannerUnreachable."""
    try:
        reply = _ask(address, data, timeout_seconds)
    except OSError as error:
        reply = str(error)
    if reply == "stream: OK":
        return _skipped(max_megabytes) if _may_be_skipped(data, max_megabytes << 20) else None
    if reply.endswith(" FOUND"):
        name = reply.removeprefix("stream: ").removesuffix(" FOUND")
        return Message(f"The virus scanner found {name}.", f"病毒扫描发现 {name}。")
    if "size limit exceeded" in reply:
        return Message("It is too big for the virus scanner.", "文件过大，病毒扫描程序无法扫描。")
    raise ScannerUnreachable(
        Message(
            f"The virus scanner at {address} does not answer ({reply}), so nothing unscanned was admitted. "
            "Start clamd and try again.",
            f"病毒扫描程序 {address} 没有应答（{reply}），未经扫描的内容均未接收。请启动 clamd 后重试。",
        )
    )


def _may_be_skipped(data: bytes, most_bytes: int) -> bool:
    """The daemon passes over a file, or a part of one, beyond MaxFileSize, and all that unpacks beyond MaxScanSize."""
    if len(data) > most_bytes or not data.startswith(b"PK"):
        return len(data) > most_bytes
    # The sizes in a zip's directory, read without a parser, since this process is not confined.
    sizes = [int.from_bytes(entry[1], "little") for entry in _ZIP_ENTRY.finditer(data)]
    return max(sizes, default=0) > most_bytes or len(data) + sum(sizes) > _SCAN_SIZES * most_bytes


def _skipped(megabytes: int) -> Message:
    return Message(
        f"It is, or unpacks to, more than the virus scanner reads ({megabytes} MB), so it may not have been scanned. "
        "Raise MaxFileSize and MaxScanSize in clamd.conf, then [disarming] clamd_max_megabytes.",
        f"文件本身或解压后超过病毒扫描程序的上限（{megabytes} MB），可能未经扫描。"
        "请调高 clamd.conf 中的 MaxFileSize 和 MaxScanSize，再调高 [disarming] clamd_max_megabytes。",
    )


def _connect(address: str, timeout_seconds: float) -> socket.socket:
    host, _, port = address.rpartition(":")
    if host and port.isdecimal():
        return socket.create_connection((host.strip("[]"), int(port)), timeout_seconds)
    if not hasattr(socket, "AF_UNIX"):
        raise OSError("this system needs HOST:PORT")
    connection = socket.socket(socket.AF_UNIX)
    try:
        connection.settimeout(timeout_seconds)
        connection.connect(address)
    except OSError:
        connection.close()
        raise
    return connection


def _ask(address: str, data: bytes, timeout_seconds: float) -> str:
    with _connect(address, timeout_seconds) as connection:
        try:
            connection.sendall(b"zINSTREAM\0")
            for start in range(0, len(data), _CHUNK_BYTES):
                chunk = data[start : start + _CHUNK_BYTES]
                connection.sendall(struct.pack(">I", len(chunk)) + chunk)
            connection.sendall(b"\0\0\0\0")
        except ConnectionError:
            # At its size limit, clamd answers and hangs up.
            pass
        reply = b""
        while b"\0" not in reply and len(reply) < _MAX_REPLY_BYTES and (part := connection.recv(_MAX_REPLY_BYTES)):
            reply += part
    return reply.rstrip(b"\0").decode("utf-8", "replace")
