"""Where an administrator sets up the digest."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from intranet_sync.library.events.ranking import WEIGHTS
from intranet_sync.library.visibility import Viewer
from intranet_sync.people import mail
from intranet_sync.people.accounts.roles import Role
from intranet_sync.people.digests import office as setup
from intranet_sync.people.digests import template
from intranet_sync.people.digests.word import MEDIA_TYPE, starting_template
from intranet_sync.people.models import Office
from intranet_sync.web.access import requires, signed_in
from intranet_sync.web.application import current_home
from intranet_sync.web.forms import posted, posted_id
from shared.errors import InputError
from shared.messages import Message, verbatim
from shared.web.questions import confirm, digest
from shared.web.responses import download, notify, reporting_refusal
from shared.web.staleness import require_unchanged

_BLANK_ROWS = 2


@requires(Role.ADMINISTRATOR)
def settings(request: HttpRequest) -> HttpResponse:
    row = setup.office()
    if request.method == "POST":
        with reporting_refusal(request):
            _change(request, row)
            notify(request, Message("Saved.", "已保存。"))
        return redirect(request.path)
    heading, sections = setup.heading_of(row), setup.sections_of(row)
    if "template" in request.GET:
        return download(bytes(row.template) or starting_template(heading), f"{heading.masthead}.docx", MEDIA_TYPE)
    sources = Viewer.of(request.user).sources().order_by("name")
    context = {
        "office": row,
        "saved": _saved(row),
        "template_mark": digest(bytes(row.template)),
        "heading": heading,
        "sections": [*sections, *[setup.Section("", setup.Holds.NEWS, 3)] * _BLANK_ROWS][: setup.MOST_SECTIONS],
        "kinds": list(setup.Holds),
        "categories": sorted({source.category for source in sources} | {one.category for one in sections} | {""}),
        "sources": sources,
        "weights": WEIGHTS.items(),
        "marks": " ".join("{{" + heading.say(*names) + "}}" for names in template.MARKS.items()),
        "mail": mail.is_on(current_home()),
    }
    return render(request, "digest/settings.html", context)


def _saved(row: Office) -> list[object]:
    return [row.heading, row.sections, row.recipients]


def _change(request: HttpRequest, row: Office) -> None:
    actor, home = signed_in(request).username, current_home()
    match request.POST.get("action"):
        case "weigh":
            sources = Viewer.of(request.user).sources().filter(id=posted_id(request, "source"))
            setup.weigh_sources(dict.fromkeys(sources, posted_id(request, "weight")), actor=actor)
        case "upload":
            file = request.FILES.get("template")
            if not (data := file.read(template.MOST_BYTES + 1) if file else b""):
                raise InputError(Message("Choose a .docx file that is not empty.", "请选择一个非空的 .docx 文件。"))
            if row.template and posted(request, "replace") != digest(bytes(row.template)):
                raise InputError(
                    Message(
                        "The office has a template already. To replace it, tick that box and upload the file again.",
                        "本单位已有模板。如要替换，请勾选“替换”后重新上传。",
                    )
                )
            template.set_template(home, data, actor=actor)
        case "remove":
            question = Message("Remove the office's template?", "确定删除本单位的模板？")
            confirm(request, question, Message("Remove", "删除"), about=len(row.template))
            template.set_template(home, b"", actor=actor)
        case "save":
            now = setup.heading_of(row)
            facts = [
                (Message("Heading", "报头"), verbatim(f"{now.masthead} {now.signature} {now.report_to} {now.copy_to}")),
                (Message("Sections", "栏目"), verbatim(", ".join(one.name for one in setup.sections_of(row)))),
                (Message("Recipients", "收件人"), verbatim(row.recipients)),
            ]
            require_unchanged(request, _saved(row), facts)
            recipients = mail.addresses_in(home, posted(request, "recipients", 20_000))
            setup.set_up(_heading(request), _sections(request), recipients, actor=actor)


def _line(request: HttpRequest, name: str, limit: int) -> str:
    return " ".join(posted(request, name, limit).split())


def _heading(request: HttpRequest) -> setup.Heading:
    return setup.Heading(
        "en" if request.POST.get("language") == "en" else "zh",
        _line(request, "title", 40),
        _line(request, "office", 60),
        _line(request, "report_to", 300),
        _line(request, "copy_to", 300),
        "one_page" in request.POST,
    )


def _sections(request: HttpRequest) -> list[setup.Section]:
    rows = sorted(range(setup.MOST_SECTIONS), key=lambda row: posted_id(request, f"place-{row}"))
    return [
        setup.Section(
            name,
            posted(request, f"holds-{row}"),
            posted_id(request, f"most-{row}"),
            _line(request, f"terms-{row}", 300),
            posted(request, f"category-{row}", 500),
        )
        for row in rows
        if (name := _line(request, f"name-{row}", 30))
    ]
