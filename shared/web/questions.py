"""A view that cannot go on with a form asks about it, on a page that sends the same form again.

Nothing is stored meanwhile: all that was typed travels in that page. Ask before changing anything, or within a
transaction. `QuestionMiddleware` shows the page, and the site's settings name its frame as `QUESTION_FRAME`.
"""

import hashlib
import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from shared.errors import GapferryError
from shared.messages import Message
from shared.web.sent_form import PASSWORDS, SentForm

Fact = tuple[Message, Message]
"""A label and its value."""


@dataclass(frozen=True)
class Box:
    """A field of the form, shown so that it can be changed."""

    name: str
    label: Message
    text: str


@dataclass
class Question(Exception):
    """Not a GapferryError, so that no view mistakes it for a refusal."""

    heading: Message
    text: Message
    button: Message
    answer: Mapping[str, str] = field(default_factory=dict)
    """Fields that the button adds to the form, in place of any of their names."""
    facts: Sequence[Fact] = ()
    box: Box | None = None
    destroys: bool = False


def digest(value: object) -> str:
    """Of anything that JSON can hold. Other values count by their repr."""
    return hashlib.sha256(json.dumps(value, default=repr, sort_keys=True).encode()).hexdigest()[:32]


def confirm(
    request: HttpRequest, text: Message, button: Message, *, about: object = None, facts: Sequence[Fact] = ()
) -> None:
    """Returns only when this very question was answered. If its words, facts or `about` have changed, it asks again."""
    asked, answered = digest([text, about, facts]), request.POST.get("confirmed", "")
    if asked not in answered.split():
        heading = Message("Are you sure?", "请确认")
        raise Question(heading, text, button, {"confirmed": f"{answered} {asked}".strip()}, facts, destroys=True)


@contextmanager
def correcting(request: HttpRequest, name: str, label: Message) -> Iterator[None]:
    """Show a GapferryError above the field, which still holds what was typed."""
    try:
        yield
    except GapferryError as error:
        box = Box(name, label, request.POST.get(name, ""))
        raise Question(
            Message("Nothing was changed yet", "尚未作任何更改"), error.message, Message("Try again", "重试"), box=box
        ) from error


def ask(request: HttpRequest, question: Question, form: SentForm, status: int = 200) -> HttpResponse:
    replaced = {*question.answer, *([question.box.name] if question.box else [])}
    context = {
        "frame": settings.QUESTION_FRAME,
        "question": question,
        "form": form,
        "hidden": [*((name, text) for name, text in form.fields if name not in replaced), *question.answer.items()],
        "passwords": [(name, PASSWORDS[name]) for name in form.passwords],
    }
    response = render(request, "web/question.html", context, status=status)
    response["Cache-Control"] = "no-store"
    return response


class QuestionMiddleware:
    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        return self.get_response(request)

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        return ask(request, error, SentForm.of(request)) if isinstance(error, Question) else None
