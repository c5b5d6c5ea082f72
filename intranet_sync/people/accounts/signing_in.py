"""Checks a name and password, against the portal's own accounts or the directory."""

from django.contrib.auth import authenticate
from django.contrib.auth.models import User

from intranet_sync.audit.trail import record
from intranet_sync.database import current_home
from intranet_sync.people.accounts import management, throttle
from intranet_sync.people.accounts.directory import sign_in
from intranet_sync.people.accounts.ldap import DirectoryError
from intranet_sync.settings.directory import Directory
from intranet_sync.web.application import web_settings
from shared.errors import InputError
from shared.messages import Message


def check_credentials(typed_name: str, password: str, address: str) -> User:
    """Raises InputError for a wrong name or password, Throttled after too many, and DirectoryError."""
    name = management.plain_name(typed_name)
    attempt = throttle.admit(name, address, web_settings())
    known = User.objects.filter(username=name).first()
    directory = current_home().settings(Directory)
    # A local account is never the directory's to vouch for, even if it knows someone of the same name.
    if directory.url and (known is None or management.is_from_directory(known)):
        try:
            user = sign_in(directory, name, password)
        except DirectoryError:
            attempt.delete()
            raise
    else:
        user = authenticate(username=name, password=password)
    if user is None or not user.is_active:
        record("sign-in", "refused", actor=name if known else "(unknown)", address=address)
        raise InputError(Message("The name or password is wrong.", "用户名或密码不正确。"))
    throttle.forget(name, address)
    return user
