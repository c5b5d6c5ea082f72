"""Noticing that what a form edits was changed after the form was opened.

The template notes what it shows with `{% seen value %}` for a whole form, or `{% seen value "field" %}` for one field.
A request with no such note is taken at its word.
"""

from collections.abc import Sequence

from django import template
from django.http import HttpRequest
from django.utils.html import format_html
from django.utils.safestring import SafeString

from shared.messages import Message, verbatim
from shared.web.questions import Box, Fact, Question, digest

register = template.Library()

_HEADING = Message("This was changed while you were editing", "您编辑期间，内容已被更改")
_KEEP_MINE = Message("Save mine", "保存我的版本")


def seen_field(*name: object) -> str:
    return "-".join(map(str, ("seen", *name)))


@register.simple_tag(takes_context=True)
def seen(context: template.RequestContext, value: object, *name: object) -> SafeString:
    """The parts of a name are joined by hyphens. A form that comes back with a refusal keeps its first note."""
    sent = context.request.POST
    noted = sent.get(seen_field("also", *name)) or sent.get(seen_field(*name)) or digest(value)
    return format_html('<input type="hidden" name="{}" value="{}">', seen_field(*name), noted)


def require_unchanged(request: HttpRequest, saved: object, facts: Sequence[Fact]) -> None:
    """Asks before a form overwrites a later change. `facts` show what is saved now."""
    if request.POST.get(seen_field(), digest(saved)) != digest(saved):
        text = Message(
            "Somebody, or another tab, has saved what is shown below. Saving yours replaces it.",
            "其他人或另一个标签页已保存了以下内容。保存您的版本会将其替换。",
        )
        raise Question(_HEADING, text, _KEEP_MINE, {seen_field(): digest(saved)}, facts, destroys=True)


def newer_text(request: HttpRequest, name: str, label: Message, typed: str, saved: str, shown: str = "") -> str:
    """The typed text or the saved, whichever has changed since the form was opened. Asks if both have.

    `shown` replaces the form's own note, for a page that stayed open when it was saved.
    """
    noted = request.POST.get(seen_field(name))
    if noted is None or typed == saved or digest(saved) in (shown or noted, request.POST.get(seen_field("also", name))):
        return typed
    if digest(typed) == (shown or noted):
        return saved
    mine = set(typed.splitlines())
    lacking = "\n".join(line for line in saved.splitlines() if line not in mine)
    text = Message(
        "Somebody, or another tab, has saved another version. Add to yours whatever you want to keep of it.",
        "其他人或另一个标签页已保存了另一个版本。请把其中需要保留的内容加到您的版本中。",
    )
    nothing = Message("Nothing: yours has all of it.", "没有，您的版本已全部包含。")
    facts = [(Message("Saved, and not in yours", "已保存而您的版本中没有"), verbatim(lacking) if lacking else nothing)]
    answer = {seen_field("also", name): digest(saved)}
    raise Question(_HEADING, text, _KEEP_MINE, answer, facts, Box(name, label, typed))
