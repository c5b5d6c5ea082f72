"""An article, its revisions, its files and its links."""

from dataclasses import replace

from django.contrib.auth.models import User
from django.http import FileResponse, Http404, HttpRequest, HttpResponse, HttpResponseBase, HttpResponseNotModified
from django.shortcuts import get_object_or_404, redirect, render

from intranet_sync.library.models import Article
from intranet_sync.library.notice_facts import deadlines_in
from intranet_sync.library.reading.article import FullArticle, read_article
from intranet_sync.library.reading.differences import compare
from intranet_sync.library.reading.related import related_stories
from intranet_sync.library.upkeep.old_office import check_before_download
from intranet_sync.library.visibility import Viewer
from intranet_sync.people import personal
from intranet_sync.web.access import article_at, curating_viewer, reading, reading_by_token, visible_article
from intranet_sync.web.application import current_home
from intranet_sync.web.body import body_html
from intranet_sync.web.forms import whole_number
from intranet_sync.web.notice_page import NoticePage
from intranet_sync.web.takings import note_taken
from shared.disarm.filetypes import SNIFFED_BYTES, UNKNOWN, released_name, safe_name
from shared.notices.deadlines import moves
from shared.urls import is_web_url
from shared.web.responses import as_download


def full_article(viewer: Viewer, item: str) -> FullArticle:
    if (found := read_article(viewer, item)) is None:
        raise Http404
    return found


@reading
def article(request: HttpRequest, item: str) -> HttpResponse:
    viewer = curating_viewer(request)
    # The marks come first, so that an amendment that lands in between is not taken as read.
    [marks] = personal.marks_on(request.user, [visible_article(viewer, item)])
    found = full_article(viewer, item)
    marks = _opened(request, found.article, marks)
    notice = NoticePage.of(request.user, found)
    context = {
        "notice": notice,
        "reading": found,
        "article": found.article,
        "body": body_html(notice.html, found.pictures),
        "marks": marks,
        "related": [card.article for card in related_stories(current_home(), Viewer(viewer.barred), found.article)],
    }
    return render(request, "portal/article.html", context)


def _opened(request: HttpRequest, article: Article, marks: personal.Marks) -> personal.Marks:
    """Opening a story reads it. Coming back from one of its own forms does not, or that would undo "mark as unread"."""
    if not isinstance(request.user, User) or marks.read:
        return marks
    came_from = request.headers.get("Referer", "").partition("?")[0]
    if came_from.endswith((article.link, f"{article.link}tags/")) and request.path == article.link:
        return marks
    personal.set_read(request.user, article, True, marks.through)
    return replace(marks, read=True)


@reading
def revisions(request: HttpRequest, item: str) -> HttpResponse:
    """One revision, with what changed from the one before it."""
    viewer = curating_viewer(request)
    [marks] = personal.marks_on(request.user, [visible_article(viewer, item)])
    found = full_article(viewer, item)
    number = whole_number(request.GET.get("number", "")) or len(found.revisions)
    if number > len(found.revisions):
        raise Http404
    if number == len(found.revisions):
        _opened(request, found.article, marks)
    earlier, revision = found.revisions[max(number - 2, 0)], found.revisions[number - 1]
    context = {
        "reading": found,
        "article": found.article,
        "number": number,
        "revision": revision,
        "pictures": revision.pictures.exclude(blob=""),
        "attachments": revision.attachments.exclude(blob=""),
        "paragraphs": compare(earlier, revision),
        "moves": moves(deadlines_in(earlier), deadlines_in(revision)),
    }
    return render(request, "portal/revisions.html", context)


@reading
def link(request: HttpRequest) -> HttpResponse:
    """Where a link in an article leads: to the library's copy if there is one, and never to the outside."""
    url = request.GET.get("url", "")
    if not is_web_url(url):
        raise Http404
    held = article_at(Viewer.of(request.user), url)
    return redirect(held.link) if held else render(request, "portal/link.html", {"url": url})


@reading_by_token
def picture(request: HttpRequest, number: int) -> HttpResponseBase:
    found = get_object_or_404(curating_viewer(request).pictures(), id=number)
    # The browser asks each time, so that a new limit on the source holds at once.
    tag = f'"{found.blob}"'
    unchanged = request.headers.get("If-None-Match") == tag
    response = HttpResponseNotModified() if unchanged else _blob(found.blob, found.media_type)
    response["ETag"] = tag
    return response


@reading_by_token
def attachment(request: HttpRequest, number: int) -> HttpResponseBase:
    found = get_object_or_404(curating_viewer(request).attachments(), id=number)
    if check_before_download(current_home(), found):
        found = get_object_or_404(curating_viewer(request).attachments(), id=number)
    note_taken(request, found.name, url=found.revision.article.url, sha256=found.blob)
    response, name = _blob(found.blob, found.media_type), safe_name(found.name, found.media_type)
    if found.media_type == UNKNOWN:
        with current_home().blobs.path(found.blob).open("rb") as released:
            name = released_name(found.name, found.url, released.read(SNIFFED_BYTES))
    return as_download(response, name)


def _blob(blob: str, media_type: str) -> HttpResponseBase:
    try:
        return FileResponse(current_home().blobs.path(blob).open("rb"), content_type=media_type)
    except FileNotFoundError as error:
        raise Http404 from error
