"""A small game site on loopback, for the example to play on: python club.py PASSWORD [PORT]"""

import secrets
import sys
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl

from chooser import free_squares, has_won

BOARDS = {"first": "XX.OO....", "second": "X..OO...X"}
SESSION = f"session={secrets.token_hex(16)}"
SIGN_IN = "<form method=post action=/><input name=player><input name=password type=password><button>Go</button></form>"


def result(board: str) -> str:
    return "X won" if has_won(board, "X") else "O won" if has_won(board, "O") else "open" if "." in board else "drawn"


def game_list() -> str:
    names = [name for name, board in BOARDS.items() if result(board) == "open"]
    links = "".join(f"""<li><a href="javascript:void(location='/{name}')">{name}</a></li>""" for name in names)
    return f"<h1>Games where it is your turn</h1><ul id=your-turn>{links}</ul>"


def game(name: str) -> str:
    cells = [f"<td onclick='move({square})'>{mark.strip('.')}</td>" for square, mark in enumerate(BOARDS[name])]
    rows = "".join(f"<tr>{''.join(cells[start : start + 3])}</tr>" for start in (0, 3, 6))
    return (
        f"<style>td {{ width: 3em; height: 3em; text-align: center }}</style><h1>{name}</h1>"
        f"<table id=board border=1>{rows}</table><p id=result>{result(BOARDS[name])}</p>"
        "<form method=post><input type=hidden name=square></form>"
        "<script>function move(n) { const [form] = document.forms; form.square.value = n; form.submit() }</script>"
    )


def take(name: str, square: int, mark: str) -> None:
    board = BOARDS[name]
    if result(board) == "open" and square in free_squares(board):
        BOARDS[name] = board[:square] + mark + board[square + 1 :]


class Club(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        name = self.path[1:]
        self.reply(200, SIGN_IN if not self.signed_in() else game(name) if name in BOARDS else game_list())

    def do_POST(self) -> None:
        form, name = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode())), self.path[1:]
        if name in BOARDS and self.signed_in():
            take(name, int(form["square"]), "X")
            take(name, min(free_squares(BOARDS[name]), default=0), "O")
        welcome = {"Set-Cookie": SESSION} if form.get("password") == sys.argv[1] else {}
        self.reply(303, "", {"Location": f"/{name if name in BOARDS else ''}", **welcome})

    def signed_in(self) -> bool:
        return SESSION in self.headers.get("Cookie", "")

    def reply(self, status: int, page: str, headers: dict[str, str] | None = None) -> None:
        self.send_response(status)
        for name, value in {"Content-Type": "text/html; charset=utf-8", **(headers or {})}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(page.encode())


if __name__ == "__main__":
    with ThreadingHTTPServer(("127.0.0.1", int(sys.argv[2]) if sys.argv[2:] else 8642), Club) as server:
        print(f"http://127.0.0.1:{server.server_port}/", flush=True)
        server.serve_forever()
