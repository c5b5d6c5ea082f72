"""The return trip's addresses. None of them exists on a one-way site."""

from django.urls import path

from intranet_sync.outbound.models import RELEASE, SUBSCRIPTION
from intranet_sync.web.views.outbound import approvals, ferry, releases, subscriptions
from intranet_sync.web.views.outbound.common import change_state, two_way

urlpatterns = [
    path("subscriptions/", two_way(subscriptions.listing)),
    path("subscriptions/new/", two_way(subscriptions.edit)),
    path("subscriptions/page/", two_way(subscriptions.fetch_page)),
    path("subscriptions/<slug:token>/", two_way(subscriptions.detail)),
    path("subscriptions/<slug:token>/edit/", two_way(subscriptions.edit)),
    path("subscriptions/<slug:token>/state/", two_way(change_state), {"kind": SUBSCRIPTION}),
    path("releases/", two_way(releases.listing)),
    path("releases/new/", two_way(releases.edit)),
    path("releases/default-grade/", two_way(releases.save_default_grade)),
    path("releases/<slug:token>/", two_way(releases.detail)),
    path("releases/<slug:token>/edit/", two_way(releases.edit)),
    path("releases/<slug:token>/state/", two_way(change_state), {"kind": RELEASE}),
    path("releases/<slug:token>/files/<slug:blob>/", two_way(releases.file)),
    path("approvals/", two_way(approvals.queue)),
    path("approvals/decided/", two_way(approvals.decided)),
    path("approvals/<slug:token>/", two_way(approvals.decide)),
    path("ferry/return/", two_way(ferry.return_bundle)),
]
