"""Who is shut out of every page: a session that has been ended, and all but administrators after a restore."""

from collections.abc import Callable
from typing import Any

from django.contrib.auth import logout
from django.contrib.auth.models import User
from django.contrib.auth.views import redirect_to_login
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from intranet_sync.library.restored import unconfirmed_backup
from intranet_sync.people.accounts.ldap import DirectoryError
from intranet_sync.people.accounts.management import sign_outs
from intranet_sync.people.accounts.rechecking import is_still_vouched_for
from intranet_sync.people.accounts.roles import Role, has_role
from intranet_sync.web.application import current_home
from intranet_sync.web.views import errors, monitoring, preferences, sessions

_NEVER_CLOSED = (sessions.sign_in, sessions.sign_out, sessions.setup, preferences.choose, monitoring.health)


class GatesMiddleware:
    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        return self.get_response(request)

    def process_view(self, request: HttpRequest, view: object, *parts: Any) -> HttpResponse | None:
        if view is monitoring.health:
            return None
        if isinstance(user := request.user, User):
            try:
                is_current = request.session.get(sessions.SIGN_OUTS, 0) == sign_outs(user)
                if not (is_current and (view in _NEVER_CLOSED or is_still_vouched_for(current_home(), user))):
                    logout(request)
            except DirectoryError as error:
                return errors.unvouched(request, error.message)
        if view in _NEVER_CLOSED or unconfirmed_backup() is None:
            return None
        if has_role(request.user, Role.ADMINISTRATOR):
            return redirect("restored") if request.path == "/" else None
        is_way_in = not request.user.is_authenticated and (request.path == "/" or request.path.startswith("/manage/"))
        return redirect_to_login(request.path) if is_way_in else errors.restored(request)
