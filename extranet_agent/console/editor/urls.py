"""The addresses of `agent script edit`: the editor alone, and every path begins with a token."""

from django.urls import re_path

from extranet_agent.console.editor import views

urlpatterns = [re_path(r"^(?P<token>[^/]*)/?(?P<name>.*)$", views.alone)]
