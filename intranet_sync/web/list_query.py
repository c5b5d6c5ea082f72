"""What a reader has asked to see. The list pages, their CSV, the feed and the API all read it from the address."""

import re
import unicodedata
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from functools import cached_property, lru_cache
from typing import Literal
from urllib.parse import quote_plus

from django.db.models import Q
from django.http import Http404, HttpRequest, QueryDict
from django.utils import timezone

from intranet_sync.ledger.one_way import is_one_way
from intranet_sync.library.models import Issuer, Kind
from intranet_sync.library.reading.cards import CardPage
from intranet_sync.library.reading.filters import Filters
from intranet_sync.library.reading.listing import list_stories
from intranet_sync.library.reading.search.query import MAX_CHARACTERS, Query
from intranet_sync.library.reading.search.results import search, search_warnings
from intranet_sync.library.transactions import storable
from intranet_sync.library.visibility import Viewer
from intranet_sync.outbound import matching
from intranet_sync.outbound.models import SUBSCRIPTION, Submission
from intranet_sync.people import personal
from intranet_sync.web.access import signed_in, visible_submission
from intranet_sync.web.application import current_home
from intranet_sync.web.forms import whole_number
from intranet_sync.web.paging import kept_articles
from shared.errors import InputError
from shared.messages import Message
from shared.notices.numbers import number_key

PAGE_SIZE = 20
_MOST_VALUES = 20
_FACTS = ("issuer", "number")
_DAY = re.compile(r"((?:19|20|21)\d\d)\D{0,2}(\d\d?)\D{0,2}(\d\d?)日?")

# A page links to a neighbouring list for each of perhaps hundreds of sources.
_quoted = lru_cache(maxsize=2048)(quote_plus)


@dataclass(frozen=True)
class ListQuery:
    viewer: Viewer
    parameters: QueryDict
    """The ones that are understood and not blank, without the page number or a token."""
    filters: Filters
    subscription: Submission | None
    first_day: date | None
    last_day: date | None
    marked: Q
    """What it asks of the reader's own marks. Empty if nothing."""

    @classmethod
    def of(cls, request: HttpRequest) -> "ListQuery":
        """Raises InputError for a value that makes no sense, rather than quietly show something else."""
        given = QueryDict(mutable=True)
        for name in ("q", "source", "category", "type", "from", "to", "order", "show", "tag", "subscription", *_FACTS):
            # With enough of a longer search to say where it was cut.
            longest = 2 * MAX_CHARACTERS if name == "q" else MAX_CHARACTERS
            values = (storable(value, longest).strip() for value in request.GET.getlist(name)[:_MOST_VALUES])
            if distinct := list(dict.fromkeys(filter(None, values))):
                given.setlist(name, distinct)
        viewer, token = Viewer.of(request.user), given.get("subscription")
        if token and is_one_way(current_home()):
            raise Http404
        subscription = visible_submission(request, SUBSCRIPTION, token) if token else None
        where = [matching.condition(viewer, subscription)] if subscription else []
        if marked := _marked(request, viewer, given, []):
            where.append(_marked(request, viewer, given, kept) if (kept := kept_articles(request)) else marked)
        if issuers := given.getlist("issuer"):
            where.append(Q(id__in=Issuer.objects.filter(name__in=issuers).values("article")))
        if numbers := given.getlist("number"):
            where.append(Q(number_key__in=list(filter(None, map(number_key, numbers)))))
        _chosen(given, "order", ("relevance", "date", "arrival", "news"))
        first_day, last_day = typed_day(given.get("from")), typed_day(given.get("to"))
        filters = Filters(
            sources=tuple(whole_number(number) or 0 for number in given.getlist("source")),
            categories=tuple(given.getlist("category")),
            kinds=_chosen(given, "type", tuple(Kind)),
            since=_midnight(first_day) if first_day else None,
            before=_midnight(last_day + timedelta(1)) if last_day else None,
            where=Q(*where) if where else None,
        )
        return cls(viewer, given, filters, subscription, first_day, last_day, marked)

    @property
    def text(self) -> str:
        return self.parameters.get("q", "")

    @cached_property
    def query(self) -> Query:
        return Query.parse(self.text)

    @property
    def search_warnings(self) -> list[Message]:
        return search_warnings(self.query) if self.text else []

    @property
    def source_ids(self) -> list[int] | None:
        """The sources that it is narrowed to, if any."""
        return self.filters.source_ids(self.viewer) or (self.subscription and self.subscription.sources) or None

    @property
    def order(self) -> Literal["relevance", "date", "arrival", "news"]:
        order = self.parameters.get("order")
        if self.text:
            return "relevance" if order in (None, "relevance") else "date"
        return "arrival" if order == "arrival" else "news" if order == "news" else "date"

    def page(self, number: int = 1, size: int = PAGE_SIZE) -> CardPage:
        order = self.order
        if order == "relevance" or (order == "date" and self.text):
            return search(self.viewer, self.text, self.filters, order=order, page=number, size=size)
        return list_stories(self.viewer, self.filters, order=order, page=number, size=size)

    @cached_property
    def _lists(self) -> dict[str, list[str]]:
        return dict(self.parameters.lists())

    def changed(self, changes: dict[str, list[str]]) -> str:
        """The query string of a neighbouring list."""
        lists = self._lists | changes
        return "?" + "&".join(f"{name}={_quoted(value)}" for name, values in lists.items() for value in values)

    def toggled(self, name: str, value: str) -> str:
        values = self._lists.get(name, [])
        return self.changed({name: [held for held in values if held != value] if value in values else [*values, value]})


def _marked(request: HttpRequest, viewer: Viewer, given: QueryDict, kept: list[int]) -> Q:
    states = {"unread": personal.unread, "starred": personal.starred}
    return Q(
        *(states[state](signed_in(request), viewer, kept) for state in _chosen(given, "show", tuple(states))),
        *(personal.tagged(signed_in(request), name, viewer, kept) for name in given.getlist("tag")),
    )


def _chosen(given: QueryDict, name: str, choices: tuple[str, ...]) -> tuple[str, ...]:
    if not set(values := given.getlist(name)) <= set(choices):
        raise InputError(
            Message(f"“{name}” must be one of: {', '.join(choices)}.", f"“{name}”的值只能是：{'、'.join(choices)}。")
        )
    return tuple(values)


def typed_day(text: str | None) -> date | None:
    if not text:
        return None
    if parts := _DAY.fullmatch(unicodedata.normalize("NFKC", text)):
        with suppress(ValueError):
            return date(*map(int, parts.groups()))
    raise InputError(
        Message(
            f"“{text[:30]}” is not a date. Write it like 2024-03-05.",
            f"“{text[:30]}”不是日期。请写成 2024-03-05 的形式。",
        )
    )


def _midnight(day: date) -> datetime:
    return datetime.combine(day, time(), timezone.get_current_timezone())
