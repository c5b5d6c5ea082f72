"""Pieces of the page's frame."""

import hashlib
from collections.abc import Iterable
from functools import cache
from html import escape
from pathlib import Path

from django import template
from django.template.context import RequestContext
from django.utils.html import format_html
from django.utils.safestring import SafeString

from intranet_sync.web.application import STATIC_FOLDER
from intranet_sync.web.facets import Choice

register = template.Library()

_CURRENT = ' aria-current="true"'


@register.simple_tag
@cache
def asset(name: str) -> str:
    contents = Path(f"{STATIC_FOLDER}/{name}").read_bytes()
    return f"/static/{name}?v={hashlib.sha256(contents).hexdigest()[:10]}"


@register.simple_tag
@cache
def icon(name: str) -> SafeString:
    """One of the symbols in portal/parts/icons.html."""
    return format_html('<svg class="icon" aria-hidden="true"><use href="#icon-{}"/></svg>', name)


@register.simple_tag(takes_context=True)
def current(context: RequestContext, *prefixes: str) -> SafeString:
    """Marks a navigation link when the page's path starts with one of the prefixes. "/" is the front page alone."""
    path = context.request.path
    here = any(path == prefix if prefix == "/" else path.startswith(prefix) for prefix in prefixes)
    return SafeString('aria-current="page"' if here else "")


@register.simple_tag
def choice_links(choices: Iterable[Choice]) -> SafeString:
    """In Python, since a template's loop over hundreds of sources took a tenth of each search."""
    return SafeString(
        "".join(
            f'<a href="{escape(choice.link)}"{_CURRENT * choice.chosen}><span>{escape(choice.label)}</span>'
            + (f"<small>{choice.count:,}</small></a>" if choice.count else "</a>")
            for choice in choices
        )
    )
