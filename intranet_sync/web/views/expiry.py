"""The Expiry page. It removes exactly what it has shown, or else shows again."""

import re
import unicodedata

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from intranet_sync.library.reading.statistics import totals
from intranet_sync.library.upkeep import expiry as expiring
from intranet_sync.people.accounts.roles import Role
from intranet_sync.settings.expiry import Expiry, bytes_in
from intranet_sync.web import background
from intranet_sync.web.access import curating_viewer, requires, signed_in
from intranet_sync.web.application import current_home
from intranet_sync.web.forms import posted
from shared.errors import InputError
from shared.messages import Message
from shared.web.responses import reporting_refusal

_AMOUNT = re.compile(r"\d{1,9}(\.\d{1,9})?")
_NAMED = 10


@requires(Role.ADMINISTRATOR)
def expiry(request: HttpRequest) -> HttpResponse:
    home, due = current_home(), None
    usual = home.settings(Expiry)
    typed = {"days": f"{usual.older_than_days or ''}", "gigabytes": f"{usual.max_gigabytes or ''}"}
    if request.method == "POST":
        with reporting_refusal(request):
            typed = {name: posted(request, name) for name in typed}
            days, gigabytes = map(_amount, typed.values())
            max_bytes = bytes_in(gigabytes)
            due = expiring.due(days, max_bytes)
            if request.POST.get("confirmed") == due.digest:
                work = background.PortalWork(task="expire", actor=signed_in(request).username, shown=due.digest)
                work.older_than_days, work.max_bytes = days, max_bytes
                background.start(home, work)
                return redirect("expiry")
    latest = None if due else background.PortalWork.latest(home)
    newest = list(due.sizes)[-_NAMED:] if due else []
    context = {
        "typed": typed,
        "due": due,
        "changed": due and request.POST.get("confirmed", due.digest) != due.digest,
        "newest": curating_viewer(request).articles().filter(id__in=newest).order_by("-arrived_at", "-id"),
        "totals": totals(),
        "size": expiring.library_bytes(),
        "work": latest if latest and latest.task == "expire" else None,
    }
    return render(request, "portal/manage/expiry.html", context)


def _amount(typed: str) -> float | None:
    if not typed:
        return None
    if not _AMOUNT.fullmatch(plain := unicodedata.normalize("NFKC", typed)):
        raise InputError(
            Message(
                f"“{typed}” is not a number. Write it like 90 or 2.5.", f"“{typed}”不是数字。请写成 90 或 2.5 的形式。"
            )
        )
    return float(plain)
