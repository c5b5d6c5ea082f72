"""Asks the directory again about whoever is signed in or uses a token, so that a removal there takes hold here."""

from datetime import timedelta

from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone

from intranet_sync.audit.trail import record
from intranet_sync.people.accounts import directory, management, moments
from intranet_sync.people.accounts.ldap import DirectoryError
from intranet_sync.people.models import DailyMail
from intranet_sync.settings.directory import Directory
from shared.errors import InputError
from shared.home import Home

_ASK_AFTER = timedelta(minutes=30)
_TRUST_FOR = timedelta(hours=1)
_ASK_AGAIN_AFTER = timedelta(minutes=5)


def _key(user: User) -> str:
    """For when the user was last vouched for, and is next asked about."""
    return f"vouched-{user.pk}-{user.date_joined.timestamp()}"


def note_vouched_for(home: Home, user: User) -> None:
    now = timezone.now()
    moments.remember(home, _key(user), now, now + _ASK_AFTER)


def is_still_vouched_for(home: Home, user: User) -> bool:
    """If not, its sessions, tokens and daily mail end. Raises DirectoryError once the last answer is an hour old."""
    if not (hasattr(user, "account") and user.account.from_directory):
        return True
    now, key = timezone.now(), _key(user)
    vouched_at, due_at = moments.recall(home, key) or (now - _TRUST_FOR, now)
    is_trusted = timedelta() <= now - vouched_at < _TRUST_FOR
    if is_trusted and now < due_at:
        return True
    settings = home.settings(Directory)
    try:
        is_known = bool(settings.url) and directory.refresh(home, settings, user)
    except DirectoryError:
        if not is_trusted:
            raise
        moments.remember(home, key, vouched_at, now + _ASK_AGAIN_AFTER)
        return True
    except InputError:
        # The last administrator has lost the role, which cannot be stored. Signing in says so.
        is_known = False
    if is_known:
        note_vouched_for(home, user)
        return True
    with transaction.atomic():
        management.sign_out_everywhere(user)
        DailyMail.objects.filter(user=user).delete()
        record("account-sign-out", "done", actor=directory.ACTOR, account=user.username)
    return False
