"""Writing a return bundle: the operator sees all that it will hold, then chooses the stick."""

from pathlib import Path

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from bundle_format.payloads.release import Release
from bundle_format.payloads.request import Request
from bundle_format.records import Record
from intranet_sync.ferry import returning
from intranet_sync.ledger.addressees import addressees
from intranet_sync.outbound.describing import facts_of
from intranet_sync.outbound.models import Submission
from intranet_sync.people.accounts.roles import Role
from intranet_sync.settings.outbound import Outbound
from intranet_sync.web.access import requires, signed_in
from intranet_sync.web.application import current_home, offered_sticks
from intranet_sync.web.forms import posted, posted_path
from shared.errors import InputError
from shared.messages import Message
from shared.web.responses import notify, reporting_refusal, warn


@requires(Role.OPERATOR)
def return_bundle(request: HttpRequest) -> HttpResponse:
    if request.method == "POST":
        with reporting_refusal(request):
            _write(request)
            return redirect("ferry")
    context = {**what_would_leave(), "sticks": offered_sticks(), "path": request.POST.get("path", "")}
    return render(request, "outbound/return_bundle.html", context)


def what_would_leave() -> dict[str, object]:
    """The context of outbound/parts/leaving.html."""
    home = current_home()
    settings = home.settings(Outbound)
    previews = [returning.preview(home, agent) for agent in addressees(home)]
    bundles = [(one, [_shown(record, text, settings) for record, text in one.leaving]) for one in previews]
    return {"bundles": bundles}


def _shown(record: Record, description: Message, settings: Outbound) -> dict[str, object]:
    shown: dict[str, object] = {
        "heading": Message(description.en.partition("\n")[0], description.zh.partition("\n")[0])
    }
    for model in (Request, Release):
        if record.kind == model.kind and (facts := facts_of(model.model_validate(record.data()), settings)):
            shown |= {"facts": facts, "submission": Submission.named_by(record.item).first()}
    return {**shown, "line": record.line.decode()}


def _write(request: HttpRequest) -> None:
    home = current_home()
    path = posted(request, "stick", 4000) or posted_path(request, "path")
    if not path or not Path(path).is_absolute() or not Path(path).is_dir():
        raise InputError(
            Message("Give the whole path of a stick or folder that exists.", "请填写已存在的 U 盘或文件夹的完整路径。")
        )
    [agent, *_] = addressees(home, posted(request, "agent") or "-")
    shown, actor = request.POST.get("shown", "").split(), signed_in(request).username
    exported = returning.export(home, Path(path), agent, shown=shown, actor=actor)
    notify(request, exported.summary + Message("The stick is safe to remove.", "U 盘可以安全拔出。"))
    rest = Message("The rest did not fit. Write again, to another stick.", "其余内容放不下。请换一个 U 盘再次写入。")
    for warning in (*exported.warnings, *(() if exported.complete else (rest,))):
        warn(request, warning)
