"""The order in which articles and amendments came. "New" goes by this, since a clock inside may be wrong."""

from collections.abc import Collection
from operator import attrgetter

from django.db.models import F, QuerySet

from intranet_sync.library.models import Article
from intranet_sync.library.transactions import mark, set_mark


def last_arrival() -> int:
    """The highest number given so far, or 0. Every later article gets a higher one, whatever has expired."""
    return int(mark("arrival") or 0)


def next_arrival() -> int:
    """Inside `writing()`."""
    return next_arrivals(1)[0]


def next_arrivals(count: int) -> range:
    """Inside `writing()`."""
    numbers = range(first := last_arrival() + 1, first + count)
    set_mark("arrival", str(numbers.stop - 1))
    return numbers


def number_arrivals(unsaved: Collection[Article]) -> range:
    """Articles that come together are numbered in the order of their dates. `note_arrivals` makes the numbers count."""
    numbers = range(first := last_arrival() + 1, first + len(unsaved))
    for number, article in zip(numbers, sorted(unsaved, key=attrgetter("date")), strict=True):
        article.arrival = number
    return numbers


def note_arrivals(articles: QuerySet[Article], numbers: range) -> None:
    """Inside the `writing()` that shows them. They move up if others were given their numbers meanwhile."""
    if shift := last_arrival() + 1 - numbers.start:
        articles.update(arrival=F("arrival") + shift)
    set_mark("arrival", str(numbers.stop - 1 + shift))
