"""What every view needs: the agent in the clerk's name, the form's fields, and a question before harm."""

from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.utils.translation import get_language
from django.views.decorators.http import require_POST

from extranet_agent.console.site import current_site
from extranet_agent.operations import accounts
from extranet_agent.operations.agent import Agent
from shared.errors import InputError
from shared.messages import Message
from shared.web.questions import Question, digest
from shared.web.responses import go_back, lasting_cookie, notify, reporting_refusal

ROWS_A_PAGE = 50
THEMES = ("light", "dark", "system")

View = Callable[..., HttpResponse]


def confirm(request: HttpRequest, question: Message, consequence: Message, button: Message) -> None:
    """Returns only once the clerk has agreed to these very words."""
    if request.POST.get("confirmed") != (asked := digest([question, consequence])):
        raise Question(question, consequence, button, {"confirmed": asked}, destroys=True)


def signed_in_name(request: HttpRequest) -> str:
    name = str(request.session.get("name", ""))
    return name if name and request.session["mark"] == accounts.mark_of(Agent(current_site().home), name) else ""


def begin_session(request: HttpRequest, agent: Agent, name: str) -> None:
    request.session.flush()
    request.session.update({"name": name, "mark": accounts.mark_of(agent, name)})


def page(view: View) -> View:
    """The view is given the agent after the request."""

    @wraps(view)
    def opened(request: HttpRequest, **parts: Any) -> HttpResponse:
        with Agent(current_site().home, signed_in_name(request) or None) as agent:
            return view(request, agent, **parts)

    return opened


def action(act: Callable[..., Message | HttpResponse | None]) -> View:
    """A button's view. What it returns or refuses is said on the page that the button was on."""

    @wraps(act)
    def view(request: HttpRequest, agent: Agent, **parts: Any) -> HttpResponse:
        with reporting_refusal(request):
            outcome = act(request, agent, **parts)
            if isinstance(outcome, HttpResponse):
                return outcome
            if outcome:
                notify(request, outcome)
        return go_back(request)

    return require_POST(page(view))


def posted(request: HttpRequest, name: str) -> str:
    return "\n".join(request.POST.getlist(name)).replace("\0", "").replace("\r\n", "\n").strip()


def number_in(text: str) -> int | None:
    return int(text) if text.isdecimal() and len(text) <= 15 else None


def posted_folder(request: HttpRequest) -> Path:
    """The stick whose button was pressed, else the folder that was typed. Raises InputError."""
    # Windows' "Copy as path" adds the quotes.
    folder = Path(posted(request, "stick") or posted(request, "path").strip('"“”'))
    if not folder.is_absolute():
        raise InputError(Message("Give the whole path of the stick or folder.", "请填写 U 盘或文件夹的完整路径。"))
    return folder


def page_context(request: HttpRequest) -> dict[str, Any]:
    theme = lasting_cookie(request, "theme")
    return {
        "site_name": "Gapferry",
        "language": get_language(),
        "theme": theme if theme in THEMES else "",
        "clerk": getattr(request, "session", {}).get("name", ""),
    }
