"""The links beside a list."""

from collections.abc import Iterable
from html import escape

from django import template
from django.utils.safestring import SafeString

from intranet_sync.web.facets import Choice

register = template.Library()

_CURRENT = ' aria-current="true"'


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
