"""Serves the demo's news site on loopback."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from gapferry.demo.newsroom import Newsroom


@contextmanager
def news_site() -> Iterator[Newsroom]:
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            found = newsroom.files.get(self.path.partition("?")[0])
            content_type, body = found or ("text/plain", b"not found")
            self.send_response(200 if found else 404)
            self.send_header("Content-Type", content_type)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, format: str, *args: object) -> None:
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        newsroom = Newsroom(f"http://127.0.0.1:{server.server_port}")
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield newsroom
        finally:
            server.shutdown()
