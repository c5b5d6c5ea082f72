"""The page on which an administrator confirms a restored portal."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from intranet_sync.library.restored import unconfirmed_backup
from intranet_sync.operations import confirming
from intranet_sync.people.accounts.roles import Role, listed_roles
from intranet_sync.web.access import requires, signed_in
from intranet_sync.web.application import current_home
from intranet_sync.web.forms import posted
from shared.errors import InputError
from shared.messages import Message
from shared.web.responses import notify, reporting_refusal


@requires(Role.ADMINISTRATOR)
def confirm(request: HttpRequest) -> HttpResponse:
    if (made_at := unconfirmed_backup()) is None:
        return redirect("accounts")
    if request.method == "POST":
        with reporting_refusal(request):
            if not {"accounts", "limits", "keys"} <= request.POST.keys():
                raise InputError(
                    Message("Tick each of the three parts once it is right.", "请逐项核对，并勾选全部三项。")
                )
            confirming.confirm(
                current_home(),
                posted(request, "seen"),
                keep_tokens="keep_tokens" in request.POST,
                nothing_limited="nothing_limited" in request.POST,
                actor=signed_in(request).username,
            )
            notify(request, Message("The portal is open to its readers again.", "门户已重新向读者开放。"))
            return redirect("front")
    rights = confirming.rights(current_home())
    people = [(person, listed_roles(person)) for person in rights.accounts]
    return render(request, "portal/manage/restored.html", {"made_at": made_at, "rights": rights, "people": people})
