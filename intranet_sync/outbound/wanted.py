"""Which articles a reader's subscriptions want."""

from collections.abc import Collection
from itertools import islice

from django.contrib.auth.models import User
from django.db.models import Q

from intranet_sync.library.reading.amendments import copies_concerned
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


def wanted_amendments(user: User, viewer: Viewer, arrivals: Collection[int], held_by: int) -> set[int]:
    """Of those amendments, the ones that concern a match that had come by the arrival `held_by`."""
    copies = copies_concerned(arrivals)
    wanted = wanted_by(user, viewer, Q(id__in={article for _, article, _ in copies}, arrival__lte=held_by))
    return {arrival for arrival, article, _ in copies if article in wanted}
