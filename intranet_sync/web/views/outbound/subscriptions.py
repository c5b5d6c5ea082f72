"""A reader's subscriptions, and requests for single pages."""

from django.db.models import Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from bundle_format.payloads.request import Wish
from intranet_sync.library.models import KIND_LABELS
from intranet_sync.library.visibility import Viewer
from intranet_sync.outbound import input, matching, submissions
from intranet_sync.outbound.grades import default_grade
from intranet_sync.outbound.models import SUBSCRIPTION, Submission
from intranet_sync.people import personal
from intranet_sync.people.accounts.roles import Role, has_role
from intranet_sync.web.access import signed_in, visible_submission
from intranet_sync.web.application import current_home
from intranet_sync.web.forms import page_number, posted
from intranet_sync.web.views.outbound import common, subscription_form
from shared.web.responses import go_back, reporting_refusal


def listing(request: HttpRequest) -> HttpResponse:
    user = signed_in(request)
    whose = Q(owner=user) | Q(by_command=True) if has_role(user, Role.ADMINISTRATOR) else Q(owner=user)
    subscriptions = Submission.objects.filter(whose, kind=SUBSCRIPTION).order_by("-id")
    return render(request, "outbound/subscriptions.html", common.rows_of(request, subscriptions))


def edit(request: HttpRequest, token: str = "") -> HttpResponse:
    user, old = signed_in(request), common.owned(request, SUBSCRIPTION, token) if token else None
    if request.method == "POST":
        common.require_latest(request, old)
        with reporting_refusal(request):
            return redirect(submissions.submit(current_home(), user, subscription_form.read_form(request), old).link)
        form = request.POST
    elif old:
        form = subscription_form.filled_form(old)
    else:
        form = subscription_form.blank_form(request, default_grade(user))
    context = {
        "old": old,
        "editable": common.editable(old),
        "form": form,
        "chosen": {name: form.getlist(name) for name in ("sources", "kinds", "types")},
        "sources": Viewer.of(user).sources().exclude(state__in=("removed", "paused", "ended")).order_by("name")
        | Viewer.of(user).sources().filter(id__in=old.sources if old else ()),
        "kinds": KIND_LABELS.items(),
        "intervals": subscription_form.INTERVALS.items(),
    }
    return render(request, "outbound/subscription_form.html", {**context, **common.choices()})


def detail(request: HttpRequest, token: str) -> HttpResponse:
    subscription = visible_submission(request, SUBSCRIPTION, token)
    page = matching.matches(Viewer.of(request.user), subscription, page_number(request))
    return common.show(request, subscription, {"page": page, "entries": personal.entries(request.user, page.cards)})


@require_POST
def fetch_page(request: HttpRequest) -> HttpResponse:
    with reporting_refusal(request):
        address = input.address_in(posted(request, "url", 10_000))
        wish = Wish(addresses=(address,), once=True)
        draft = submissions.Draft(
            address, wish, common.posted_agent(request), common.posted_grade(request), authorised=True
        )
        return redirect(submissions.submit(current_home(), signed_in(request), draft).link)
    return go_back(request)
