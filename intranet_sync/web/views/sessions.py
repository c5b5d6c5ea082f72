"""Signing in and out, and making the first administrator."""

from django.contrib.auth import login, logout
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.models import User
from django.contrib.sessions.backends.db import SessionStore
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from intranet_sync.audit.trail import record
from intranet_sync.people.accounts import first_administrator, management
from intranet_sync.people.accounts.roles import Role
from intranet_sync.people.accounts.signing_in import check_credentials
from intranet_sync.web.replies import go_back, notify, posted, reporting_refusal
from shared.errors import InputError
from shared.messages import Message


def address_of(request: HttpRequest) -> str:
    """Waitress has already put the reader's address here, if the request came through the trusted proxy."""
    return str(request.META.get("REMOTE_ADDR", ""))


def new_password(request: HttpRequest) -> str:
    """Raises InputError unless the form's two copies agree."""
    password = request.POST.get("password", "")
    if password != request.POST.get("again"):
        raise InputError(Message("The two passwords differ. Type them again.", "两次输入的密码不一致。请重新输入。"))
    return password


@login_not_required
def sign_in(request: HttpRequest) -> HttpResponse:
    if request.method == "POST":
        with reporting_refusal(request):
            user = check_credentials(posted(request, "name"), request.POST.get("password", ""), address_of(request))
            _begin_session(request, user)
            return go_back(request)
    return render(request, "portal/sign_in.html", {"unclaimed": not management.administrators().exists()})


@require_POST
@login_not_required
def sign_out(request: HttpRequest) -> HttpResponse:
    logout(request)
    return redirect("front")


@login_not_required
def setup(request: HttpRequest, code: str) -> HttpResponse:
    if not first_administrator.is_open(code):
        raise InputError(
            Message(
                "This link has been used or is over a day old. Sign in, or start the portal again for a new link.",
                "此链接已被使用或已超过一天。请登录，或重新启动门户以获取新链接。",
            )
        )
    if request.method == "POST":
        with reporting_refusal(request):
            name = posted(request, "name")
            user = management.create_account(
                name,
                new_password(request),
                roles=[Role.ADMINISTRATOR],
                full_name=posted(request, "full_name"),
                actor=management.plain_name(name),
            )
            _begin_session(request, user)
            notify(
                request,
                Message("You are the administrator. Add your colleagues here.", "您已成为管理员。可在此添加同事。"),
            )
            return redirect("accounts")
    return render(request, "portal/setup.html")


@transaction.atomic
def _begin_session(request: HttpRequest, user: User) -> None:
    SessionStore.clear_expired()
    login(request, user)
    record("sign-in", "done", actor=user.username, address=address_of(request))
