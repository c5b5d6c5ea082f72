"""Slows down guessing. The counts are in the database, so every web process sees them."""

import hashlib
import math
from datetime import timedelta

from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from intranet_sync.people.models import Attempt
from intranet_sync.settings.web import Web
from shared.errors import GapferryError
from shared.messages import Message


class Throttled(GapferryError):
    """Too many wrong passwords, for now."""


def _hash(name: str) -> str:
    # Short on purpose: enough to tell names apart, too little to confirm a password typed in the wrong box.
    return hashlib.sha256(name.encode()).hexdigest()[:6]


@transaction.atomic
def admit(name: str, address: str, web: Web) -> Attempt:
    """Count an attempt before its password is checked, so that parallel guesses gain nothing. Raises Throttled."""
    now, window = timezone.now(), timedelta(minutes=web.sign_in_wait_minutes)
    # One in the future was counted by a wrong clock.
    Attempt.objects.filter(Q(at__lte=now - window) | Q(at__gt=now + window)).delete()
    # The tightest limit names the computer too, so that a prankster cannot lock a colleague out so easily.
    limits = (
        (Attempt.objects.filter(name_digest=_hash(name), address=address), web.sign_in_attempts),
        (Attempt.objects.filter(name_digest=_hash(name)), web.sign_in_attempts * 4),
        (Attempt.objects.filter(address=address), web.sign_in_attempts * 10),
    )
    for attempts, limit in limits:
        for oldest in attempts.order_by("-at")[limit - 1 : limit]:
            minutes = math.ceil((oldest.at + window - now) / timedelta(minutes=1))
            raise Throttled(
                Message(
                    f"Too many wrong passwords. Try again in {minutes} min, or ask an administrator to reset it.",
                    f"密码错误次数过多。请 {minutes} 分钟后再试，或请管理员重设密码。",
                )
            )
    return Attempt.objects.create(name_digest=_hash(name), address=address, at=now)


def forget(name: str, address: str | None = None) -> None:
    attempts = Attempt.objects.filter(name_digest=_hash(name))
    (attempts if address is None else attempts.filter(address=address)).delete()
