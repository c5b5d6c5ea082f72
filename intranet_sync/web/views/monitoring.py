"""What a monitoring system reads: /health and /metrics (docs/care.md)."""

import sqlite3

from django.contrib.auth.decorators import login_not_required
from django.db import Error
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.views.decorators.http import require_safe

from intranet_sync.database import is_lost
from intranet_sync.library.models import Article
from intranet_sync.operations.status import portal_metrics
from intranet_sync.people.accounts.roles import Role
from intranet_sync.web.access import reading_by_token, requires
from intranet_sync.web.application import current_home
from shared.metrics import CONTENT_TYPE


@login_not_required
@require_safe
def health(request: HttpRequest) -> HttpResponse:
    """Open to all, so it tells nothing of the library."""
    try:
        # An open connection goes on answering from a file that has been deleted.
        if not is_lost(current_home()):
            Article.objects.exists()
            return JsonResponse({"status": "ok"})
    except (Error, sqlite3.Error):
        pass
    return JsonResponse({"status": "database"}, status=503)


@reading_by_token
@requires(Role.OPERATOR)
def metrics(request: HttpRequest) -> HttpResponse:
    return HttpResponse(portal_metrics(current_home()).text(), content_type=CONTENT_TYPE)
