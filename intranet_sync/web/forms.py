"""Reading what a browser sent."""

from django.http import HttpRequest

from shared.errors import InputError
from shared.messages import Message


def posted(request: HttpRequest, name: str, limit: int = 200) -> str:
    """A trimmed form field. Raises InputError when it is over the limit, rather than lose its end."""
    value = request.POST.get(name, "").replace("\0", "").replace("\r\n", "\n").strip()
    if len(value) > limit:
        raise InputError(
            Message(
                f"“{value[:20]}…” is longer than {limit:,} characters. Shorten it.",
                f"“{value[:20]}…”超过了 {limit:,} 个字符。请缩短。",
            )
        )
    return value


def whole_number(text: str) -> int | None:
    """None for anything but a number that every database can hold."""
    return int(text) if text.isdecimal() and len(text) <= 18 else None


def posted_id(request: HttpRequest, name: str) -> int:
    """0, which no row has, for anything but a number."""
    return whole_number(posted(request, name)) or 0


def posted_path(request: HttpRequest, name: str) -> str:
    # Windows' "Copy as path" adds the quotes.
    return posted(request, name, 4000).strip('"“”')


def page_number(request: HttpRequest) -> int:
    return whole_number(request.GET.get("page", "")) or 1


def address_of(request: HttpRequest) -> str:
    """Waitress has already put the reader's address here, if the request came through the trusted proxy."""
    return str(request.META.get("REMOTE_ADDR", ""))


def new_password(request: HttpRequest) -> str:
    """Raises InputError unless the form's two copies agree."""
    password = request.POST.get("password", "")
    if password != request.POST.get("again"):
        raise InputError(Message("The two passwords differ. Type them again.", "两次输入的密码不一致。请重新输入。"))
    return password
