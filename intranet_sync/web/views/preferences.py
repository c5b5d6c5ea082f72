"""Choices that belong to a browser rather than an account, and the help page."""

from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_POST

from intranet_sync.web.access import reading
from intranet_sync.web.context import PREFERENCES
from shared.web.responses import go_back, set_lasting_cookie


@require_POST
@login_not_required
def choose(request: HttpRequest) -> HttpResponse:
    response = go_back(request)
    for name, choices in {**PREFERENCES, "language": dict(settings.LANGUAGES)}.items():
        if (choice := request.POST.get(name, "")) in choices:
            set_lasting_cookie(response, name, choice)
    return response


@reading
def help_page(request: HttpRequest) -> HttpResponse:
    return render(request, "portal/help.html")
