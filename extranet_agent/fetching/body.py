"""Reading a reply under a cap. httpx would inflate a compressed chunk whole, however large it grows."""

import zlib
from collections.abc import Iterable, Iterator

import httpx

from extranet_agent.fetching.errors import TooLarge, Unreachable
from shared.messages import Message

_STEP_BYTES = 1 << 18


def read_body(reply: httpx.Response, host: str, limit_bytes: int) -> bytes:
    """The decompressed body. Raises TooLarge, or Unreachable when its compression is broken."""
    declared = reply.headers.get("content-length", "")
    if declared.isdecimal() and int(declared) > limit_bytes:
        raise _too_large(host, limit_bytes)
    chunks = _capped(reply.iter_raw(), host, limit_bytes)
    # Some servers put a charset in this header, which is ignored as browsers ignore it.
    encodings = [name.lower() for name in reply.headers.get_list("content-encoding", split_commas=True)]
    try:
        if len(encodings) > 3 or {"br", "zstd"} & set(encodings):
            raise zlib.error("an encoding that was not asked for")
        for name in encodings:
            if name in ("gzip", "x-gzip", "deflate"):
                chunks = _capped(_inflated(chunks), host, limit_bytes)
        return b"".join(chunks)
    except zlib.error as error:
        raise Unreachable(
            Message(
                f"The reply from {host} could not be decompressed. Try later.", f"无法解压 {host} 的响应。请稍后再试。"
            )
        ) from error


def _capped(chunks: Iterable[bytes], host: str, limit_bytes: int) -> Iterator[bytes]:
    size = 0
    for chunk in chunks:
        size += len(chunk)
        if size > limit_bytes:
            raise _too_large(host, limit_bytes)
        yield chunk


def _inflated(chunks: Iterable[bytes]) -> Iterator[bytes]:
    """gzip in one or more members, zlib, or the bare deflate that some servers send for it."""
    inflater, pending = None, b""
    for chunk in chunks:
        pending += chunk
        while pending:
            if inflater is None or inflater.eof:
                if len(pending) < 2:
                    break
                is_gzip = pending.startswith(b"\x1f\x8b")
                if inflater is not None and not is_gzip:
                    return
                is_zlib = pending[0] & 0x0F == 8 and int.from_bytes(pending[:2]) % 31 == 0
                inflater = zlib.decompressobj(31 if is_gzip else 15 if is_zlib else -15)
            yield inflater.decompress(pending, _STEP_BYTES)
            pending = inflater.unused_data if inflater.eof else inflater.unconsumed_tail
    if inflater is not None and not inflater.eof:
        yield inflater.flush()
        if not inflater.eof:
            raise zlib.error("cut short")


def _too_large(host: str, limit_bytes: int) -> TooLarge:
    return TooLarge(
        Message(
            f"The reply from {host} is larger than {limit_bytes:,} bytes. "
            "The limits are max_page_bytes and max_file_bytes under [fetching].",
            f"{host} 的响应超过 {limit_bytes:,} 字节。上限由 [fetching] 的 max_page_bytes 和 max_file_bytes 决定。",
        )
    )
