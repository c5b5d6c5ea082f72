"""What a monitoring system reads: /health and /metrics (docs/care.md)."""

from collections import Counter

from django.contrib.auth.decorators import login_not_required
from django.db import Error
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.views.decorators.http import require_safe

from bundle_format.engine.metrics import add_ferry
from intranet_sync.ferry.status import ferry_status
from intranet_sync.library.models import Article, Quarantined, Source
from intranet_sync.library.reading.statistics import totals
from intranet_sync.people.accounts.roles import Role
from intranet_sync.web.access import reading_by_token, requires
from intranet_sync.web.application import current_home
from shared.metrics import CONTENT_TYPE, Gauges


@login_not_required
@require_safe
def health(request: HttpRequest) -> HttpResponse:
    """Open to all, so it tells nothing of the library."""
    try:
        Article.objects.exists()
    except Error:
        return JsonResponse({"status": "database"}, status=503)
    return JsonResponse({"status": "ok"})


@reading_by_token
@requires(Role.OPERATOR)
def metrics(request: HttpRequest) -> HttpResponse:
    gauges, (articles, stories) = Gauges(current_home()), totals()
    quarantined = Quarantined.objects.filter(state=Quarantined.State.HELD).count()
    states = Counter(Source.objects.exclude(state="removed").values_list("state", flat=True))
    gauges.add_library(articles, stories, quarantined, states)
    add_ferry(gauges, ferry_status(current_home()).agents)
    return HttpResponse(gauges.text(), content_type=CONTENT_TYPE)
