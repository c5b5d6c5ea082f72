"""Personal tokens, for feed readers and other intranet systems."""

import hashlib
import secrets
from datetime import datetime, timedelta

from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone

from intranet_sync.audit.trail import record
from intranet_sync.library.waiting_writes import may_wait
from intranet_sync.people.accounts import moments
from intranet_sync.people.accounts.rechecking import is_still_vouched_for
from intranet_sync.people.deferred_writes import write_when_free
from intranet_sync.people.models import Token
from intranet_sync.people.takings import record_soon
from shared.errors import InputError
from shared.home import Home
from shared.messages import Message

_MOST_TOKENS = 20
_NOTE_USE_EVERY = timedelta(hours=1)


def _hash(secret: str) -> str:
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


@transaction.atomic
def create_token(user: User, name: str) -> str:
    """The secret, which cannot be had again."""
    if not name:
        raise InputError(Message("Say what the token is for.", "请填写令牌的用途。"))
    # Reloading the page sends its form again.
    if Token.objects.filter(user=user, name=name).exists():
        raise InputError(
            Message(
                f"You already have a token for “{name}”, and no other was made. To replace it, revoke it first.",
                f"您已有用途为“{name}”的令牌，未再创建。如需更换，请先撤销它。",
            )
        )
    if Token.objects.filter(user=user).count() >= _MOST_TOKENS:
        raise InputError(
            Message(
                f"You already have {_MOST_TOKENS} tokens. Revoke one first.",
                f"您已有 {_MOST_TOKENS} 个令牌。请先撤销一个。",
            )
        )
    secret = "gf1_" + secrets.token_urlsafe(32)
    Token.objects.create(user=user, name=name, digest=_hash(secret))
    record("token-create", "done", actor=user.username, token=name)
    return secret


@transaction.atomic
def revoke_token(token: Token) -> None:
    record("token-revoke", "done", actor=token.user.username, token=token.name)
    token.delete()


def owner_of(home: Home, secret: str, address: str) -> User | None:
    """Its use is audited once an hour for each computer. Raises DirectoryError."""
    token = Token.objects.select_related("user").filter(digest=_hash(secret), user__is_active=True).first()
    if token is None or not is_still_vouched_for(home, token.user):
        return None
    now, key = timezone.now(), f"token-{token.digest}-{_hash(address)}"
    if not any(abs(now - noted) <= _NOTE_USE_EVERY for noted in moments.recall(home, key)):
        moments.remember(home, key, now)
        record_soon("token-use", "done", token.user.username, token=token.name, address=address)
        write_when_free(_note_use, token, now.isoformat())
    return token.user


@may_wait
def _note_use(token: Token, at: str) -> None:
    Token.objects.filter(pk=token.pk).update(used_at=datetime.fromisoformat(at))
