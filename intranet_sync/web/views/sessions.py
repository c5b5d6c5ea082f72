"""Signing in and out, and making the first administrator."""

from django.contrib.auth import login, logout
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.models import User
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from intranet_sync.library.restored import unconfirmed_backup
from intranet_sync.people.accounts import first_administrator, management
from intranet_sync.people.accounts.signing_in import record_sign_in
from intranet_sync.web.access import authenticated
from intranet_sync.web.forms import address_of, new_password, posted
from shared.messages import Message
from shared.web.questions import Question, ask
from shared.web.responses import go_back, notify, reporting_refusal, warn
from shared.web.sent_form import SentForm

SIGN_OUTS = "sign_outs"
_SEND_NOW = Question(
    Message("You are signed in again", "您已重新登录"),
    Message("The form that you filled in has not been sent yet.", "您刚才填写的表单尚未提交。"),
    Message("Send it now", "现在提交"),
)


@login_not_required
def sign_in(request: HttpRequest) -> HttpResponse:
    waiting = SentForm.unpacked(request.POST.get("waiting", ""))
    if request.method == "POST":
        with reporting_refusal(request):
            user = authenticated(request, posted(request, "name"), "password")
            _begin_session(request, user)
            return ask(request, _SEND_NOW, waiting) if waiting else go_back(request)
    return _sign_in_page(request, waiting)


def sign_in_first(request: HttpRequest) -> HttpResponse:
    """For a form that needs an account and came without one."""
    response = _sign_in_page(request, SentForm.of(request))
    response.status_code = 403
    return response


def _sign_in_page(request: HttpRequest, waiting: SentForm | None) -> HttpResponse:
    if unconfirmed_backup():
        warn(
            request,
            Message("Since a restore, only administrators are served.", "门户刚从备份恢复，目前只对管理员开放。"),
        )
    context = {"unclaimed": not management.administrators().exists(), "waiting": waiting}
    response = render(request, "portal/sign_in.html", context)
    response["Cache-Control"] = "no-store"
    return response


@require_POST
@login_not_required
def sign_out(request: HttpRequest) -> HttpResponse:
    logout(request)
    return redirect("front")


def setup_path() -> str | None:
    code = first_administrator.setup_code()
    return code and reverse("setup", args=[code])


@login_not_required
def setup(request: HttpRequest, code: str) -> HttpResponse:
    first_administrator.require_open(code)
    if request.method == "POST":
        with reporting_refusal(request):
            name, password = posted(request, "name"), new_password(request)
            user = first_administrator.claim(code, name, password, posted(request, "full_name"))
            _begin_session(request, user)
            notify(
                request,
                Message("You are the administrator. Add your colleagues here.", "您已成为管理员。可在此添加同事。"),
            )
            return redirect("accounts")
    return render(request, "portal/setup.html")


@transaction.atomic
def _begin_session(request: HttpRequest, user: User) -> None:
    login(request, user)
    request.session[SIGN_OUTS] = management.sign_outs(user)
    record_sign_in(user, address_of(request))
