"""The order in which articles and amendments came. "New" goes by this, since a clock inside may be wrong."""

from collections.abc import Iterable
from operator import attrgetter

from intranet_sync.library.models import Article
from intranet_sync.library.transactions import mark, set_mark


def last_arrival() -> int:
    """The highest number given so far, or 0. Every later article gets a higher one, whatever has expired."""
    return int(mark("arrival") or 0)


def next_arrival() -> int:
    """Inside `writing()`."""
    number = last_arrival() + 1
    set_mark("arrival", str(number))
    return number


def number_arrivals(unsaved: Iterable[Article]) -> None:
    """Inside `writing()`. Articles that come together are numbered in the order of their dates."""
    number = last_arrival()
    for article in sorted(unsaved, key=attrgetter("date")):
        article.arrival = number = number + 1
    set_mark("arrival", str(number))
