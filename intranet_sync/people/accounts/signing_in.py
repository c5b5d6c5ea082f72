"""Checks a name and password, against the portal's own accounts or the directory."""

from django.contrib.auth import authenticate
from django.contrib.auth.models import User
from django.contrib.sessions.backends.db import SessionStore

from intranet_sync.audit.trail import record
from intranet_sync.people.accounts import management, throttle
from intranet_sync.people.accounts.directory import sign_in
from intranet_sync.people.accounts.ldap import DirectoryError
from intranet_sync.people.accounts.rechecking import note_vouched_for
from intranet_sync.settings.directory import Directory
from intranet_sync.settings.web import Web
from shared.errors import InputError
from shared.home import Home
from shared.messages import Message


def check_credentials(home: Home, web: Web, typed_name: str, password: str, address: str) -> User:
    """Raises InputError for a wrong name or password, Throttled after too many, and DirectoryError."""
    name = management.plain_name(typed_name)
    attempt = throttle.admit(name, address, web)
    known = User.objects.filter(username=name).first()
    directory = home.settings(Directory)
    # A local account is never the directory's to vouch for, even if it knows someone of the same name.
    if directory.url and (known is None or management.is_from_directory(known)):
        try:
            user = sign_in(home, directory, name, password)
        except DirectoryError:
            attempt.delete()
            raise
    else:
        user = authenticate(username=name, password=password)
    if user is None or not user.is_active:
        record("sign-in", "refused", actor=name if known else "(unknown)", address=address)
        raise InputError(Message("The name or password is wrong.", "用户名或密码不正确。"))
    throttle.forget(name, address)
    note_vouched_for(home, user)
    return user


def record_sign_in(user: User, address: str) -> None:
    """In the transaction that begins the session."""
    SessionStore.clear_expired()
    record("sign-in", "done", actor=user.username, address=address)
