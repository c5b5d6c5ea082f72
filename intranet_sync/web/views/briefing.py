"""The briefing page. Every button saves what has been typed before it does its own work."""

import secrets

from django.contrib.auth.models import User
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone

from intranet_sync.library.reading.amendments import lacked_by
from intranet_sync.library.reading.article import read_article
from intranet_sync.library.visibility import Viewer
from intranet_sync.people import briefings, personal
from intranet_sync.people.models import Briefing
from intranet_sync.web.access import signed_in
from intranet_sync.web.application import current_home
from intranet_sync.web.forms import posted, whole_number
from shared.messages import Message, verbatim
from shared.web.questions import confirm, correcting, digest
from shared.web.responses import download, notify, said
from shared.web.staleness import newer_text, seen_field

_WORD = "application/vnd.openxmlformats-officedocument.wordprocessingml.document"
_UNTITLED = Message("Briefing", "信息简报")
_REMARK = Message("Your remark", "按语")
_LONGEST_TITLE = 200
_LONGEST_REMARK = 5000
# A download saves the form and leaves its page open. The session notes what that page has saved.
_DOWNLOADED = "briefing-downloaded"


def briefing(request: HttpRequest) -> HttpResponse:
    user = signed_in(request)
    if request.method != "POST":
        picks = briefings.picks_of(user)
        marked = list(zip(picks, personal.marks_on(user, [pick.article for pick in picks]), strict=True))
        context = {"briefing": briefings.briefing_of(user), "picks": marked, "untitled": _UNTITLED}
        return render(request, "portal/briefing.html", {**context, "tab": secrets.token_hex(32)})
    action, _, argument = posted(request, "action").partition(" ")
    number = whole_number(argument) or 0
    with transaction.atomic():
        if action == "clear":
            _confirm_clearing(request, user)
        typed = briefings.Typed() if action == "clear" else _typed(request, user)
        heading = briefings.edit(user, typed, action, number)
    if action == "download":
        names = [name.removeprefix("seen-") for name in request.POST if name.startswith("seen-")]
        saved = {name: digest(_text(request, name)) for name in names}
        request.session[_DOWNLOADED] = {request.POST.get("seen", ""): saved}
        return _as_word(user, heading)
    if action == "save":
        notify(request, Message("The briefing was saved.", "简报已保存。"))
    elif action == "remove":
        notify(
            request,
            Message(
                "Removed. Add the story again, and its remark comes back.", "已移除。再次加入该报道，按语即会恢复。"
            ),
        )
    return redirect(request.path + (f"#pick-{number}" if action in ("up", "down") else ""))


def _confirm_clearing(request: HttpRequest, user: User) -> None:
    picks = briefings.picks_of(user)
    question = Message(
        f"Empty the briefing for good, remarks and all? Stories in it: {len(picks)}.",
        f"确定永久清空简报及全部按语？其中有 {len(picks)} 篇报道。",
    )
    about = [(pick.id, pick.remark) for pick in picks]
    confirm(request, question, Message("Empty it", "清空"), about=about)


def _text(request: HttpRequest, name: str) -> str:
    return posted(request, name, _LONGEST_TITLE if name == "title" else _LONGEST_REMARK)


def _typed(request: HttpRequest, user: User) -> briefings.Typed:
    """What this page has changed, laid over what is saved."""
    downloaded = request.session.get(_DOWNLOADED, {}).get(request.POST.get("seen", ""), {})

    def newer(name: str, label: Message, saved: str) -> str:
        with correcting(request, name, label):
            return newer_text(request, name, label, _text(request, name), saved, downloaded.get(name, ""))

    heading, saved_remarks = briefings.briefing_of(user), briefings.remarks_of(user)
    remarks, homeless = {}, []
    for name in request.POST:
        if (pick := whole_number(name.removeprefix("remark-"))) in saved_remarks:
            remarks[pick] = newer(name, _REMARK, saved_remarks[pick])
        elif pick and (text := _edited(request, name)):
            homeless.append((_REMARK, verbatim(text)))
    if homeless:
        question = Message(
            "These remarks belong to stories that have left the briefing, so they cannot be saved. Copy what you need.",
            "以下按语所属的报道已不在简报中，因此无法保存。如有需要，请先复制。",
        )
        confirm(request, question, Message("Save the rest", "保存其余内容"), facts=homeless)
    return briefings.Typed(
        newer("title", Message("Title", "标题"), heading.title),
        newer("introduction", Message("Introduction", "导语"), heading.introduction),
        bool(newer("full_text", Message("Include the full text", "包含全文"), "on" * heading.full_text)),
        remarks,
    )


def _edited(request: HttpRequest, name: str) -> str:
    text = _text(request, name)
    return "" if request.POST.get(seen_field(name)) == digest(text) else text


def _as_word(user: User, heading: Briefing) -> HttpResponse:
    from intranet_sync.web.exports.word import briefing_document

    viewer = Viewer.of(user)
    heading.title = heading.title or said(_UNTITLED)
    stories = [
        (found, pick.remark) for pick in briefings.picks_of(user) if (found := read_article(viewer, pick.article.item))
    ]
    lacked = lacked_by(viewer, [found.article.id for found, _ in stories])
    document = briefing_document(heading, user.first_name or user.username, stories, current_home().blobs, lacked)
    return download(document, f"{heading.title} {timezone.localdate()}.docx", _WORD)
