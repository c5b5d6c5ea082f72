"""The editor's web server: on loopback only, and every path begins with a token."""

import json
import secrets
import threading
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from importlib.resources import files
from pathlib import Path
from typing import Any

from extranet_agent.console.editor.workbench import Workbench
from extranet_agent.fetching.fetcher import Fetcher
from extranet_agent.scripts.errors import ScriptError
from extranet_agent.scripts.language import MAX_SCRIPT_BYTES
from extranet_agent.scripts.running import open_browser
from extranet_agent.settings.fetching import Fetching
from shared.errors import GapferryError
from shared.home import Home
from shared.messages import Message

_OPERATIONS = ("start", "check", "view", "picture", "pick", "match", "draft", "run", "save")
_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".json": "application/json"}
_POLICY = "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; frame-src 'self'; img-src data:"
# The frame that holds a copy of the site's page runs nothing and loads nothing.
_COPY_POLICY = "sandbox allow-same-origin; default-src 'none'; style-src 'unsafe-inline'; img-src data:"
_OUT_OF_STEP = Message(
    "The editor could not use that. Check the last change, or undo it.",
    "编辑器无法处理该内容。请检查或撤销上一步修改。",
)


class Editor(ThreadingHTTPServer):
    def __init__(self, workbench: Workbench, port: int) -> None:
        super().__init__(("127.0.0.1", port), _Handler)
        self.workbench = workbench
        self.turn = threading.Lock()
        self.token = secrets.token_urlsafe(24)
        self.host = f"127.0.0.1:{self.server_port}"
        self.address = f"http://{self.host}/{self.token}/"
        self.static = {file.name: file.read_bytes() for file in files(__package__).joinpath("static").iterdir()}


class _Handler(BaseHTTPRequestHandler):
    server: Editor
    timeout = 60

    def _name(self) -> str | None:
        """What is asked for, if the asker has the token and did not come by another host's name."""
        token, slash, name = self.path[1:].partition("/")
        is_ours = slash and secrets.compare_digest(token.encode(), self.server.token.encode())
        return name if is_ours and self.headers.get("Host") == self.server.host else None

    def do_GET(self) -> None:
        name = "editor.html" if self._name() == "" else self._name()
        if name and name in self.server.static:
            self._send(200, name, self.server.static[name])
        else:
            self.send_error(403)

    def do_POST(self) -> None:
        name, length = self._name(), self.headers.get("Content-Length", "")
        if not name or name not in _OPERATIONS or not length.isdecimal() or int(length) > 4 * MAX_SCRIPT_BYTES:
            self.send_error(403)
            return
        try:
            asked = json.loads(self.rfile.read(int(length)))
            # Pictures come slowly, at the site's pace, and must not hold up the operator.
            with nullcontext() if name == "picture" else self.server.turn:
                answer = getattr(self.server.workbench, name)(asked)
        except GapferryError as error:
            answer = {"error": error.message}
        except (ValueError, LookupError, RecursionError):
            answer = {"error": _OUT_OF_STEP}
        self._send(200, "answer.json", json.dumps(answer, default=Message.to_json).encode())

    def _send(self, status: int, name: str, body: bytes) -> None:
        self.send_response(status)
        self.send_header("Content-Type", f"{_TYPES[Path(name).suffix]}; charset=utf-8")
        policy = _COPY_POLICY if name == "copy.html" else _POLICY
        self.send_header(
            "Content-Security-Policy", f"{policy}; form-action 'none'; base-uri 'none'; frame-ancestors 'self'"
        )
        self.send_header("Referrer-Policy", "no-referrer")
        self.send_header("X-Content-Type-Options", "nosniff")
        self.send_header("Cache-Control", "no-store")
        with suppress(ConnectionError):
            self.end_headers()
            self.wfile.write(body)

    def log_message(self, format: str, *args: Any) -> None:
        """Silent, since every path holds the token."""


@contextmanager
def open_editor(home: Home, file: Path | None, url: str = "", port: int = 0) -> Iterator[Editor]:
    """Listening, but not yet serving. Raises GapferryError."""
    with Fetcher(home.settings(Fetching)) as fetcher, open_browser(home, fetcher) as browser:
        workbench = Workbench(home, file, url, browser, fetcher)
        try:
            editor = Editor(workbench, port)
        except OSError as error:
            raise ScriptError(
                Message(
                    f"Port {port} cannot be used. Choose another with --port.",
                    f"端口 {port} 不可用。请用 --port 另选一个。",
                )
            ) from error
        with editor:
            try:
                yield editor
            finally:
                fetcher.stop.set()
