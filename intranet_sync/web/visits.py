"""Keeps a reader's `Visit`: an account's is the same on every computer, and a visitor's is in a cookie."""

import zlib
from base64 import urlsafe_b64decode, urlsafe_b64encode
from datetime import datetime
from itertools import accumulate, pairwise

from django.contrib.auth.models import User
from django.db import transaction
from django.http import HttpRequest, HttpResponse

from intranet_sync.library.arrivals import last_arrival
from intranet_sync.library.events.ranking import before_last_day
from intranet_sync.library.models import Article
from intranet_sync.library.waiting_writes import may_wait
from intranet_sync.people.deferred_writes import write_when_free
from intranet_sync.people.models import Account
from intranet_sync.people.visit import Visit
from shared.web.responses import lasting_cookie, set_lasting_cookie

_FORMAT = "3"
_MOST_NUMBERS = 10_000
_ROOM_IN_A_COOKIE = 1_500  # For each of two lists.
_LONGEST_LIST = 200_000


def last_visit(request: HttpRequest) -> Visit:
    """To a newcomer, the last day's arrivals are new. Pass it through `within` before use."""
    stored = _stored(request.user) if isinstance(request.user, User) else lasting_cookie(request, "visit")
    return _parsed(stored) or Visit(before_last_day(), is_first=True)


def remember(request: HttpRequest, response: HttpResponse, visit: Visit) -> None:
    """A page that is only looked at never waits for an import. If the note is lost, its stories are new once more."""
    if not isinstance(user := request.user, User):
        set_lasting_cookie(response, "visit", _written(visit, _ROOM_IN_A_COOKIE))
    elif request.method == "POST":
        _save(user, visit)
    else:
        write_when_free(_save_written, user, _written(visit, _LONGEST_LIST))


@may_wait
def _save_written(user: User, written: str) -> None:
    _save(user, _parsed(written) or Visit())


@transaction.atomic
def _save(user: User, visit: Visit) -> None:
    joined = visit.joined(_parsed(_stored(user)) or Visit()).within(last_arrival())
    Account.objects.filter(user=user).update(visit=_written(joined, _LONGEST_LIST))


def _stored(user: User) -> str:
    return Account.objects.filter(user=user).values_list("visit", flat=True).first() or ""


def _written(visit: Visit, room: int) -> str:
    lists = (_packed(numbers, room) for numbers in (visit.done, visit.shown))
    at = visit.at.isoformat() if visit.at else ""
    return "|".join([_FORMAT, str(visit.since), *lists, at, "first" * visit.is_first])


def _parsed(stored: str) -> Visit | None:
    try:
        match stored.split("|"):
            case [version, since, done, shown, at, first] if version == _FORMAT:
                return Visit(max(int(since), 0), _unpacked(done), _unpacked(shown), _moment(at), bool(first))
            case ["1", since, seen, at]:
                # Release 1.0 noted times, and not what it had shown. What was new then is new for one more visit.
                return Visit(_arrival_at(_moment(since or seen)), at=_moment(at))
    except (ValueError, zlib.error):
        pass
    return None


def _packed(numbers: frozenset[int], room: int) -> str:
    """The latest that fit. Those that are left out are new again, which is the safe mistake."""
    latest = sorted(numbers)[-_MOST_NUMBERS:]
    while latest:
        steps = " ".join(str(high - low) for low, high in pairwise([0, *latest]))
        if len(packed := urlsafe_b64encode(zlib.compress(steps.encode())).decode()) <= room:
            return packed
        latest = latest[len(latest) // 4 + 1 :]
    return ""


def _unpacked(packed: str) -> frozenset[int]:
    steps = zlib.decompressobj().decompress(urlsafe_b64decode(packed), _LONGEST_LIST)
    return frozenset(accumulate(map(int, steps.split())))


def _arrival_at(moment: datetime | None) -> int:
    if moment is None:
        return 0
    earlier = Article.objects.filter(arrived_at__lte=moment).order_by("-arrival")
    return earlier.values_list("arrival", flat=True).first() or 0


def _moment(text: str) -> datetime | None:
    moment = datetime.fromisoformat(text) if text else None
    if moment and not (moment.tzinfo and 1900 < moment.year < 9000):
        raise ValueError(text)
    return moment
