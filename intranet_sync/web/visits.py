"""Where "since your last visit" begins.

It goes by the newest arrival that the reader could have seen, not by the clock: an import that was still running
during one visit is then new at the next.
"""

from dataclasses import dataclass
from datetime import datetime, timedelta

from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse

from intranet_sync.library.models import Article
from intranet_sync.people.models import Account
from intranet_sync.people.personal import set_visit
from shared.web.responses import lasting_cookie, set_lasting_cookie

_FORMAT = "2"
_PAUSE_BETWEEN_VISITS = timedelta(minutes=30)
_NOTE_EVERY = timedelta(minutes=5)
_HIGHEST_ARRIVAL = 1 << 62


@dataclass(frozen=True)
class Visit:
    since: int = 0
    """An article with a higher `arrival` is new. 0 on a first visit."""
    seen: int = 0
    at: datetime | None = None

    def continued(self, newest: int, now: datetime) -> "Visit":
        """A restored library has fewer arrivals than a cookie remembers, and a clock may have been put back."""
        if self.at is None or abs(now - self.at) > _PAUSE_BETWEEN_VISITS:
            return Visit(min(self.seen, newest), newest, now)
        if newest == self.seen and abs(now - self.at) < _NOTE_EVERY:
            return self
        return Visit(min(self.since, newest), newest, now)


def last_visit(request: HttpRequest) -> Visit:
    """An account's is the same on every computer; a visitor's is in a cookie."""
    if isinstance(request.user, User):
        stored = Account.objects.filter(user=request.user).values_list("visit", flat=True).first() or ""
    else:
        stored = lasting_cookie(request, "visit")
    try:
        version, since, seen, at = stored.split("|")
        if version not in (_FORMAT, "1"):
            return Visit()
        arrival = int if version == _FORMAT else _arrival_at
        numbers = [min(max(arrival(text), 0), _HIGHEST_ARRIVAL) if text else 0 for text in (since, seen)]
        return Visit(numbers[0], numbers[1], _moment(at) if at else None)
    except ValueError:
        return Visit()


def remember(request: HttpRequest, response: HttpResponse, visit: Visit) -> None:
    stored = f"{_FORMAT}|{visit.since}|{visit.seen}|{visit.at.isoformat() if visit.at else ''}"
    if isinstance(user := request.user, User):
        set_visit(user, stored)
    else:
        set_lasting_cookie(response, "visit", stored)


def _arrival_at(text: str) -> int:
    """Format 1 names an arrival by its time."""
    earlier = Article.objects.filter(arrived_at__lte=_moment(text)).order_by("-arrived_at", "-arrival")
    return earlier.values_list("arrival", flat=True).first() or 0


def _moment(text: str) -> datetime:
    moment = datetime.fromisoformat(text)
    if not moment.tzinfo or not 1900 < moment.year < 9000:
        raise ValueError(text)
    return moment
