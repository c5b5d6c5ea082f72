"""The first run, signing in and out, passwords and colleagues."""

from django.conf import settings
from django.contrib.auth.password_validation import CommonPasswordValidator
from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponse
from django.middleware.csrf import rotate_token
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from extranet_agent.console.pages import THEMES, action, begin_session, confirm, page, posted
from extranet_agent.console.site import current_site
from extranet_agent.operations import accounts, setup
from extranet_agent.operations.agent import Agent
from shared.errors import InputError
from shared.messages import Message
from shared.web.responses import go_back, notify, reporting_refusal, set_lasting_cookie


@page
def first_run(request: HttpRequest, agent: Agent, code: str) -> HttpResponse:
    accounts.require_invitation(agent, code)
    is_new = not setup.has_keys(agent.home)
    if request.method == "POST":
        with reporting_refusal(request):
            name, password = accounts.plain_name(posted(request, "name")), _new_password(request)
            if is_new:
                setup.initialise(agent.home.path, name=posted(request, "machine") or "agent", actor=name)
            accounts.accept(agent, code, name, password)
            begin_session(request, agent, name)
            rotate_token(request)
            if is_new:
                notify(
                    request,
                    Message(
                        "The keys are made. Now pair this computer with the portal.",
                        "密钥已生成。下一步：与内网门户配对。",
                    ),
                )
            return redirect("/pairing/" if is_new else "/")
    return render(request, "console/first_run.html", {"is_new": is_new, "has_accounts": accounts.names(agent)})


@page
def sign_in(request: HttpRequest, agent: Agent) -> HttpResponse:
    if request.method == "POST":
        with reporting_refusal(request):
            name = accounts.plain_name(posted(request, "name"))
            current_site().gate.admit(agent, name, request.POST.get("password", ""))
            begin_session(request, agent, name)
            rotate_token(request)
            return go_back(request)
    return render(request, "console/sign_in.html", {"unclaimed": not accounts.names(agent), "clerk": ""})


@require_POST
def sign_out(request: HttpRequest) -> HttpResponse:
    request.session.flush()
    return redirect("/sign-in/")


@require_POST
def preferences(request: HttpRequest) -> HttpResponse:
    response = go_back(request)
    for name, choices in {"theme": THEMES, "language": tuple(dict(settings.LANGUAGES))}.items():
        if (choice := request.POST.get(name, "")) in choices:
            set_lasting_cookie(response, name, choice)
    return response


@page
def listing(request: HttpRequest, agent: Agent) -> HttpResponse:
    return render(request, "console/accounts.html", {"names": accounts.names(agent)})


@action
def change_password(request: HttpRequest, agent: Agent) -> Message:
    name, password = str(agent.actor), _new_password(request)
    current_site().gate.admit(agent, name, request.POST.get("old", ""))
    accounts.set_password(agent, name, password)
    begin_session(request, agent, name)
    return Message("Your password is changed.", "密码已修改。")


@action
def add(request: HttpRequest, agent: Agent) -> Message:
    name = accounts.plain_name(posted(request, "name"))
    accounts.add(agent, name, _new_password(request))
    return Message(f"{name} can now sign in.", f"{name} 现在可以登录了。")


@action
def remove(request: HttpRequest, agent: Agent) -> Message:
    name = posted(request, "name")
    confirm(
        request,
        Message(f"Remove the account of {name}?", f"删除 {name} 的账号？"),
        Message(
            "They are signed out at once. The audit log keeps their name.",
            "对方将立即被退出登录。审计日志中仍保留其姓名。",
        ),
        Message("Remove", "删除"),
    )
    accounts.remove(agent, name)
    return Message(f"Removed {name}.", f"已删除 {name}。")


def _new_password(request: HttpRequest) -> str:
    password = request.POST.get("password", "")
    if password != request.POST.get("again"):
        raise InputError(Message("The two passwords differ. Type them again.", "两次输入的密码不一致。请重新输入。"))
    try:
        CommonPasswordValidator().validate(password)
    except ValidationError:
        raise InputError(
            Message("That password is too common. Choose another.", "该密码过于常见。请换一个。")
        ) from None
    return password
