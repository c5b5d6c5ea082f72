"""Pieces of the page's frame, and the static files of every installed app."""

import hashlib
from functools import cache
from pathlib import Path
from typing import cast
from wsgiref.types import WSGIApplication

from django import template
from django.apps import apps
from django.template.context import RequestContext
from django.utils.html import format_html
from django.utils.safestring import SafeString
from whitenoise import WhiteNoise

register = template.Library()

_YEAR_SECONDS = 365 * 24 * 3600


def with_static_files(application: WSGIApplication) -> WSGIApplication:
    """Pages name each static file with its hash, so a browser may keep it for good."""
    serving = WhiteNoise(application, max_age=_YEAR_SECONDS)
    for folder in _static_folders():
        serving.add_files(folder, prefix="static/")
    return cast(WSGIApplication, serving)


def _static_folders() -> list[Path]:
    return [folder for app in apps.get_app_configs() if (folder := Path(app.path, "static")).is_dir()]


@register.simple_tag
@cache
def asset(name: str) -> str:
    contents = next(path for folder in _static_folders() if (path := Path(f"{folder}/{name}")).is_file()).read_bytes()
    return f"/static/{name}?v={hashlib.sha256(contents).hexdigest()[:10]}"


@register.simple_tag
@cache
def icon(name: str) -> SafeString:
    """One of the symbols in web/icons.html."""
    return format_html('<svg class="icon" aria-hidden="true"><use href="#icon-{}"/></svg>', name)


@register.simple_tag(takes_context=True)
def current(context: RequestContext, *prefixes: str) -> SafeString:
    """Marks a navigation link when the page's path starts with one of the prefixes. "/" is the front page alone."""
    path = context.request.path
    here = any(path == prefix if prefix == "/" else path.startswith(prefix) for prefix in prefixes)
    return SafeString('aria-current="page"' if here else "")
