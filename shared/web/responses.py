"""How views answer: tell the reader something, go back, send a file."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import TypeVar

from django.conf import settings
from django.contrib import messages
from django.http import HttpRequest, HttpResponse, HttpResponseBase, HttpResponseRedirect
from django.utils.http import content_disposition_header, url_has_allowed_host_and_scheme
from django.utils.translation import get_language

from shared.errors import GapferryError
from shared.messages import Message

_LONGEST_ADDRESS = 8000

_Response = TypeVar("_Response", bound=HttpResponseBase)


def said(message: Message) -> str:
    """In the language of the page. `str(message)` would give the operator's."""
    return message.in_language(get_language() or "en")


def notify(request: HttpRequest, message: Message) -> None:
    messages.success(request, said(message))


def warn(request: HttpRequest, message: Message) -> None:
    messages.error(request, said(message))


@contextmanager
def reporting_refusal(request: HttpRequest) -> Iterator[None]:
    """Show a GapferryError at the top of the next page, and carry on after the block."""
    try:
        yield
    except GapferryError as error:
        warn(request, error.message)


def go_back(request: HttpRequest, otherwise: str = "/") -> HttpResponseRedirect:
    """To the page that the form's `next` names, if that is one of ours."""
    target = request.POST.get("next") or request.GET.get("next", "")
    return HttpResponseRedirect(target if is_our_path(target) else otherwise)


def is_our_path(target: str) -> bool:
    ours = target.startswith("/") and target.isprintable() and url_has_allowed_host_and_scheme(target, None)
    return ours and len(target.encode()) * 3 < _LONGEST_ADDRESS


def lasting_cookie(request: HttpRequest, name: str) -> str:
    return request.COOKIES.get(f"gapferry_{name}", "")


def set_lasting_cookie(response: HttpResponse, name: str, value: str) -> None:
    secure = settings.SESSION_COOKIE_SECURE
    response.set_cookie(f"gapferry_{name}", value, timedelta(days=365), httponly=True, samesite="Lax", secure=secure)


def download(data: bytes, name: str, media_type: str) -> HttpResponse:
    return as_download(HttpResponse(data, content_type=media_type), name)


def as_download(response: _Response, name: str) -> _Response:
    safe_name = "".join(letter if letter.isprintable() and letter not in '\\/:*?"<>|' else "_" for letter in name)
    response["Content-Disposition"] = content_disposition_header(True, safe_name[-150:]) or "attachment"
    response["Content-Security-Policy"] = "default-src 'none'; sandbox"
    return response
