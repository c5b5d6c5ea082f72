"""The `imap` kind. The folder is opened read-only, over verified TLS, and read on from the last UID."""

import imaplib
import logging
import re
import socket
import ssl
import threading
from collections.abc import Generator, Iterator
from contextlib import closing, contextmanager, suppress
from datetime import timedelta
from importlib.metadata import version

from imapclient import IMAPClient
from imapclient.exceptions import LoginError

from extranet_agent import secrets
from extranet_agent.fetching.tls import tls_context
from extranet_agent.model.clean_leads import one_line
from extranet_agent.model.errors import SourceError
from extranet_agent.model.lead import Batch, Cursor
from extranet_agent.model.mailbox import NO_PASSWORD, Mailbox, parse_mailbox
from extranet_agent.model.privacy import redact_text
from extranet_agent.model.source import Source
from extranet_agent.polling.context import Context
from extranet_agent.polling.mail.batching import TOO_LARGE, Mail, in_batches
from extranet_agent.polling.mail.mime import MAX_MAIL_BYTES
from extranet_agent.polling.mail.oauth import access_token
from shared.messages import Message
from shared.text.decoding import decode_saved

MAX_MAILS_A_POLL = 5000
TRIAL_MAILS = 50
MAX_OWED_MAILS = 1000
TIMEOUTS_A_SESSION = 30
"""A whole session may last this many times `timeout_seconds`, however slowly the server drips."""

_NOT_HANDED_OVER = Message(
    "The server would not hand it over. Each poll tries it again, until it comes or is deleted.",
    "服务器未能提供该邮件。以后每次轮询都会重试，直到取得或该邮件被删除。",
)

# Its debug log holds the whole conversation, tokens and mails included.
logging.getLogger("imapclient").setLevel(logging.WARNING)


def poll(source: Source, context: Context) -> Iterator[Batch]:
    session = _Session(source, context)
    with closing(session.mails()) as mails:
        yield from in_batches(mails, source, session.cursor)


class _Session:
    def __init__(self, source: Source, context: Context) -> None:
        self._source, self._context = source, context
        self._box = parse_mailbox(source.location)
        self._validity: int = context.cursor.get("validity", 0)
        self._last_uid: int = context.cursor.get("last_uid", 0)
        self._owed: list[int] = list(context.cursor.get("owed", ()))
        """The mails that the server did not hand over, in the order of their next tries."""

    def cursor(self) -> Cursor:
        return {"validity": self._validity, "last_uid": self._last_uid, "owed": list(self._owed)}

    def mails(self) -> Generator[Mail, None, None]:
        source, context = self._source, self._context
        if not (source.secret or source.oauth_url or self._box.password):
            raise SourceError(NO_PASSWORD)
        if source.oauth_url:
            credential = access_token(source, context)
        else:
            credential = self._box.password or secrets.get(context.home, source.secret)
        try:
            with _connected(self._box, context) as client:
                _log_in(client, self._box, credential, oauth=bool(source.oauth_url))
                yield from self._new_mails(client)
        except (OSError, imaplib.IMAP4.error, ValueError, LookupError) as error:
            raise SourceError(_explain(error, self._box, credential)) from None

    def _new_mails(self, client: IMAPClient) -> Iterator[Mail]:
        # NetEase refuses to open a folder for a client that has not named itself.
        if client.has_capability("ID"):
            with suppress(imaplib.IMAP4.error):
                client.id_({"name": "Gapferry", "version": version("gapferry")})
        validity = _examine(client, self._box)
        if validity != self._validity:
            self._validity, self._last_uid, self._owed = validity, 0, []
        criteria: list[object] = ["UID", f"{self._last_uid + 1}:*"]
        if self._source.max_age_days:
            criteria += ["SINCE", (self._context.now - timedelta(days=self._source.max_age_days + 1)).date()]
        # "n:*" names the newest mail even when its UID is below n.
        uids = sorted(uid for uid in client.search(criteria) if uid > self._last_uid)
        uids = uids[-TRIAL_MAILS:] if self._context.trial else uids[:MAX_MAILS_A_POLL]
        if self._owed:
            there = set(client.search(["UID", f"{min(self._owed)}:{max(self._owed)}"]))
            self._owed = [uid for uid in self._owed if uid in there]
        # These go last, since one of them may end the session.
        uids += self._owed
        for start in range(0, len(uids), 100):
            sizes = _sizes(client, uids[start : start + 100])
            for uid in uids[start : start + 100]:
                # A server that refuses everything is not followed any further.
                if uid <= self._last_uid or len(self._owed) < MAX_OWED_MAILS:
                    yield from self._mail(client, uid, sizes.get(uid, 0))

    def _mail(self, client: IMAPClient, uid: int, size: int) -> Iterator[Mail]:
        content: bytes | Message | None = TOO_LARGE
        broken = None
        try:
            if size <= MAX_MAIL_BYTES:
                content = client.fetch([uid], ["BODY.PEEK[]"]).get(uid, {}).get(b"BODY[]")
        except (OSError, imaplib.IMAP4.error, ValueError, LookupError) as error:
            content, broken = None, None if _is_refusal(error) else error
        self._last_uid = max(self._last_uid, uid)
        self._owed = [other for other in self._owed if other != uid] + [uid] * (content is None)
        yield Mail(f"UID {uid}", _NOT_HANDED_OVER if content is None else content)
        if broken:
            raise broken


def _is_refusal(error: Exception) -> bool:
    """The server said NO or BAD, and the session can go on."""
    return type(error) is imaplib.IMAP4.error


def _sizes(client: IMAPClient, uids: list[int]) -> dict[int, int]:
    """One bad mail makes a server refuse the whole set."""
    try:
        return {uid: facts.get(b"RFC822.SIZE") or 0 for uid, facts in client.fetch(uids, ["RFC822.SIZE"]).items()}
    except imaplib.IMAP4.error as error:
        if not _is_refusal(error):
            raise
    return {uid: size for one in uids for uid, size in _sizes(client, [one]).items()} if len(uids) > 1 else {}


@contextmanager
def _connected(box: Mailbox, context: Context) -> Iterator[IMAPClient]:
    settings = context.fetcher.settings
    tls = tls_context(settings.ca_files)
    client = IMAPClient(box.host, box.port, ssl=not box.starttls, ssl_context=tls, timeout=settings.timeout_seconds)
    deadline = threading.Timer(settings.timeout_seconds * TIMEOUTS_A_SESSION, _hang_up, [client])
    deadline.daemon = True
    deadline.start()
    try:
        if box.starttls:
            if not client.has_capability("STARTTLS"):
                raise SourceError(
                    Message(
                        f"{box.host} offers no encryption on this port, so the password was not sent. "
                        "Use imaps, port 993.",
                        f"{box.host} 在该端口上不支持加密，因此未发送密码。请改用 imaps（端口 993）。",
                    )
                )
            client.starttls(tls)
        _limit_literals(client)
        yield client
        with suppress(OSError, imaplib.IMAP4.error):
            client.logout()
    finally:
        deadline.cancel()
        with suppress(OSError):
            client.shutdown()


def _hang_up(client: IMAPClient) -> None:
    with suppress(OSError):
        socket.socket.shutdown(client.socket(), socket.SHUT_RDWR)


def _limit_literals(client: IMAPClient) -> None:
    """imaplib reads as many bytes as the server announces, whatever RFC822.SIZE said."""
    read = client._imap.read

    def limited(size: int) -> bytes:
        if size > 2 * MAX_MAIL_BYTES:
            raise imaplib.IMAP4.abort(f"a reply of {size} bytes")
        return bytes(read(size))

    client._imap.read = limited


def _log_in(client: IMAPClient, box: Mailbox, credential: str, *, oauth: bool) -> None:
    if oauth:
        client.oauth2_login(box.user, credential)
    elif (box.user + credential).isascii():
        client.login(box.user, credential)
    else:
        client.plain_login(box.user, credential)


def _examine(client: IMAPClient, box: Mailbox) -> int:
    """Open the folder, and give its UIDVALIDITY."""
    try:
        return int(client.select_folder(box.folder, readonly=True).get(b"UIDVALIDITY", 0))
    except imaplib.IMAP4.abort:
        raise
    except imaplib.IMAP4.error as error:
        if "unsafe login" in str(error).lower():
            raise SourceError(
                Message(
                    f"{box.host} calls this an unsafe login. "
                    "Turn IMAP on in the web mail, and use its authorisation code.",
                    f"{box.host} 提示登录不安全（Unsafe Login）。请在网页邮箱中开启 IMAP，并使用授权码。",
                )
            ) from None
        folders = one_line(", ".join(str(name) for _, _, name in client.list_folders()))
        raise SourceError(
            Message(
                f"The folder {box.folder} cannot be opened. Use one of: {folders}.",
                f"无法打开文件夹 {box.folder}。请从以下文件夹中选择：{folders}。",
            )
        ) from None


def _server_words(error: Exception, credential: str) -> str:
    """imaplib puts the repr of the server's bytes into its errors, and QQ's are GBK."""
    text = str(error).replace(credential, "***")
    raw = re.sub(rb"\\x([0-9a-f]{2})", lambda found: bytes([int(found[1], 16)]), text.encode(errors="replace"))
    words = re.sub(r"""^b(['"])(.*)\1$""", r"\2", decode_saved(raw))
    return one_line(redact_text(words, [credential]), 200)


def _explain(error: Exception, box: Mailbox, credential: str) -> Message:
    if isinstance(error, ssl.SSLCertVerificationError):
        return Message(
            f"The certificate of {box.host} is not trusted ({error.verify_message}). Check the server's name; "
            "for your own authority, add its file to ca_files under [fetching].",
            f"{box.host} 的证书不受信任（{error.verify_message}）。请检查服务器名称；"
            "如使用自建证书颁发机构，请将其文件加入 [fetching] 的 ca_files。",
        )
    words = _server_words(error, credential)
    if isinstance(error, LoginError):
        return Message(
            f"{box.host} refused the login ({words}). Check that IMAP is turned on. QQ and 163 want an authorisation "
            "code in place of the password, Gmail an app password, and Microsoft 365 OAuth.",
            f"{box.host} 拒绝登录（{words}）。请确认已开启 IMAP。QQ 和 163 邮箱须用授权码代替密码，"
            "Gmail 须用应用专用密码，Microsoft 365 须用 OAuth。",
        )
    return Message(
        f"The connection to {box.host}, port {box.port}, failed ({words}). Check the address and the network.",
        f"与 {box.host}（端口 {box.port}）的连接失败（{words}）。请检查地址和网络。",
    )
