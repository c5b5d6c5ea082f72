"""There is no default password. Whoever can start the portal is shown a link that makes the first administrator."""

from contextlib import suppress
from datetime import timedelta

from django.contrib.auth.models import User
from django.core.signing import BadSignature, TimestampSigner

from intranet_sync.people.accounts.management import administrators, create_account, plain_name
from intranet_sync.people.accounts.roles import Role
from shared.errors import InputError
from shared.messages import Message

_PURPOSE = "first-administrator"
_LIFETIME = timedelta(days=1)


def setup_code() -> str | None:
    """None once there is an administrator."""
    return None if administrators().exists() else TimestampSigner(salt=_PURPOSE, sep=".").sign("1")


def require_open(code: str) -> None:
    """Raises InputError unless the code can still make the first administrator."""
    with suppress(BadSignature):
        TimestampSigner(salt=_PURPOSE, sep=".").unsign(code, max_age=_LIFETIME)
        if not administrators().exists():
            return
    raise InputError(
        Message(
            "This link has been used or is over a day old. Sign in, or start the portal again for a new link.",
            "此链接已被使用或已超过一天。请登录，或重新启动门户以获取新链接。",
        )
    )


def claim(code: str, name: str, password: str, full_name: str) -> User:
    require_open(code)
    return create_account(name, password, roles=[Role.ADMINISTRATOR], full_name=full_name, actor=plain_name(name))
