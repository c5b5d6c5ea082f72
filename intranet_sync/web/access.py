"""Who may open a view. One with none of these decorators needs an account."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.models import User
from django.contrib.auth.views import redirect_to_login
from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest, HttpResponseBase, JsonResponse
from django.views.decorators.http import require_safe

from bundle_format.payloads.article import article_item
from intranet_sync.library.models import Article
from intranet_sync.library.visibility import Viewer
from intranet_sync.outbound.models import Submission
from intranet_sync.outbound.permissions import may_see
from intranet_sync.people.accounts.roles import Role, has_role
from intranet_sync.people.accounts.signing_in import check_credentials
from intranet_sync.people.accounts.tokens import owner_of
from intranet_sync.web.application import current_home, web_settings
from intranet_sync.web.forms import address_of
from shared.messages import Message
from shared.urls import canonical, is_web_url
from shared.web.responses import said

View = Callable[..., HttpResponseBase]


def may_read(request: HttpRequest) -> bool:
    return request.user.is_authenticated or web_settings().open_reading


def reading(view: View) -> View:
    """A page that only shows the library: for any account, and for visitors where reading is open."""

    @wraps(view)
    def guarded(request: HttpRequest, **parts: Any) -> HttpResponseBase:
        return view(request, **parts) if may_read(request) else redirect_to_login(request.get_full_path())

    return login_not_required(require_safe(guarded))


def reading_by_token(view: View) -> View:
    """As `reading`, for what programs fetch: a personal token will do in place of a session."""

    @wraps(view)
    def guarded(request: HttpRequest, **parts: Any) -> HttpResponseBase:
        scheme, _, given = request.headers.get("Authorization", "").partition(" ")
        # Most feed readers cannot send a header.
        if secret := given.strip() if scheme.lower() == "bearer" else request.GET.get("token"):
            if (owner := owner_of(current_home(), secret, address_of(request))) is None:
                return _unauthorised()
            request.user = owner
        try:
            return view(request, **parts) if may_read(request) else _unauthorised()
        except PermissionDenied:
            # Where reading is open, a visitor gets as far as asking for stars. A program cannot follow to a sign-in.
            if request.user.is_authenticated:
                raise
            return _unauthorised()

    return login_not_required(require_safe(guarded))


def requires(*roles: Role) -> Callable[[View], View]:
    """For accounts that hold any of the roles."""

    def decorate(view: View) -> View:
        @wraps(view)
        def guarded(request: HttpRequest, **parts: Any) -> HttpResponseBase:
            if not any(has_role(request.user, role) for role in roles):
                raise PermissionDenied
            return view(request, **parts)

        return guarded

    return decorate


def signed_in(request: HttpRequest) -> User:
    if not isinstance(request.user, User):
        raise PermissionDenied
    return request.user


def authenticated(request: HttpRequest, name: str, password_field: str) -> User:
    """The account whose password the form holds. Raises GapferryError."""
    password = request.POST.get(password_field, "")
    return check_credentials(current_home(), web_settings(), name, password, address_of(request))


def curating_viewer(request: HttpRequest) -> Viewer:
    """Operators can still open what was hidden, or nobody could bring it back. Source limits bind them too."""
    return Viewer(Viewer.of(request.user).barred, sees_hidden=has_role(request.user, Role.OPERATOR))


def visible_article(viewer: Viewer, item: str) -> Article:
    """Raises Http404 alike for what is missing and what is not the viewer's to see."""
    if (article := viewer.articles().filter(item=item).first()) is None:
        raise Http404
    return article


def visible_submission(request: HttpRequest, kind: str | None, token: str) -> Submission:
    user, submission = signed_in(request), Submission.objects.filter(token=token).first()
    if submission is None or kind not in (None, submission.kind) or not may_see(user, submission):
        raise Http404
    return submission


def article_at(viewer: Viewer, url: str) -> Article | None:
    """The library's copy of an outside address."""
    return viewer.articles().filter(item=article_item(canonical(url))).first() if is_web_url(url) else None


def _unauthorised() -> JsonResponse:
    reason = Message(
        "Sign in, or send a valid personal token. Make one on the portal's Account page.",
        "请登录，或提供有效的个人令牌。令牌可在门户的“账号”页面创建。",
    )
    return JsonResponse({"error": said(reason)}, status=401, headers={"WWW-Authenticate": "Bearer"})
