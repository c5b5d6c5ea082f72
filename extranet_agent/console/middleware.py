"""What applies to every request: the host, the content policy, signing in, and refusals as pages."""

from collections.abc import Callable

from django.http import HttpRequest, HttpResponse, HttpResponseForbidden
from django.shortcuts import redirect
from django.utils import timezone
from django.utils.http import urlencode

from extranet_agent.console.pages import signed_in_name
from extranet_agent.console.site import current_site
from extranet_agent.console.views import errors
from extranet_agent.model.source import local_zone
from shared.errors import GapferryError

# A sample article's pictures are disarmed, and stand in the page itself.
_POLICY = (
    "default-src 'none'; img-src 'self' data:; style-src 'self'; script-src 'self'; connect-src 'self'; "
    "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)
_OPEN_TO_ALL = ("/sign-in/", "/setup/", "/preferences/")


class _Middleware:
    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self.get_response = get_response


class PolicyMiddleware(_Middleware):
    def __call__(self, request: HttpRequest) -> HttpResponse:
        # A web page can point a name of its own at this machine, but cannot change the name that it sends.
        port = current_site().port
        if request.META.get("HTTP_HOST") not in (f"127.0.0.1:{port}", f"localhost:{port}"):
            return HttpResponseForbidden(f"http://127.0.0.1:{port}/", "text/plain")
        with timezone.override(local_zone()):
            response = self.get_response(request)
        response.setdefault("Content-Security-Policy", _POLICY)
        response["Cache-Control"] = "no-store"
        response["X-DNS-Prefetch-Control"] = "off"
        return response


class AccessMiddleware(_Middleware):
    """Every address needs an account, unless it is listed here."""

    def __call__(self, request: HttpRequest) -> HttpResponse:
        try:
            admitted = current_site().lone_editor or request.path.startswith(_OPEN_TO_ALL) or signed_in_name(request)
        except GapferryError as error:
            return errors.refused(request, error.message)
        if not admitted:
            return redirect(
                "/sign-in/?" + urlencode({"next": request.get_full_path() if request.method == "GET" else "/"})
            )
        response = self.get_response(request)
        # Changing the language on a question's page leads back to an address that only takes forms.
        return redirect("/") if request.method == "GET" and response.status_code == 405 else response

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        return errors.refused(request, error.message) if isinstance(error, GapferryError) else None
