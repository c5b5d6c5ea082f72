"""One conversation with an LDAP server. Filters are built as values, never as text, so a name cannot change one."""

import socket
import ssl
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit

import sansldap
from sansldap import LDAPResult, LDAPResultCode, SearchResultEntry

from intranet_sync.settings.directory import Directory
from shared.errors import GapferryError
from shared.messages import Message

_MOST_BYTES = 4 << 20
_OUT_OF_SERVICE = (LDAPResultCode.BUSY, LDAPResultCode.UNAVAILABLE, LDAPResultCode.CONFIDENTIALITY_REQUIRED)


class DirectoryError(GapferryError):
    """The directory could not say yes or no."""

    def __init__(self, cause: object) -> None:
        super().__init__(
            Message(
                f"The directory could not check the account ({cause}). "
                "Try again, or ask an administrator to check [directory] in settings.toml.",
                f"目录服务未能核验账号（{cause}）。请重试，或请管理员检查 settings.toml 中的 [directory]。",
            )
        )


class Conversation:
    def __init__(self, channel: socket.socket, deadline: float) -> None:
        self.channel, self._deadline = channel, deadline
        self._client = sansldap.LDAPClient()
        self._received = 0

    def start_tls(self) -> None:
        self._client.extended_request(sansldap.ExtendedOperations.LDAP_START_TLS.value)
        if (code := self._exchange()[1].result_code) != LDAPResultCode.SUCCESS:
            raise DirectoryError(f"StartTLS: {code.name}")

    def bind(self, dn: str, password: str) -> bool:
        self._client.bind_simple(dn, password)
        if (code := self._exchange()[1].result_code) in _OUT_OF_SERVICE:
            raise DirectoryError(code.name)
        return code == LDAPResultCode.SUCCESS

    def search(
        self, base: str, wanted: sansldap.LDAPFilter, attributes: list[str], *, below: bool
    ) -> list[SearchResultEntry]:
        scope = sansldap.SearchScope.SUBTREE if below else sansldap.SearchScope.BASE
        self._client.search_request(base, scope, filter=wanted, attributes=attributes)
        entries, result = self._exchange()
        if result.result_code != LDAPResultCode.SUCCESS:
            raise DirectoryError(f"{base}: {result.result_code.name}")
        return entries

    def _exchange(self) -> tuple[list[SearchResultEntry], LDAPResult]:
        """Referrals to other servers are not followed."""
        self.channel.sendall(self._client.data_to_send())
        entries = []
        while True:
            self.channel.settimeout(max(self._deadline - time.monotonic(), 0.001))
            data = self.channel.recv(65536)
            self._received += len(data)
            if not data or self._received > _MOST_BYTES or time.monotonic() > self._deadline:
                raise ConnectionError("no complete answer")
            for message in self._client.receive(data):
                if isinstance(message, SearchResultEntry):
                    entries.append(message)
                elif isinstance(message, sansldap.BindResponse | sansldap.ExtendedResponse | sansldap.SearchResultDone):
                    return entries, message.result


@contextmanager
def conversation(directory: Directory, home: Path) -> Iterator[Conversation]:
    """Raises DirectoryError for any failure to talk, a certificate that does not verify among them."""
    talk = None
    try:
        address = urlsplit(directory.url)
        host, direct_tls = address.hostname or "", address.scheme == "ldaps"
        channel = socket.create_connection(
            (host, address.port or (636 if direct_tls else 389)), directory.timeout_seconds
        )
        talk = Conversation(channel, time.monotonic() + directory.timeout_seconds)
        if direct_tls or directory.start_tls:
            if not direct_tls:
                talk.start_tls()
            context = ssl.create_default_context(cafile=home / directory.ca_file if directory.ca_file else None)
            talk.channel = context.wrap_socket(channel, server_hostname=host)
        yield talk
    except (OSError, ValueError, sansldap.LDAPError) as error:
        raise DirectoryError(error) from error
    finally:
        if talk:
            talk.channel.close()
