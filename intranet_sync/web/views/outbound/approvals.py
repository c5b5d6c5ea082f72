"""The approver's queue, and decisions."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from intranet_sync.outbound import submissions
from intranet_sync.outbound.describing import joined
from intranet_sync.outbound.models import ENDED, Submission
from intranet_sync.outbound.progress import awaiting
from intranet_sync.people.accounts.roles import Role
from intranet_sync.web.access import requires, signed_in, visible_submission
from intranet_sync.web.application import current_home
from intranet_sync.web.forms import posted
from intranet_sync.web.views.outbound import common
from shared.messages import Message
from shared.web.responses import notify, reporting_refusal, warn


@requires(Role.APPROVER)
def queue(request: HttpRequest) -> HttpResponse:
    return render(request, "outbound/approvals.html", common.rows_of(request, awaiting(signed_in(request))))


@requires(Role.APPROVER)
def decided(request: HttpRequest) -> HttpResponse:
    found = Submission.objects.filter(decided_at__isnull=False, blocked=[]).exclude(state=ENDED)
    rows = common.rows_of(request, found.order_by("-decided_at"))
    return render(request, "outbound/approvals.html", {**rows, "decided": True})


@require_POST
@requires(Role.APPROVER)
def decide(request: HttpRequest, token: str) -> HttpResponse:
    home, user, submission = current_home(), signed_in(request), visible_submission(request, None, token)
    with reporting_refusal(request):
        if request.POST.get("decision") != "approve":
            submissions.reject(home, user, submission, posted(request, "reason", 1000))
            notify(request, Message("It was rejected.", "已驳回。"))
        elif blocks := submissions.approve(
            home, user, submission, posted(request, "hash"), posted(request, "grade"), _reasons(request)
        ).blocks:
            warn(request, joined([Message("It cannot be approved.", "无法批准。"), *blocks]))
        else:
            notify(
                request, Message("Approved. It leaves with the next return bundle.", "已批准，将随下一个回程包发出。")
            )
        return redirect("/approvals/")
    # With what was typed: there may be many reasons.
    typed = {hit: request.POST[f"clear-{hit}"] for hit in _passage_ids(request)}
    submission = visible_submission(request, None, token)
    submission.cleared = submission.cleared or typed
    return common.show(request, submission, {"without_matches": True})


def _passage_ids(request: HttpRequest) -> list[str]:
    return [name.removeprefix("clear-") for name in request.POST if name.startswith("clear-")]


def _reasons(request: HttpRequest) -> dict[str, str]:
    return {hit: posted(request, f"clear-{hit}", 1000) for hit in _passage_ids(request)}
