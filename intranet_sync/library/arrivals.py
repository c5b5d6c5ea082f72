"""The order in which articles came. "New" goes by this, since an isolated machine's clock may be wrong."""

from collections.abc import Iterable
from operator import attrgetter

from intranet_sync.library.models import Article
from intranet_sync.library.transactions import mark, set_mark


def last_arrival() -> int:
    """The highest number given so far, or 0. Every later article gets a higher one, whatever has expired."""
    return int(mark("arrival") or 0)


def number_arrivals(unsaved: Iterable[Article]) -> None:
    """Inside `writing()`. Articles that come together are numbered in the order of their dates."""
    number = last_arrival()
    for article in sorted(unsaved, key=attrgetter("date")):
        article.arrival = number = number + 1
    set_mark("arrival", str(number))
