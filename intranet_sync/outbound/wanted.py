"""Which articles a reader's subscriptions want."""

from itertools import islice

from django.contrib.auth.models import User
from django.db.models import Q

from intranet_sync.library.visibility import Viewer
from intranet_sync.outbound.matching import matching_among
from intranet_sync.outbound.models import ENDED, SUBSCRIPTION, Submission

_MOST_SUBSCRIPTIONS = 50
_MOST_EACH = 2_000


def wanted_by(user: User, viewer: Viewer, among: Q) -> dict[int, str]:
    """For each matching article, a subscription's name."""
    found = Submission.objects.filter(owner=user, kind=SUBSCRIPTION).exclude(state=ENDED).order_by("-id")
    return {
        article: one.name
        for one in found[:_MOST_SUBSCRIPTIONS]
        for article in islice(matching_among(viewer, one, among), _MOST_EACH)
    }
