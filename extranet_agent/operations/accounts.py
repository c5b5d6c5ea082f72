"""Who may use the console. There is no default password: the first account comes from an invitation."""

import hashlib
import os
import secrets
import threading
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta
from typing import Literal

from cryptography.exceptions import InvalidKey
from cryptography.hazmat.primitives.kdf.argon2 import Argon2id
from pydantic import BaseModel, ValidationError

from extranet_agent.operations.agent import Agent
from extranet_agent.store import audit
from shared.errors import HomeError, InputError
from shared.files import write_atomic
from shared.messages import Message

SHORTEST_PASSWORD = 10
_LONGEST_NAME = 60
_FILE = "console-accounts.json"
_INVITATION_LASTS = timedelta(days=1)
_GUESSES_A_NAME = 5
_GUESSES_IN_ALL = 50
_WAIT_MINUTES = 15


class _Accounts(BaseModel):
    format: Literal[1] = 1
    passwords: dict[str, str] = {}
    """Each name's Argon2 hash."""
    invitations: dict[str, datetime] = {}
    """When each code, by its hash, lapses."""


def names(agent: Agent) -> list[str]:
    return sorted(_read(agent).passwords)


def mark_of(agent: Agent, name: str) -> str:
    """Changes with the password, and is empty once the account is gone. A session lasts while it stays the same."""
    stored = _read(agent).passwords.get(name)
    return _digest(stored) if stored else ""


def plain_name(typed: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", typed).casefold().split())


def invite(agent: Agent) -> str:
    """A code that makes one account, or replaces a forgotten password, within a day."""
    code, now = secrets.token_urlsafe(24), agent.clock()
    with _changing(agent) as accounts:
        accounts.invitations = {known: end for known, end in accounts.invitations.items() if end > now}
        accounts.invitations[_digest(code)] = now + _INVITATION_LASTS
        audit.record(agent.db, "console-invite", "done")
    return code


def require_invitation(agent: Agent, code: str) -> None:
    """Raises InputError."""
    end = _read(agent).invitations.get(_digest(code))
    if end is None or end <= agent.clock():
        raise InputError(
            Message(
                "This link has been used or is over a day old. Sign in, or ask the administrator for a new link.",
                "此链接已被使用或已超过一天。请登录，或向管理员索取新链接。",
            )
        )


def accept(agent: Agent, code: str, name: str, password: str) -> None:
    """Raises InputError."""
    with _changing(agent) as accounts:
        require_invitation(agent, code)
        _set(agent, accounts, name, password, actor=name)
        accounts.invitations = {}


def add(agent: Agent, name: str, password: str) -> None:
    """Raises InputError."""
    with _changing(agent) as accounts:
        if name in accounts.passwords:
            raise InputError(
                Message(f"{name} has an account already. Choose another name.", f"{name} 已有账号。请换一个用户名。")
            )
        _set(agent, accounts, name, password)


def set_password(agent: Agent, name: str, password: str) -> None:
    """Raises InputError."""
    with _changing(agent) as accounts:
        _set(agent, accounts, name, password)


def remove(agent: Agent, name: str) -> None:
    """Raises InputError for one's own, so that somebody is always left."""
    if name == agent.actor:
        raise InputError(
            Message("You cannot remove your own account. Ask a colleague.", "不能删除自己的账号。请让同事操作。")
        )
    with _changing(agent) as accounts:
        if accounts.passwords.pop(name, None):
            audit.record(agent.db, "console-account", "removed", name=name)


class Gate:
    """Checks passwords, one at a time, and counts the wrong ones. Every guess comes from this machine."""

    def __init__(self) -> None:
        self._turn = threading.Lock()
        self._wrong: list[tuple[datetime, str]] = []

    def admit(self, agent: Agent, name: str, password: str) -> None:
        """Raises InputError."""
        with self._turn:
            now = agent.clock()
            self._wrong = [each for each in self._wrong if abs(now - each[0]) < timedelta(minutes=_WAIT_MINUTES)]
            if len(self._wrong) >= _GUESSES_IN_ALL or sum(who == name for _, who in self._wrong) >= _GUESSES_A_NAME:
                raise InputError(
                    Message(
                        f"Too many wrong passwords. Wait {_WAIT_MINUTES} minutes, then try again.",
                        f"密码输错次数过多。请等待 {_WAIT_MINUTES} 分钟后重试。",
                    )
                )
            stored = _read(agent).passwords.get(name)
            if not _matches(password, stored):
                self._wrong.append((now, name))
                # An unknown name may be a password typed into the wrong box.
                audit.record(agent.db, "console-sign-in", "refused", actor=name if stored else "unknown")
                raise InputError(Message("The name or the password is wrong. Try again.", "用户名或密码有误。请重试。"))
            self._wrong = [each for each in self._wrong if each[1] != name]
            audit.record(agent.db, "console-sign-in", "done", actor=name)


def _set(agent: Agent, accounts: _Accounts, name: str, password: str, actor: str | None = None) -> None:
    if not (0 < len(name) <= _LONGEST_NAME and name.isprintable()):
        raise InputError(
            Message(f"Give a name of up to {_LONGEST_NAME} characters.", f"请填写用户名，最多 {_LONGEST_NAME} 个字符。")
        )
    if len(password) < SHORTEST_PASSWORD:
        raise InputError(
            Message(
                f"The password is too short. Use {SHORTEST_PASSWORD} characters or more.",
                f"密码太短。请至少使用 {SHORTEST_PASSWORD} 个字符。",
            )
        )
    outcome = "password set" if name in accounts.passwords else "added"
    audit.record(agent.db, "console-account", outcome, actor=actor, name=name)
    accounts.passwords[name] = _hashed(password)


def _hashed(password: str) -> str:
    hasher = Argon2id(salt=os.urandom(16), length=32, iterations=3, lanes=1, memory_cost=64 * 1024)
    return hasher.derive_phc_encoded(password.encode())


def _matches(password: str, stored: str | None) -> bool:
    if stored is None:
        _hashed(password)  # So that the time taken does not tell which names exist.
        return False
    try:
        Argon2id.verify_phc_encoded(password.encode(), stored)
    except InvalidKey:
        return False
    return True


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def _read(agent: Agent) -> _Accounts:
    path = agent.home.path / _FILE
    try:
        return _Accounts.model_validate_json(path.read_bytes())
    except FileNotFoundError:
        return _Accounts()
    except ValidationError as error:
        raise HomeError(
            Message(
                f"{path} is damaged. Copy it back from a backup, or delete it and start the console again.",
                f"{path} 已损坏。请从备份中复制回来，或删除后重新启动控制台。",
            )
        ) from error


@contextmanager
def _changing(agent: Agent) -> Iterator[_Accounts]:
    with agent.home.lock("console-accounts", wait_seconds=30):
        accounts = _read(agent)
        yield accounts
        write_atomic(agent.home.path / _FILE, accounts.model_dump_json(indent=2).encode(), private=True)
