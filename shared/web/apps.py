"""Names this app apart from the portal's own `web`."""

from django.apps import AppConfig


class SharedWeb(AppConfig):
    name = "shared.web"
    label = "shared_web"
