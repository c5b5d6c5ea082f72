"""The draft's editor. Every button saves what has been typed before it does its own work."""

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect, render
from django.template.loader import render_to_string
from django.views.decorators.http import require_POST

from intranet_sync.library.reading.search.results import search
from intranet_sync.library.visibility import Viewer
from intranet_sync.people.accounts.roles import Role
from intranet_sync.people.digests import editing
from intranet_sync.people.digests.drafting import changed_under, current_draft, is_stale, left_out, redraft
from intranet_sync.people.digests.office import office
from intranet_sync.people.digests.page import open_items, page_of
from intranet_sync.people.digests.template import room_of
from intranet_sync.people.models import Issue
from intranet_sync.people.personal import Marks
from intranet_sync.web.access import requires, signed_in
from intranet_sync.web.application import current_home
from intranet_sync.web.forms import posted, posted_id, whole_number
from intranet_sync.web.views.digest.issues import as_word
from shared.errors import GapferryError
from shared.messages import Message, verbatim
from shared.web.questions import confirm
from shared.web.responses import notify, reporting_refusal, said

_LONGEST = {"headline": 300, "gist": 2000}
_FOUND = 10


def _draft() -> Issue:
    draft = current_draft()
    return draft if draft and not is_stale(draft) else redraft(current_home())


@requires(Role.OPERATOR)
def editor(request: HttpRequest) -> HttpResponse:
    if request.method == "POST":
        with reporting_refusal(request):
            editing.rewrite(posted_id(request, "draft"), _rewrites(request), overwrite="overwrite" in request.POST)
            return _act(request, posted_id(request, "draft"))
        return redirect("draft")
    draft, words = _draft(), request.GET.get("words", "")[:200]
    items = open_items(draft)
    changed = changed_under(items)
    found = [card.article for card in search(Viewer.of(None), words, size=_FOUND).cards] if words.strip() else None
    context = {
        "draft": draft,
        "sections": [
            (
                name,
                [
                    (one, Marks(unheard=tuple(changed.get(one.id, ()))))
                    for one in items
                    if one.section == name and not one.dropped
                ],
            )
            for name in draft.sections
        ],
        "dropped": [item for item in items if item.dropped],
        "words": words,
        "others": left_out(draft) if found is None else found,
    }
    return render(request, "digest/editor.html", context | _preview(draft))


def _preview(draft: Issue) -> dict[str, object]:
    page, room = page_of(draft), room_of(office())
    spare = page.spare_lines(room)
    return {"sheet": page, "spare": spare, "over": -spare, "own_template": room is not None}


def _rewrites(request: HttpRequest) -> list[editing.Rewrite]:
    """Only what differs from what the page showed, so that a stale tab undoes nothing."""
    rewrites = []
    for name in request.POST:
        part, _, number = name.partition("-")
        if part in _LONGEST and (article := whole_number(number)):
            text, was = posted(request, name, _LONGEST[part]), request.POST.get(f"was-{name}", "")
            if text.split() != was.split():
                rewrites.append(editing.Rewrite(article, "headline" if part == "headline" else "gist", was, text))
    return rewrites


def _act(request: HttpRequest, draft: int) -> HttpResponse:
    action, _, argument = posted(request, "action").partition(" ")
    article, found = whole_number(argument) or 0, Issue.objects.get(id=draft)
    match action:
        case "up" | "down":
            editing.move(draft, article, -1 if action == "up" else 1)
        case "drop":
            editing.drop(draft, article)
        case "add":
            editing.add(draft, article)
        case "redraft":
            redraft(current_home())
            notify(request, Message("Drafted again. Your changes are kept.", "已重新起草，您的修改均已保留。"))
        case "download":
            return as_word(found, page_of(found), appendix="appendix" in request.POST)
        case "publish":
            return _publish(request, found)
    return redirect(f"{request.path}#item-{article}" if article else request.path)


def _publish(request: HttpRequest, draft: Issue) -> HttpResponse:
    page = page_of(draft)
    question = Message(
        f"Publish {page.name}? It cannot be changed afterwards.", f"确定发布《{page.name}》？发布后不能再修改。"
    )
    if page.spare_lines(room_of(office())) < 0:
        question += Message("It is longer than one page.", "本期超过了一页。")
    facts = [
        (verbatim(name), verbatim("\n".join(one.lead + one.item.gist for one in entries)))
        for name, entries in page.sections
    ]
    confirm(request, question, Message("Publish", "发布"), facts=facts)
    issue = editing.publish(draft.id, editing.wording_of(page), actor=signed_in(request).username)
    notify(request, Message("The issue is published.", "本期已发布。"))
    return redirect("issue", number=issue.id)


@require_POST
@requires(Role.OPERATOR)
def save(request: HttpRequest) -> HttpResponse:
    """For the page's script, as the editor types."""
    try:
        editing.rewrite(posted_id(request, "draft"), _rewrites(request))
    except GapferryError as error:
        return JsonResponse(
            {"error": said(error.message), "overtaken": isinstance(error, editing.Overtaken)}, status=409
        )
    draft = Issue.objects.get(id=posted_id(request, "draft"))
    return JsonResponse({"preview": render_to_string("digest/preview.html", _preview(draft), request)})


@require_POST
@requires(Role.OPERATOR)
def add(request: HttpRequest) -> HttpResponse:
    with reporting_refusal(request):
        editing.add(_draft().id, posted_id(request, "article"))
    return redirect(f"/digest/draft/#item-{posted_id(request, 'article')}")
