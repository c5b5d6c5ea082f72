"""Reads a reply's header lines as leniently as a browser. h11 would refuse the whole reply for one bad line."""

import re
import ssl
from typing import Any

import httpcore

# h11's own limit, beyond which it refuses the reply whatever it holds.
_MOST_BYTES = 100 * 1024
_END = re.compile(rb"\r?\n\r?\n")
_FIELD = re.compile(rb"([-!#$%&'*+.^_`|~0-9A-Za-z]+)[ \t]*:(.*)", re.DOTALL)
_FOLD = re.compile(rb"\r?\n[ \t]+")
_CONTROLS = re.compile(rb"[\x00-\x08\x0a-\x1f]")
_INTERIM = re.compile(rb"HTTP/\d\.\d 1")


def tidy(head: bytes) -> bytes:
    """The status line, and each line that can be read as a field."""
    status, *lines = _FOLD.sub(b" ", head).split(b"\n")
    kept = [b" ".join(status.split()).upper()]
    for found in filter(None, map(_FIELD.fullmatch, lines)):
        name, value = found[1], _CONTROLS.sub(b" ", found[2]).strip()
        if name.lower() != b"transfer-encoding":
            kept.append(name + b": " + value)
        elif b"chunked" in value.lower() and b"Transfer-Encoding: chunked" not in kept:
            kept.append(b"Transfer-Encoding: chunked")
    return b"\r\n".join([*kept, b"", b""])


class TidyingStream(httpcore.NetworkStream):
    """What comes first after a request is a head. All else passes untouched."""

    def __init__(self, stream: httpcore.NetworkStream) -> None:
        self._stream = stream
        self._head_is_due = False
        self._unread = b""

    def read(self, max_bytes: int, timeout: float | None = None) -> bytes:
        data, self._unread = self._unread or self._stream.read(max_bytes, timeout), b""
        if not self._head_is_due:
            return data
        while data and len(data) < _MOST_BYTES:
            if end := _END.search(start := data.lstrip()):
                head, self._unread = tidy(start[: end.start()]), start[end.end() :]
                self._head_is_due = bool(_INTERIM.match(head))
                return head
            if not (more := self._stream.read(max_bytes, timeout)):
                break
            data += more
        self._head_is_due = False
        return data

    def write(self, buffer: bytes, timeout: float | None = None) -> None:
        self._head_is_due, self._unread = True, b""
        self._stream.write(buffer, timeout)

    def close(self) -> None:
        self._stream.close()

    def start_tls(
        self, ssl_context: ssl.SSLContext, server_hostname: str | None = None, timeout: float | None = None
    ) -> httpcore.NetworkStream:
        return TidyingStream(self._stream.start_tls(ssl_context, server_hostname, timeout))

    def get_extra_info(self, info: str) -> Any:
        return self._stream.get_extra_info(info)
