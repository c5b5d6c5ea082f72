"""Keeps a list of unread, starred or tagged stories still while the reader marks them and turns its pages.

The link to the next page names the cards that were listed, and those pass the filter whatever was marked since.
"""

from typing import NamedTuple

from django.db.models import Q
from django.http import HttpRequest

from intranet_sync.library.models import Article
from intranet_sync.library.reading.cards import CardPage
from intranet_sync.web.forms import whole_number

_MOST_KEPT = 200


class Onward(NamedTuple):
    """For web/pager.html."""

    page: int
    after: str


def kept_articles(request: HttpRequest) -> list[int]:
    return list(filter(None, map(whole_number, request.GET.get("after", "").split(".")[-_MOST_KEPT:])))


def onward(request: HttpRequest, page: CardPage, marked: Q) -> Onward:
    """`marked` is the list's condition on marks, with nothing kept."""
    listed, number = [card.article.id for card in page.cards], page.number + 1
    kept = [article for article in kept_articles(request) if article not in listed]
    if len(kept) + len(listed) > _MOST_KEPT:
        # An address has only so much room. Those that still pass need no name, and a whole page of the others can go.
        kept = list(Article.objects.filter(id__in=kept).exclude(marked).values_list("id", flat=True))
        while len(kept) + len(listed) > _MOST_KEPT:
            kept, number = kept[len(listed) :], number - 1
    return Onward(number, ".".join(map(str, [*kept, *listed])))
