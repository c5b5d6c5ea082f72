"""Audits what a reader takes away. A response that is sent as a download is audited with no call at all."""

from collections.abc import Callable
from email.message import Message as Headers

from django.http import HttpRequest, HttpResponseBase

from intranet_sync.people.takings import VISITOR, record_soon
from intranet_sync.web.forms import address_of

_NOTED = "gapferry.taken"


def note_taken(request: HttpRequest, name: str, **details: object) -> None:
    """For what is shown in the browser yet is a whole file, or to say more than a download's name does."""
    request.META[_NOTED] = {"name": name, **details}


class TakingsMiddleware:
    def __init__(self, get_response: Callable[[HttpRequest], HttpResponseBase]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponseBase:
        response = self.get_response(request)
        is_sent = response.status_code == 200 and request.method != "HEAD"
        if is_sent and (details := request.META.get(_NOTED) or _as_download(response)):
            asked = request.GET.copy()
            asked.pop("token", None)
            record_soon(
                "download",
                "done",
                request.user.get_username() or VISITOR,
                **{"page": request.path, "query": dict(asked.lists()), "address": address_of(request), **details},
            )
        return response


def _as_download(response: HttpResponseBase) -> dict[str, str]:
    if not (disposition := response.get("Content-Disposition", "")).startswith("attachment"):
        return {}
    headers = Headers()
    headers["Content-Disposition"] = disposition
    return {"name": headers.get_filename("")}
