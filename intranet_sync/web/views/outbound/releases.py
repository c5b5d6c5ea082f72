"""Notes and files that a user wants to send out."""

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from bundle_format.payloads.release import LONGEST_NOTE, LONGEST_TITLE, MOST_FILES, Parcel, ReleasedFile
from intranet_sync.outbound import submissions
from intranet_sync.outbound.grades import default_grade, set_default_grade
from intranet_sync.outbound.input import visible
from intranet_sync.outbound.models import RELEASE, Submission
from intranet_sync.outbound.release_files import store_file
from intranet_sync.settings.outbound import Outbound
from intranet_sync.web.access import signed_in, visible_submission
from intranet_sync.web.application import current_home
from intranet_sync.web.forms import posted
from intranet_sync.web.views.outbound import common
from shared.errors import InputError
from shared.messages import Message
from shared.web.responses import download, go_back, notify, reporting_refusal


def listing(request: HttpRequest) -> HttpResponse:
    user = signed_in(request)
    rows = common.rows_of(request, Submission.objects.filter(owner=user, kind=RELEASE).order_by("-id"))
    return render(request, "outbound/releases.html", {**rows, **common.choices(), "usual": default_grade(user)})


def edit(request: HttpRequest, token: str = "") -> HttpResponse:
    user, old = signed_in(request), common.owned(request, RELEASE, token) if token else None
    form: dict[str, object] = {"grade": default_grade(user)}
    if request.method == "POST":
        common.require_latest(request, old)
        with reporting_refusal(request):
            saved = submissions.submit(current_home(), user, _read_form(request, old), old)
            return redirect(saved.link + "edit/" * ("scan" in request.POST))
        form = dict(request.POST.dict())
    elif old:
        form = {**old.content, "grade": old.grade, "agent": old.agent, "authorised": old.authorised_hash}
    context = {"old": old, "form": form, "settings": current_home().settings(Outbound), "most_files": MOST_FILES}
    dropped = ", ".join(upload.name or "" for upload in request.FILES.getlist("files"))
    typed = {"editable": common.editable(old), "removing": request.POST.getlist("remove"), "dropped": dropped}
    return render(
        request, "outbound/release_form.html", {**context, **typed, **common.choices(), **common.scanned(old)}
    )


def detail(request: HttpRequest, token: str) -> HttpResponse:
    return common.show(request, visible_submission(request, RELEASE, token), {})


def file(request: HttpRequest, token: str, blob: str) -> HttpResponse:
    """By its hash, so that an approver gets the file that the page named, even if the release has been edited since."""
    release = visible_submission(request, RELEASE, token)
    if (found := next((file for file in release.parcel.files if file.blob == blob), None)) is None:
        raise Http404
    return download(current_home().blobs.get(blob), found.name, "application/octet-stream")


@require_POST
def save_default_grade(request: HttpRequest) -> HttpResponse:
    set_default_grade(current_home(), signed_in(request), posted(request, "grade"))
    notify(request, Message("Your default grade was saved.", "默认密级已保存。"))
    return go_back(request, "/releases/")


def _read_form(request: HttpRequest, old: Submission | None) -> submissions.Draft:
    title = " ".join(visible(posted(request, "title", LONGEST_TITLE)).split())
    note = visible(posted(request, "note", LONGEST_NOTE))
    agent, grade = common.posted_agent(request), common.posted_grade(request)
    kept = [file for file in old.parcel.files if file.blob not in request.POST.getlist("remove")] if old else []
    files = tuple(dict.fromkeys((*kept, *_uploads(request, room=MOST_FILES - len(kept)))))
    if not (note or files):
        raise InputError(Message("Write a note, or choose a file.", "请填写正文，或选择文件。"))
    title = title or (files[0].name if files else " ".join(note.split())[:40])
    parcel = Parcel(title=title, note=note, files=files)
    return submissions.Draft(
        title, parcel, agent, grade, authorised="authorised" in request.POST and "scan" not in request.POST
    )


def _uploads(request: HttpRequest, room: int) -> list[ReleasedFile]:
    home, uploads = current_home(), request.FILES.getlist("files")
    most = home.settings(Outbound).max_file_megabytes
    if len(uploads) > room or any((upload.size or 0) > most << 20 for upload in uploads):
        raise InputError(
            Message(
                f"A release takes up to {MOST_FILES} files of {most} MB each. Choose the files again.",
                f"每份外发最多 {MOST_FILES} 个文件，每个不超过 {most} MB。请重新选择文件。",
            )
        )
    return [store_file(home, upload.name or "", upload.read()) for upload in uploads]
