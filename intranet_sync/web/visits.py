"""Where "since your last visit" begins.

It goes by the newest arrival that the reader could have seen, not by the clock: an import that was still running
during one visit is then new at the next.
"""

from dataclasses import astuple, dataclass
from datetime import datetime, timedelta

from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse

from intranet_sync.people.models import Account
from intranet_sync.people.personal import set_visit
from shared.web.responses import lasting_cookie, set_lasting_cookie

_FORMAT = "1"
_PAUSE_BETWEEN_VISITS = timedelta(minutes=30)
_NOTE_EVERY = timedelta(minutes=5)


@dataclass(frozen=True)
class Visit:
    since: datetime | None = None
    """What arrived after this is new."""
    seen: datetime | None = None
    at: datetime | None = None

    def continued(self, newest: datetime | None, now: datetime) -> "Visit":
        if self.at is None or now - self.at > _PAUSE_BETWEEN_VISITS:
            return Visit(self.seen, newest, now)
        return self if newest == self.seen and now - self.at < _NOTE_EVERY else Visit(self.since, newest, now)


def last_visit(request: HttpRequest) -> Visit:
    """An account's is the same on every computer; a visitor's is in a cookie."""
    if isinstance(request.user, User):
        stored = Account.objects.filter(user=request.user).values_list("visit", flat=True).first() or ""
    else:
        stored = lasting_cookie(request, "visit")
    try:
        version, since, seen, at = stored.split("|")
        moments = [datetime.fromisoformat(text) if text else None for text in (since, seen, at)]
    except ValueError:
        return Visit()
    sound = all(moment is None or (moment.tzinfo and 1970 < moment.year < 9000) for moment in moments)
    return Visit(*moments) if version == _FORMAT and sound else Visit()


def remember(request: HttpRequest, response: HttpResponse, visit: Visit) -> None:
    stored = "|".join([_FORMAT, *(moment.isoformat() if moment else "" for moment in astuple(visit))])
    if isinstance(user := request.user, User):
        set_visit(user, stored)
    else:
        set_lasting_cookie(response, "visit", stored)
