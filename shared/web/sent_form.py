"""A form as the browser sent it, so that a later page can send it again."""

from typing import Annotated, Literal, Self
from urllib.parse import urlsplit

from django.conf import settings
from django.http import HttpRequest
from pydantic import AfterValidator, BaseModel, ValidationError

from shared.messages import Message
from shared.web.responses import is_our_path

Password = Literal["current", "password", "again"]
PASSWORDS: dict[Password, Message] = {
    "current": Message("Current password", "当前密码"),
    "password": Message("Password", "密码"),
    "again": Message("Password again", "再次输入密码"),
}
"""These fields are never written into a page. They are asked for again."""

_TOKEN = "csrfmiddlewaretoken"
_NOT_TYPED = ("seen", "confirmed", "next", "action", "on", "items", "hash", "shown")


def _ours(address: str) -> str:
    return address if is_our_path(address) else "/"


class SentForm(BaseModel):
    address: Annotated[str, AfterValidator(_ours)]
    origin: Annotated[str, AfterValidator(_ours)]
    """The page that it was typed on."""
    fields: list[tuple[str, str]]
    passwords: list[Password]
    files: list[tuple[str, str]]
    """Each field that had files, and their names. They must be chosen again."""

    @classmethod
    def of(cls, request: HttpRequest) -> Self:
        referrer = urlsplit(request.headers.get("Referer", "") if is_from_our_page(request) else "")
        page = f"{referrer.path}?{referrer.query}".removesuffix("?")
        return cls(
            address=request.get_full_path(),
            origin=request.POST.get("next") or page,
            fields=[
                (name, text)
                for name, texts in request.POST.lists()
                if name != _TOKEN and name not in PASSWORDS
                for text in texts
            ],
            passwords=[name for name in PASSWORDS if name in request.POST],
            files=[(name, ", ".join(file.name or "" for file in files)) for name, files in request.FILES.lists()],
        )

    @classmethod
    def unpacked(cls, text: str) -> Self | None:
        try:
            return cls.model_validate_json(text)
        except ValidationError:
            return None

    def packed(self) -> str:
        """For one hidden field of another form."""
        return self.model_dump_json()

    def typed(self) -> list[str]:
        """What is worth copying from a form that cannot be sent."""
        return [
            text
            for name, text in self.fields
            if name.partition("-")[0] not in _NOT_TYPED and text.strip() not in ("", "on") and not text.isdecimal()
        ]


def is_form(request: HttpRequest) -> bool:
    return request.method == "POST" and _TOKEN in request.POST


def is_from_our_page(request: HttpRequest) -> bool:
    """By what the browser says. No other site's form may be offered for sending, as if the reader had typed it."""
    try:
        sender = urlsplit(request.headers.get("Origin") or request.headers.get("Referer", ""))
        urlsplit(request.headers.get("Referer", ""))
    except ValueError:
        return False
    ours = (f"{request.scheme}://{request.get_host()}", *settings.CSRF_TRUSTED_ORIGINS)
    return f"{sender.scheme}://{sender.netloc}" in ours
