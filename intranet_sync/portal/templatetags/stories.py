"""Pieces of a story that cards and the article page share."""

from django import template
from django.utils.html import format_html_join
from django.utils.safestring import SafeString

from intranet_sync.library.models import Article
from intranet_sync.portal.personal import Marks
from intranet_sync.portal.replies import said
from intranet_sync.portal.templatetags.layout import icon
from shared.messages import Message
from shared.urls import host_of

register = template.Library()

_SWITCH = (
    '<button class="switch" form="act" formaction="{0}{1}/" name="on" value="{2}" aria-pressed="{3}" data-key="{4}" '
    'title="{5}">{6}<span class="{7}">{5}</span></button>'
)


@register.filter
def origin_of(article: Article) -> str:
    return article.origin or host_of(article.url).removeprefix("www.")


@register.simple_tag
def switches(article: Article, marks: Marks, labelled: bool = False) -> SafeString:
    """Written here rather than in a template, because a page has sixty of them."""
    buttons = [
        ("star", marks.starred, "s", Message("Star", "收藏"), "star"),
        ("pick", marks.picked, "b", Message("Add to briefing", "加入简报"), "briefing"),
        ("read", marks.read, "m", Message("Read", "已读"), "check"),
    ]
    return format_html_join(
        "",
        _SWITCH,
        (
            (
                article.link,
                name,
                int(not on),
                str(on).lower(),
                key,
                said(label),
                icon(symbol),
                "" if labelled else "unseen",
            )
            for name, on, key, label, symbol in buttons
        ),
    )
