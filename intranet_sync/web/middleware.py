"""What applies to every request."""

from collections.abc import Callable
from typing import Any

from django.contrib.auth.middleware import LoginRequiredMiddleware
from django.contrib.auth.views import redirect_to_login
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect
from django.urls import reverse
from django.utils import timezone

from intranet_sync.people.deferred_writes import is_busy, limit_waiting
from intranet_sync.web.application import web_settings
from intranet_sync.web.views import errors, sessions
from shared.errors import GapferryError
from shared.web.sent_form import is_form

CONTENT_SECURITY_POLICY = (
    "default-src 'none'; img-src 'self'; style-src 'self'; script-src 'self'; connect-src 'self'; "
    "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)
# A change that waits holds one of the few threads that readers need. Only a sign-in may wait for longer.
WRITE_WAIT_MILLISECONDS = 10_000
_SIGN_IN_WAIT_MILLISECONDS = 600_000


class _Middleware:
    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self.get_response = get_response


class PolicyMiddleware(_Middleware):
    def __call__(self, request: HttpRequest) -> HttpResponse:
        with timezone.override(web_settings().time_zone or None):
            response = self.get_response(request)
        response.setdefault("Content-Security-Policy", CONTENT_SECURITY_POLICY)
        response.setdefault("Cache-Control", "private, no-cache")
        response["X-DNS-Prefetch-Control"] = "off"
        return response


class SignInMiddleware(LoginRequiredMiddleware):
    """A form that is sent after its sign-in has lapsed waits in the sign-in page."""

    def process_view(self, request: HttpRequest, *view: Any) -> HttpResponseBase | None:
        refusal = super().process_view(request, *view)
        return sessions.sign_in_first(request) if refusal and is_form(request) else refusal


class RefusalMiddleware(_Middleware):
    """Turns a failure that a person can put right into a page that says how."""

    def __call__(self, request: HttpRequest) -> HttpResponse:
        if request.method != "POST":
            response = self.get_response(request)
            # Signing in again after a press on a button leads back to an address that only takes forms.
            return redirect("front") if request.method == "GET" and response.status_code == 405 else response
        before = limit_waiting(
            _SIGN_IN_WAIT_MILLISECONDS if request.path == reverse("sign-in") else WRITE_WAIT_MILLISECONDS
        )
        try:
            return self.get_response(request)
        finally:
            limit_waiting(before)

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if isinstance(error, GapferryError):
            return errors.refused(request, error.message)
        if isinstance(error, PermissionDenied) and not request.user.is_authenticated:
            return redirect_to_login(request.get_full_path())
        return errors.busy(request) if is_busy(error) else None
