"""The console as a Django app. It has templates and static files, and no tables."""

from django.apps import AppConfig


class ConsolePages(AppConfig):
    name = "extranet_agent.console"
