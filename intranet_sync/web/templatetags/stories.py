"""Pieces of a story that cards and the article page share."""

from collections.abc import Iterable
from functools import cache

from django import template
from django.template.context import RequestContext
from django.utils.html import escape, format_html
from django.utils.safestring import SafeString
from django.utils.translation import get_language

from intranet_sync.library.models import Article, Copy, Source
from intranet_sync.library.reading.article import FullArticle
from intranet_sync.library.reading.cards import Card
from intranet_sync.library.reading.near_copies import near_copies
from intranet_sync.library.visibility import Viewer
from intranet_sync.people.personal import Marks
from shared.messages import Message
from shared.notices.bylines import named_author, named_origin
from shared.text.normalising import has_han
from shared.urls import host_of
from shared.web.layout import icon
from shared.web.responses import said

register = template.Library()

_NAMED_FOR_A_TOPIC = ("keyword", "mail", "imap")
_SWITCHES = {
    "star": ("s", Message("Star", "收藏"), "star"),
    "pick": ("b", Message("Add to briefing", "加入简报"), "briefing"),
    "read": ("m", Message("Read", "已读"), "check"),
}


@register.filter
def origin_of(article: Article, sources: Iterable[Source] | None = None) -> str:
    """The byline. `sources` are those that found it, as this reader sees them; by default, the open ones."""
    if name := ("、" if has_han(article.issuer) else ", ").join(article.issuers) or named_origin(article.origin):
        return name
    if sources is None:
        sources = Source.objects.filter(findings__article=article, limited=False).order_by("name")
    names = (named_origin(source.name) for source in sources if source.kind not in _NAMED_FOR_A_TOPIC)
    return next(filter(None, names), "") or host_of(article.url).removeprefix("www.")


@register.filter
def author_of(copy: Copy) -> str:
    return "" if copy.author == copy.origin else named_author(copy.author)


@register.filter
def why_matched(card: Card) -> str:
    return " · ".join((*card.matched, *map(said, card.reasons)))


@register.inclusion_tag("portal/parts/near_copies.html", takes_context=True)
def differences_from_near_copies(context: RequestContext, reading: FullArticle) -> dict[str, object]:
    viewer, article = Viewer.of(context.request.user), reading.article
    reprints = [reprint for reprint in reading.reprints if not reprint.hidden]
    return {"story": article.story, "copies": near_copies(viewer, article, reading.revision.html, reprints)}


@register.simple_tag
def switches(article: Article, marks: Marks, labelled: bool = False) -> SafeString:
    """Written here rather than in a template, because a page has sixty of them."""
    link, language = escape(article.link), get_language()
    queries = {"read": f"?through={marks.through}"} if marks.through else {}
    return SafeString(
        "".join(
            f'<button formaction="{link}{name}/{queries.get(name, "")}" {_rest_of_switch(name, on, labelled, language)}'
            for name, on in zip(_SWITCHES, (marks.starred, marks.picked, marks.read), strict=True)
        )
    )


@cache
def _rest_of_switch(name: str, on: bool, labelled: bool, language: str) -> str:
    key, label, symbol = _SWITCHES[name]
    return format_html(
        'class="switch" form="act" name="on" value="{value}" aria-pressed="{pressed}" data-key="{key}" '
        'title="{label}">{icon}<span class="{shown}">{label}</span></button>',
        value=int(not on),
        pressed=str(on).lower(),
        key=key,
        label=label.in_language(language),
        icon=icon(symbol),
        shown="" if labelled else "unseen",
    )
