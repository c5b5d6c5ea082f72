"""NetEase, QQ and broken servers, imitated on loopback, since Dovecot has none of their habits."""

import contextlib
import re
import socketserver
import ssl
import threading

import pytest

from extranet_agent import secrets
from extranet_agent.model.errors import SourceError
from tests.support.certificates import self_signed
from tests.support.sources import story, story_mail, urls


class Conversation(socketserver.StreamRequestHandler):
    """Holds two mails. Like NetEase, it opens no folder until a logged-in client has sent a plain quoted ID list."""

    def handle(self):
        self.logged_in = self.named = False
        with contextlib.suppress(OSError):
            self.wfile.write(b"* OK ready\r\n")
            for line in self.rfile:
                tag, _, command = line.strip().partition(b" ")
                self.server.commands.append(command)
                scripted = [reply for start, reply in self.server.replies.items() if command.startswith(start)]
                reply = scripted[0] if scripted else self.answer(command)
                if reply is None:
                    return
                self.wfile.write(reply.replace(b"TAG", tag) + b"\r\n")

    def answer(self, command):
        if command == b"CAPABILITY":
            return b"* CAPABILITY IMAP4rev1 ID\r\nTAG OK done"
        if command.startswith(b"LOGIN"):
            self.logged_in = True
        elif command.startswith(b"ID"):
            self.named = self.logged_in and bool(re.fullmatch(rb'ID \("name" "[^"]+" "version" "[^"]+"\)', command))
            return b'* ID ("name" "Coremail")\r\nTAG OK done'
        elif command.startswith(b"EXAMINE"):
            return b"* 2 EXISTS\r\n* OK [UIDVALIDITY 1] ok\r\nTAG OK done" if self.named else b"TAG NO Unsafe Login"
        elif command.startswith(b"UID SEARCH"):
            return b"* SEARCH 1 2\r\nTAG OK done"
        elif found := re.match(rb"UID FETCH (\d) \(BODY.PEEK", command):
            body = story_mail(int(found[1]))
            return b"* %b FETCH (UID %b BODY[] {%d}\r\n%b)\r\nTAG OK done" % (found[1], found[1], len(body), body)
        elif command == b"LOGOUT":
            return b"* BYE\r\nTAG OK done"
        return b"TAG OK done"


@pytest.fixture
def serve(desk, tmp_path):
    """Gives the server and a source that polls it. `replies` overrides commands by their start; None hangs up."""
    certificate, key = self_signed(tmp_path)
    desk.home.write_settings("fetching", {"ca_files": [str(certificate)]})
    secrets.put(desk.home, "code", "abcdwxyz")
    server = socketserver.ThreadingTCPServer(("127.0.0.1", 0), Conversation)

    def start(replies=None, scheme="imaps"):
        server.replies, server.commands = replies or {}, []
        if scheme == "imaps":
            tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            tls.load_cert_chain(certificate, key)
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        return server, desk.add(f"{scheme}://clerk@127.0.0.1:{server.server_address[1]}", secret="code")

    with server:
        yield start
        server.shutdown()


def test_netease_is_sent_a_plain_id_between_login_and_examine(desk, serve):
    _, source = serve()
    assert urls(desk.poll(source)) == [story(1), story(2)]


def test_an_unsafe_login_that_remains_is_explained(desk, serve):
    _, source = serve({b"ID": b"TAG BAD no"})
    with pytest.raises(SourceError, match=r"unsafe login.*authorisation code"):
        desk.poll(source)


def test_qqs_refusal_in_gbk_is_readable_and_names_the_authorisation_code(desk, serve):
    _, source = serve({b"LOGIN": "TAG NO 请使用授权码登录 abcdwxyz".encode("gbk")})
    with pytest.raises(SourceError, match=r"请使用授权码登录 \*\*\*.*QQ and 163 want an authorisation code"):
        desk.poll(source)


def test_no_password_is_sent_without_encryption(desk, serve):
    server, source = serve(scheme="imap")
    with pytest.raises(SourceError, match="no encryption"):
        desk.poll(source)
    assert set(server.commands) == {b"CAPABILITY"}


@pytest.mark.parametrize("reply", [None, b"* 2 FETCH (UID 2 BODY[] {5000000000}", b"nonsense"])
def test_a_session_that_breaks_resumes_at_the_mail_that_it_missed(desk, serve, reply):
    server, source = serve({b"UID FETCH 2 ": reply})
    with pytest.raises(SourceError, match=r"connection to 127\.0\.0\.1"):
        desk.poll(source)
    server.replies = {}
    assert urls(desk.poll(source)) == [story(2)]


def test_a_server_that_stops_answering_times_out(desk, serve):
    desk.home.write_settings("fetching", {"timeout_seconds": 0.3})
    _, source = serve({b"EXAMINE": b"* OK thinking"})
    with pytest.raises(SourceError, match="timed out"):
        desk.poll(source)


@pytest.mark.parametrize(
    "reply", [b"TAG NO System busy", b"TAG BAD no", b"* 1 FETCH (UID 1 BODY[] NIL)\r\nTAG OK done"]
)
def test_a_mail_that_is_not_handed_over_is_named_and_tried_again(desk, serve, reply):
    server, source = serve({b"UID FETCH 1 (BODY": reply, b"UID FETCH 1,2 ": b"TAG NO System busy"})
    first, second = desk.poll(source), desk.poll(source)
    assert (urls(first), urls(second)) == ([story(2)], [])
    assert all("UID 1" in batch.problems[0].en for batch in (first, second))
    server.replies = {}
    third = desk.poll(source)
    assert (urls(third), third.problems, urls(desk.poll(source))) == ([story(1)], (), [])


def test_a_mail_that_breaks_every_session_does_not_hold_up_the_next(desk, serve):
    server, source = serve({b"UID FETCH 1 (BODY": None})
    for _ in range(2):
        with pytest.raises(SourceError):
            desk.poll(source)
    assert b"UID FETCH 2 (BODY.PEEK[])" in server.commands
    server.replies = {}
    assert urls(desk.poll(source)) == [story(1)]


def test_a_refused_mail_that_was_deleted_is_forgotten(desk, serve):
    server, source = serve({b"UID FETCH 1 (BODY": b"TAG NO System busy"})
    desk.poll(source)
    server.replies[b"UID SEARCH"] = b"* SEARCH 2\r\nTAG OK done"
    assert desk.poll(source).problems == ()
