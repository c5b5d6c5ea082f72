"""What the pages of subscriptions and releases share: the choice of grade and agent, the table and the page."""

from collections.abc import Mapping
from functools import wraps
from typing import Any

from django.core.paginator import Paginator
from django.db.models import QuerySet
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from intranet_sync.ledger.addressees import addressee
from intranet_sync.ledger.one_way import is_one_way
from intranet_sync.ledger.station import station_of
from intranet_sync.outbound import submissions
from intranet_sync.outbound.checking import approved_payload
from intranet_sync.outbound.describing import facts_of
from intranet_sync.outbound.grades import chosen_grade, grades_of
from intranet_sync.outbound.models import ACTIVE, ENDED, PAUSED, Submission
from intranet_sync.outbound.permissions import manages
from intranet_sync.outbound.progress import overview, progress_of
from intranet_sync.outbound.screening import properties_of, screen
from intranet_sync.people.accounts.roles import Role, has_role
from intranet_sync.settings.outbound import Outbound
from intranet_sync.web.access import View, signed_in, visible_submission
from intranet_sync.web.application import current_home
from intranet_sync.web.forms import page_number, posted
from shared.messages import Message, verbatim
from shared.web.questions import confirm
from shared.web.responses import reporting_refusal
from shared.web.staleness import require_unchanged

_ROWS = 50


def two_way(view: View) -> View:
    """On a one-way site, the page does not exist."""

    @wraps(view)
    def guarded(request: HttpRequest, **parts: Any) -> HttpResponseBase:
        if is_one_way(current_home()):
            raise Http404
        return view(request, **parts)

    return guarded


def owned(request: HttpRequest, kind: str, token: str) -> Submission:
    if (submission := visible_submission(request, kind, token)).owner != signed_in(request):
        raise Http404
    return submission


def editable(old: Submission | None) -> object:
    """All that a submission's form can change, for `{% seen %}`."""
    return old and (old.name, old.agent, old.grade, old.content_hash, old.sources, old.kinds, old.authorised_hash)


def require_latest(request: HttpRequest, old: Submission | None) -> None:
    if old:
        facts = facts_of(approved_payload(old), current_home().settings(Outbound))
        require_unchanged(request, editable(old), [(Message("Name", "名称"), verbatim(old.name)), *facts])


def posted_grade(request: HttpRequest) -> str:
    return chosen_grade(current_home(), posted(request, "grade"))


def posted_agent(request: HttpRequest) -> str:
    return addressee(current_home(), posted(request, "agent") or None)


def choices() -> dict[str, object]:
    """For outbound/parts/grade.html."""
    home = current_home()
    return {"grades": grades_of(home.settings(Outbound)), "agents": list(station_of(home).peers)}


def rows_of(request: HttpRequest, found: QuerySet[Submission]) -> dict[str, object]:
    """For outbound/parts/table.html."""
    page = Paginator(found.select_related("owner"), _ROWS).get_page(page_number(request))
    return {"page": page, "rows": overview(current_home(), page)}


def scanned(submission: Submission | None) -> dict[str, object]:
    """For outbound/parts/screening.html. A subscription that stays inside needs no verdict."""
    if submission is None or submission.state == ENDED or not (submission.is_release or submission.authorised_hash):
        return {}
    screening = screen(current_home(), submission)
    return {
        "screening": screening,
        "hits": [(hit, submission.cleared.get(hit.id, "")) for hit in screening.hits],
        "properties": properties_of(submission.parcel) if submission.is_release else [],
    }


def show(request: HttpRequest, submission: Submission, more: Mapping[str, object]) -> HttpResponse:
    home, user = current_home(), signed_in(request)
    is_owner = submission.owner == user
    may_be_stopped = submission.state != ENDED and not (submission.is_release and submission.report)
    is_open_to_decision = submission.is_undecided or (submission.approved_hash and may_be_stopped)
    context = {
        "submission": submission,
        "progress": progress_of(home, submission),
        **scanned(submission),
        "facts": facts_of(approved_payload(submission), home.settings(Outbound)),
        "agent": next((peer for peer in station_of(home).peers if peer.id == submission.agent), None),
        "may_manage": manages(user, submission) and submission.state != ENDED,
        "may_edit": is_owner and submission.state != ENDED and not (submission.is_release and submission.has_left),
        "may_decide": not is_owner and has_role(user, Role.APPROVER) and is_open_to_decision,
    }
    return render(request, "outbound/submission.html", {**context, **more})


@require_POST
def change_state(request: HttpRequest, kind: str, token: str) -> HttpResponse:
    user, state = signed_in(request), request.POST.get("state", "")
    submission = visible_submission(request, kind, token)
    if not manages(user, submission) or state not in ((ENDED,) if submission.is_release else (ACTIVE, PAUSED, ENDED)):
        raise Http404
    if state == ENDED and submission.is_release:
        question = Message(f"Withdraw “{submission.name}” for good?", f"确定撤回“{submission.name}”？")
        confirm(request, question, Message("Withdraw", "撤回"))
    elif state == ENDED:
        question = Message(
            f"End “{submission.name}” for good? What it brought stays.",
            f"确定结束“{submission.name}”？已采集的内容会保留。",
        )
        confirm(request, question, Message("End", "结束"))
    with reporting_refusal(request):
        submissions.set_state(current_home(), user, submission, state)
    return redirect(submission.link)
