"""The briefing page. Every button saves what has been typed before it does its own work."""

from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone

from intranet_sync.library.reading.article import read_article
from intranet_sync.library.visibility import Viewer
from intranet_sync.people import briefings
from intranet_sync.people.models import Briefing
from intranet_sync.web.access import signed_in
from intranet_sync.web.application import current_home
from intranet_sync.web.forms import posted, whole_number
from shared.messages import Message
from shared.web.responses import download, notify, said

_WORD = "application/vnd.openxmlformats-officedocument.wordprocessingml.document"
_UNTITLED = Message("Briefing", "信息简报")
_LONGEST_REMARK = 5000


def briefing(request: HttpRequest) -> HttpResponse:
    user = signed_in(request)
    if request.method != "POST":
        context = {"briefing": briefings.briefing_of(user), "picks": briefings.picks_of(user), "untitled": _UNTITLED}
        return render(request, "portal/briefing.html", context)
    action, _, argument = posted(request, "action").partition(" ")
    number = whole_number(argument) or 0
    heading = briefings.edit(user, _typed(request, user), action, number)
    if action == "download":
        return _as_word(user, heading)
    if action == "save":
        notify(request, Message("The briefing was saved.", "简报已保存。"))
    return redirect(request.path + (f"#pick-{number}" if action in ("up", "down") else ""))


def _typed(request: HttpRequest, user: User) -> briefings.Typed:
    fields = {pick.id: f"remark-{pick.id}" for pick in briefings.picks_of(user)}
    remarks = {pick: posted(request, name, _LONGEST_REMARK) for pick, name in fields.items() if name in request.POST}
    title, introduction = posted(request, "title"), posted(request, "introduction", _LONGEST_REMARK)
    return briefings.Typed(title, introduction, "full_text" in request.POST, remarks)


def _as_word(user: User, heading: Briefing) -> HttpResponse:
    from intranet_sync.web.exports.word import briefing_document

    viewer = Viewer.of(user)
    heading.title = heading.title or said(_UNTITLED)
    stories = [
        (found, pick.remark) for pick in briefings.picks_of(user) if (found := read_article(viewer, pick.article.item))
    ]
    document = briefing_document(heading, user.first_name or user.username, stories, current_home().blobs)
    return download(document, f"{heading.title} {timezone.localdate()}.docx", _WORD)
