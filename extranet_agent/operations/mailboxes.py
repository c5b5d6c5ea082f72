"""A mailbox as a form describes it, with the servers of the common mail services filled in."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from secrets import token_hex
from typing import Any
from urllib.parse import quote

from extranet_agent import secrets
from extranet_agent.model.errors import SourceError
from extranet_agent.model.source import Source
from extranet_agent.operations import preview, sources
from extranet_agent.operations.agent import Agent
from extranet_agent.sources.credentials import own_prefix
from extranet_agent.store import sources as stored
from shared.messages import Message

MICROSOFT = "microsoft"
_SERVERS = {"163": "imap.163.com", "qq": "imap.qq.com", "gmail": "imap.gmail.com", MICROSOFT: "outlook.office365.com"}
_NETEASE = ("126.com", "yeah.net", "vip.163.com", "vip.126.com", "188.com")


@dataclass(frozen=True)
class MailAccount:
    service: str
    user: str
    server: str = ""
    """For a service that has no preset. It may carry a port."""
    folder: str = ""
    tenant: str = ""
    client: str = ""
    password: str = field(default="", repr=False)
    """For Microsoft 365, the client secret."""

    @property
    def host(self) -> str:
        domain = self.user.rpartition("@")[2].lower()
        if self.service == "163" and domain in _NETEASE:
            return f"imap.{domain}"
        return _SERVERS.get(self.service, self.server)


def try_mailbox(agent: Agent, account: MailAccount, options: Mapping[str, Any]) -> preview.Preview:
    """Signs in and reads some mail. Raises GapferryError."""
    with _values(agent, account) as values:
        return preview.preview_new(agent, {**options, **values})


def add_mailbox(agent: Agent, account: MailAccount, options: Mapping[str, Any]) -> sources.ShownSource:
    with _values(agent, account) as values:
        return sources.add(agent, {**options, **values})


@contextmanager
def _values(agent: Agent, account: MailAccount) -> Iterator[dict[str, Any]]:
    """The password is stored for as long as the block lasts, or for good if a source is made of it."""
    _check(account)
    scheme = "imap" if account.host.endswith(":143") else "imaps"
    place = f"{quote(account.user, safe='@+')}@{account.host}/{quote(account.folder, safe='/')}"
    values = {"id": token_hex(4), "location": f"{scheme}://{place}"}
    name = own_prefix(Source.make(values)) + "password"
    if account.service == MICROSOFT:
        values |= {
            "oauth_url": f"https://login.microsoftonline.com/{quote(account.tenant, safe='')}/oauth2/v2.0/token",
            "oauth_client": account.client,
            "oauth_scope": "https://outlook.office365.com/.default",
        }
    secrets.put(agent.home, name, account.password)
    try:
        yield values | {"oauth_secret" if account.service == MICROSOFT else "secret": name}
    finally:
        if not stored.get(agent.db, values["id"]):
            secrets.remove(agent.home, name)


def _check(account: MailAccount) -> None:
    if not (account.user and account.password):
        raise SourceError(Message("Give the mail address and its password.", "请填写邮箱地址和密码（授权码）。"))
    if not re.fullmatch(r"[\w.-]+(:\d+)?", account.host):
        raise SourceError(Message("Give the server, such as imap.example.org.", "请填写服务器，如 imap.example.org。"))
    if account.service == MICROSOFT and not (account.tenant and account.client):
        raise SourceError(
            Message(
                "Microsoft 365 needs the tenant and the client id too.", "Microsoft 365 还需要填写租户和客户端 ID。"
            )
        )
