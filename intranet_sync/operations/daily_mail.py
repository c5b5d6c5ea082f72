"""Each reader's daily mail: new matches of their subscriptions, changes to what they follow, and deadlines.

An address may be a list or be forwarded, so a mail holds only articles that are open to everyone.
"""

import logging
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date, timedelta
from typing import NamedTuple

from django.contrib.auth.models import User
from django.db import connection, transaction
from django.db.models import Q
from django.utils import timezone

from intranet_sync.audit.trail import record
from intranet_sync.database import IMPORT_LOCK
from intranet_sync.ferry.shortfalls import shortfalls
from intranet_sync.library.amended import LACKED, in_words
from intranet_sync.library.arrivals import last_arrival
from intranet_sync.library.events.ranking import before_last_day
from intranet_sync.library.events.reading import events_of, origin_of
from intranet_sync.library.models import Article
from intranet_sync.library.reading.amendments import Told, lacked_by, told, visible_amendments
from intranet_sync.library.transactions import in_batches
from intranet_sync.library.visibility import Viewer
from intranet_sync.outbound.wanted import wanted_amendments, wanted_by
from intranet_sync.people import deadlines, mail, personal
from intranet_sync.people.accounts.rechecking import is_still_vouched_for
from intranet_sync.people.models import DailyMail
from intranet_sync.settings.mail import Mail
from intranet_sync.settings.web import Web
from shared.errors import GapferryError, HomeError, InputError
from shared.home import Home
from shared.messages import Message

logger = logging.getLogger(__name__)

_LOCK = "daily-mail"
_MOST_IN_PART = 20
_MOST_CHANGES = 10_000
_DEADLINE_DAYS = 7
_PAUSE_SECONDS = 300
_IMPORT_WAIT_SECONDS = 600


@dataclass
class Sent:
    mails: int = 0
    problems: list[Message] = field(default_factory=list)


def set_daily_mail(home: Home, user: User, typed: str, language: str) -> None:
    """An empty address stops it. Raises InputError."""
    addresses = mail.addresses_in(home, typed)
    if len(addresses) > 1:
        raise InputError(Message("Give one address.", "请只填写一个地址。"))
    start = {"through": before_last_day()}
    with transaction.atomic():
        if addresses:
            wish = {"address": addresses[0], "language": language, "trouble": None}
            DailyMail.objects.update_or_create(user=user, defaults=wish, create_defaults=wish | start)
        else:
            DailyMail.objects.filter(user=user).delete()
        record("daily mail", "set" if addresses else "stopped", actor=user.username, address="".join(addresses))


def send_due(home: Home) -> Sent:
    """To each reader who has had none today and has something to hear. Raises GapferryError if the server fails."""
    sent, today = Sent(), timezone.localdate()
    with home.lock(_LOCK, wait_seconds=60):
        patient_until = time.monotonic() + _IMPORT_WAIT_SECONDS
        for wish in DailyMail.objects.filter(user__is_active=True).exclude(done_on=today).select_related("user"):
            row = DailyMail.objects.filter(user=wish.user)
            # In the middle of an import, the day's one mail would have half the ferry, and call the rest missing.
            with suppress(HomeError), home.lock(IMPORT_LOCK, wait_seconds=max(patient_until - time.monotonic(), 0)):
                pass
            try:
                sent.mails += is_still_vouched_for(home, wish.user) and _send_one(home, wish, today)
            except (InputError, mail.RefusedAddress) as error:
                row.update(done_on=today, trouble=error.message.to_json())
                sent.problems.append(error.message)
            except GapferryError as error:
                row.update(trouble=error.message.to_json())
                raise
    return sent


def keep_sending(home: Home) -> None:
    """For a thread of `portal serve`."""
    while True:
        time.sleep(_PAUSE_SECONDS)
        try:
            settings = home.settings(Mail)
            if settings.host and f"{timezone.localtime():%H:%M}" >= settings.daily_at:
                send_due(home)
        except GapferryError as error:
            logger.warning("daily mail: %s", error.message.en)
        except Exception:
            logger.exception("daily mail failed")
        finally:
            connection.close()


def _send_one(home: Home, wish: DailyMail, today: date) -> bool:
    viewer, through, site = Viewer.of(None), last_arrival(), home.settings(Web).public_url.rstrip("/")
    parts: dict[Message, _Listed] = {
        Message("Changed", "有变动"): _changed(wish, viewer, through),
        **_matches(wish, viewer, through),
        Message("Due soon", "近期截止"): _due(wish.user, viewer, today),
    }
    lines = [line for name, listed in parts.items() if listed for line in _part(name, listed, wish.language, site)]
    # No mail would be taken to mean that nothing was published. Each shortfall is worth one of its own, once.
    short = shortfalls(home, viewer)
    if not lines and set(short.keys) <= set(wish.told):
        if short.keys != wish.told:
            DailyMail.objects.filter(user=wish.user).update(told=short.keys)
        return False
    warnings = [f"{line.in_language(wish.language)}\n" for line in short.told]
    subject = Message(f"Your daily mail, {today}", f"每日邮件 {today}").in_language(wish.language)
    ending = Message("To stop this mail, open Digest in the portal.", "如需停发，请在门户的“每日要情”中设置。")
    text = "\n".join([*warnings, *lines, ending.in_language(wish.language)])
    mail.send(home, mail.Letter([wish.address], subject, text))
    with transaction.atomic():
        # A warning alone leaves the day's mail to come, should the late ferry arrive.
        done = {"through": through, "done_on": today} if lines else {}
        DailyMail.objects.filter(user=wish.user).update(told=short.keys, trouble=None, **done)
        record("daily mail", "sent", actor=wish.user.username, address=wish.address)
    return True


class _Item(NamedTuple):
    article: Article
    label: Message | None = None
    changes: Sequence[Told] = ()


_WITHDRAWN, _REVISED = Message("Withdrawn at source:", "原文已撤下："), Message("Revised:", "有修订：")
_Listed = list[_Item]


def _matches(wish: DailyMail, viewer: Viewer, through: int) -> dict[Message, _Listed]:
    """Each event once."""
    wanted = wanted_by(wish.user, viewer, Q(arrival__gt=wish.through, arrival__lte=through))
    parts: dict[Message, _Listed] = defaultdict(list)
    # An uncorrected reprint's summary may give a deadline that has moved. Its correction is told instead.
    lacked = lacked_by(viewer, wanted)
    wanted = {
        article: name
        for article, name in wanted.items()
        if not any(one.article.id in wanted for one in lacked.get(article, ()))
    }
    for event in sorted(events_of(viewer, wanted, wish.through), key=lambda event: -event.independent):
        new = {story.story for story in event.fresh}
        if first := next((one for one in event.reports if one.id in wanted and one.story in new), None):
            name = wanted[first.id]
            item = _Item(first, LACKED, lacked[first.id][::-1]) if first.id in lacked else _Item(first)
            parts[Message(f"Subscription: {name}", f"订阅：{name}")].append(item)
    return parts


def _due(user: User, viewer: Viewer, today: date) -> _Listed:
    """As the reader has corrected and dismissed them. A date in the news needs a star."""
    starred = personal.starred_stories(user)
    due = deadlines.between(user, viewer, today, today + timedelta(_DEADLINE_DAYS))
    due = [one for one in due if not one.is_in_news or one.article.story in starred]
    once = {(one.article.story, one.date): one for one in due if not one.dismissed}
    return [_Item(one.article, Message(f"By {one.date}:", f"{one.date} 截止：")) for one in once.values()]


def _changed(wish: DailyMail, viewer: Viewer, through: int) -> _Listed:
    """The amendments to what the reader has marked or subscribes to, a story once."""
    since = visible_amendments(viewer).filter(arrival__gt=wish.through, arrival__lte=through).order_by("-arrival")
    stories: dict[int, list[Told]] = defaultdict(list)
    for batch in in_batches(told(since[:_MOST_CHANGES])):
        arrivals = [one.arrival for one in batch]
        followed = personal.followed(wish.user, arrivals, or_read=False)
        followed |= wanted_amendments(wish.user, viewer, arrivals, wish.through)
        for one in batch:
            if one.arrival in followed:
                stories[one.article.story].append(one)
    return [
        _Item(many[0].article, _WITHDRAWN if many[0].what.state == "withdrawn" else _REVISED, many[::-1])
        for many in stories.values()
    ]


def _part(name: Message, listed: _Listed, language: str, site: str) -> Iterator[str]:
    yield f"== {name.in_language(language)} =="
    for article, label, changes in listed[:_MOST_IN_PART]:
        yield f"{label.in_language(language) if label else ''} {article.title} ({origin_of(article)})".lstrip()
        if article.translated_title and language != "en":
            yield f"机器翻译：{article.translated_title} {article.translated_gist}"
        yield from in_words((one.what for one in changes), language) if changes else [article.summary]
        yield from (site + article.link if site else article.url, "")
    if (more := len(listed) - _MOST_IN_PART) > 0:
        yield Message(f"And {more} more in the portal.\n", f"另有 {more} 条，请到门户查看。\n").in_language(language)
