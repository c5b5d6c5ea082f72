"""Twenty slow news sites on loopback, which share out a folder of real pages. Started by bench.gathering."""

import asyncio
import contextlib
import gzip
import re
import sys
import zlib
from pathlib import Path

HOSTS = [f"127.0.0.{number}" for number in range(1, 21)]
BAD_HOST = "127.0.0.21"
BAD_PATHS = ("hang", "huge", "bomb")
LATENCY_SECONDS = 0.05

# The pages name real hosts. Every such address becomes a path on the site that serves the page.
_OTHER_HOST = re.compile(rb"(?:https?:)?\\?/\\?/(?=[\w-]+\.\w)", re.IGNORECASE)


class Site:
    def __init__(self, data: Path) -> None:
        files = sorted(data.rglob("*.html.gz"))
        self._pages = [_OTHER_HOST.sub(b"/", gzip.decompress(file.read_bytes())) for file in files]
        packer = zlib.compressobj(1, wbits=31)
        self._bomb = b"".join(packer.compress(bytes(1 << 20)) for _ in range(1024)) + packer.flush()

    def _body(self, origin: str, path: str) -> tuple[str, bytes] | None:
        if feed := re.fullmatch(r"/feed/(\d+)-(\d+)", path):
            names = [f"{number}.html" for number in range(int(feed[1]), int(feed[2]), len(HOSTS))]
        elif path == "/feed/bad":
            names = list(BAD_PATHS)
        elif page := re.fullmatch(r"/(\d+)\.html", path):
            # The number makes each copy of a page a text of its own, so that none is stored for free.
            html = self._pages[int(page[1]) % len(self._pages)].replace(b"</p>", f" {page[1]}</p>".encode())
            return "text/html; charset=utf-8", html
        else:
            return None
        items = "".join(f"<item><title>{name}</title><link>{origin}/{name}</link></item>" for name in names)
        return "application/rss+xml", f'<rss version="2.0"><channel><title>News</title>{items}</channel></rss>'.encode()

    async def answer(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        origin = "http://{}:{}".format(*writer.get_extra_info("sockname"))
        with contextlib.closing(writer), contextlib.suppress(ConnectionError, asyncio.IncompleteReadError):
            while True:
                path = (await reader.readuntil(b"\r\n\r\n")).split()[1].decode()
                await asyncio.sleep(LATENCY_SECONDS)
                if path[1:] in BAD_PATHS:
                    await self._misbehave(path[1:], reader, writer)
                    return
                found = self._body(origin, path)
                status, (kind, body) = ("200 OK", found) if found else ("404 Not Found", ("text/plain", b""))
                head = f"HTTP/1.1 {status}\r\nContent-Type: {kind}\r\nContent-Length: {len(body)}\r\n\r\n"
                writer.write(head.encode() + body)
                await writer.drain()

    async def _misbehave(self, how: str, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        head = b"HTTP/1.0 200 OK\r\nContent-Type: text/html\r\n"
        if how == "hang":
            await reader.read()
        elif how == "bomb":
            writer.write(head + b"Content-Encoding: gzip\r\n\r\n" + self._bomb)
        else:
            writer.write(head + b"\r\n")
            for _ in range(5000):
                writer.write(bytes(1_000_000))
                await writer.drain()


async def serve(data: Path) -> None:
    """Prints each site's origin on one line, the bad one last."""
    site = Site(data)
    servers = [await asyncio.start_server(site.answer, host, 0) for host in (*HOSTS, BAD_HOST)]
    print(*("http://{}:{}".format(*server.sockets[0].getsockname()) for server in servers), flush=True)
    await asyncio.Event().wait()


if __name__ == "__main__":
    asyncio.run(serve(Path(sys.argv[1])))
