"""What the library's pages show of the return trip."""

from django import template
from django.contrib.auth.models import User
from django.db.models import QuerySet

from intranet_sync.library.statements import statement
from intranet_sync.library.visibility import Viewer
from intranet_sync.outbound import matching
from intranet_sync.outbound.grades import default_grade
from intranet_sync.outbound.models import ENDED, SUBSCRIPTION, Submission
from intranet_sync.outbound.progress import awaiting, overview
from intranet_sync.web.application import current_home
from intranet_sync.web.views.outbound import common
from shared.urls import canonical

register = template.Library()

_ON_THE_FRONT_PAGE = 3
_STORIES_EACH = 3


@register.simple_tag
def count_awaiting(user: User) -> int:
    return awaiting(user).count()


@register.simple_tag
def subscriptions_of(user: User) -> list[Submission]:
    return [one for one in statement(_standing, user.pk).objects() if not one.content["once"]]


def _standing(user: int) -> QuerySet[Submission]:
    return Submission.objects.filter(owner=user, kind=SUBSCRIPTION).exclude(state=ENDED).order_by("-id")


@register.simple_tag
def newest_matches(user: User) -> list[tuple[Submission, object]]:
    viewer, subscriptions = Viewer.of(user), subscriptions_of(user)[:_ON_THE_FRONT_PAGE]
    return [(one, matching.matches(viewer, one, size=_STORIES_EACH).cards) for one in subscriptions]


@register.inclusion_tag("outbound/parts/fetch.html", takes_context=True)
def fetch_form(context: template.RequestContext, user: User, url: str) -> dict[str, object]:
    asked = Submission.objects.filter(owner=user, kind=SUBSCRIPTION, name=canonical(url)).exclude(state=ENDED).last()
    return {
        "url": url,
        "here": context.request.get_full_path(),
        "asked": asked and overview(current_home(), [asked])[0],
        "form": {"grade": default_grade(user)},
        **common.choices(),
    }
