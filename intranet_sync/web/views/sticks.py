"""The registered sticks: operators see them, and administrators change them."""

from pathlib import Path

from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from intranet_sync.ferry import sticks
from intranet_sync.people.accounts.roles import Role, has_role
from intranet_sync.web.access import requires, signed_in
from intranet_sync.web.application import current_home, offered_sticks
from intranet_sync.web.forms import posted
from shared.errors import InputError
from shared.messages import Message
from shared.web.questions import confirm
from shared.web.responses import notify, reporting_refusal


@requires(Role.OPERATOR)
def register(request: HttpRequest) -> HttpResponse:
    if request.method == "POST":
        if not has_role(user := signed_in(request), Role.ADMINISTRATOR):
            raise PermissionDenied
        with reporting_refusal(request):
            notify(
                request, _remove(request, user.username) if "remove" in request.POST else _add(request, user.username)
            )
        return redirect(request.path)
    plugged_in = [(place, sticks.name_of(place)) for place in offered_sticks()]
    return render(
        request,
        "portal/ferry/sticks.html",
        {"known": sticks.registered(), "plugged_in": plugged_in, "worth": sticks.WORTH},
    )


def _add(request: HttpRequest, actor: str) -> Message:
    if (place := Path(posted(request, "path", 4000))) not in offered_sticks():
        raise InputError(Message("That stick is no longer plugged in.", "该 U 盘已拔出。"))
    name = sticks.register(current_home(), place, posted(request, "name", 100), actor=actor)
    return Message(f"Registered {name}. Unregistered sticks are refused.", f"已登记 {name}。未登记的 U 盘将被拒绝。")


def _remove(request: HttpRequest, actor: str) -> Message:
    name = posted(request, "remove")
    question = Message(f"Remove “{name}” from the register?", f"确定取消登记“{name}”？")
    if len(sticks.registered()) == 1:
        question += Message("It is the last, so any stick will be taken.", "它是最后一个，取消后任何 U 盘都可使用。")
    confirm(request, question, Message("Remove", "取消登记"))
    return sticks.remove(name, actor=actor)
