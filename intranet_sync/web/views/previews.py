"""An attachment in the browser, and the pictures of its pages."""

import atexit
from functools import cache

from django.http import Http404, HttpRequest, HttpResponse, HttpResponseNotModified
from django.shortcuts import get_object_or_404, render

from intranet_sync.library.reading import preview as previews
from intranet_sync.web.access import curating_viewer, reading
from intranet_sync.web.application import current_home
from intranet_sync.web.forms import whole_number
from intranet_sync.web.takings import note_taken
from shared.documents.confined import DocumentReader
from shared.documents.settings import Attachments

# A page that is slow to draw holds one of the few threads that readers need.
_DRAWING_SECONDS = 30
_DRAWING_PROCESSES = 2


@reading
def preview(request: HttpRequest, number: int) -> HttpResponse:
    file = get_object_or_404(curating_viewer(request).attachments(), id=number)
    words = request.GET.get("find", "")
    page, part = (whole_number(request.GET.get(name, "")) or 0 for name in ("page", "part"))
    if (shown := previews.preview(file, words, page, part)) is None:
        raise Http404
    article = file.revision.article
    note_taken(request, file.name, url=article.url, sha256=file.blob, page=shown.screen.page)
    return render(request, "portal/preview.html", {"file": file, "article": article, "shown": shown, "words": words})


@reading
def page_picture(request: HttpRequest, number: int, page: int) -> HttpResponse:
    file = get_object_or_404(curating_viewer(request).attachments(), id=number)
    # The browser asks each time, so that a new limit on the source holds at once.
    tag = f'"{file.blob}-{page}"'
    if request.headers.get("If-None-Match") == tag:
        return HttpResponseNotModified(headers={"ETag": tag})
    text, path = previews.text_of(file), current_home().blobs.path(file.blob)
    if not (previews.has_picture(text, page) and path.is_file()):
        raise Http404
    if (picture := _painter().page_picture(path.read_bytes(), text.media_type, page - 1)) is None:
        raise Http404
    note_taken(request, file.name, url=file.revision.article.url, sha256=file.blob, page=page, picture=True)
    return HttpResponse(picture, content_type="image/jpeg", headers={"ETag": tag})


@cache
def _painter() -> DocumentReader:
    painter = DocumentReader(Attachments(timeout_seconds=_DRAWING_SECONDS), processes=_DRAWING_PROCESSES)
    atexit.register(painter.close)
    return painter
