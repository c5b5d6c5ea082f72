"""Finds a subscription's stories in the library, and says why each matched."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime, time, timedelta
from itertools import islice

from django.db.models import Q
from django.utils import timezone

from bundle_format.payloads.article import article_item
from intranet_sync.library.models import Finding
from intranet_sync.library.reading.cards import Card, CardPage
from intranet_sync.library.reading.filters import Filters
from intranet_sync.library.reading.listing import list_stories
from intranet_sync.library.reading.search.query import Query, Term
from intranet_sync.library.reading.search.results import matching_articles, search
from intranet_sync.library.visibility import Viewer
from intranet_sync.outbound.models import Submission
from shared.messages import Message
from shared.urls import host_of

# Browsing takes the matches as a list of ids, and a database limits how many values a query may hold.
_MOST_BROWSED = 5000


def matches(viewer: Viewer, subscription: Submission, page: int = 1, size: int = 20) -> CardPage:
    """Newest first."""
    query, filters = _query(subscription), _filters(viewer, subscription)
    if query:
        found = search(viewer, query, filters, order="date", page=page, size=size)
    else:
        found = list_stories(viewer, filters, page=page, size=size)
    findings = Finding.objects.filter(request=subscription.token, article__in=[card.article.id for card in found.cards])
    brought = set(findings.values_list("article", flat=True))
    return replace(found, cards=[_explained(card, subscription, card.article.id in brought) for card in found.cards])


def condition(viewer: Viewer, subscription: Submission) -> Q:
    """The same matches, as a condition on Article."""
    query, filters = _query(subscription), _filters(viewer, subscription)
    if query:
        return Q(id__in=list(islice(matching_articles(viewer, query, filters), _MOST_BROWSED)))
    return Q(id__in=filters.articles(viewer).values("id"))


def matching_among(viewer: Viewer, subscription: Submission, among: Q) -> Iterator[int]:
    """The ids of the same matches, of the articles that `among` allows."""
    query, filters = _query(subscription), _filters(viewer, subscription)
    filters = replace(filters, where=among & (filters.where or Q()))
    if query:
        return matching_articles(viewer, query, filters)
    return iter(filters.articles(viewer).order_by("-id").values_list("id", flat=True)[:_MOST_BROWSED])


def _query(subscription: Submission) -> Query:
    wish = subscription.wish
    query = Query.of(all_of=wish.all_terms, any_of=wish.any_terms, none_of=wish.none_terms)
    phrases = (Term(phrase, quoted=True) for phrase in wish.phrases)
    return replace(query, groups=(*query.groups, *((phrase,) for phrase in phrases if phrase.tokens)))


def _filters(viewer: Viewer, subscription: Submission) -> Filters:
    wish, where = subscription.wish, None
    if wish.addresses or subscription.sources:
        findings = Finding.objects.exclude(source__in=viewer.barred)
        findings = findings.filter(Q(request=subscription.token) | Q(source__in=subscription.sources))
        where = Q(id__in=findings.values("article")) | Q(item__in=[article_item(one) for one in wish.addresses])
        for address in () if wish.once else wish.addresses:
            where |= Q(url__startswith=address)
    last_day = datetime.combine(wish.ends, time.max, timezone.get_current_timezone()) if wish.ends else None
    return Filters(
        kinds=tuple(subscription.kinds),
        since=timezone.now() - timedelta(days=wish.max_age_days) if wish.max_age_days else None,
        before=last_day,
        where=where,
    )


def _explained(card: Card, subscription: Submission, was_brought: bool) -> Card:
    reasons = [Message("gathered for this subscription", "为本订阅采集")] if was_brought else []
    for source in card.sources:
        if source.id in subscription.sources:
            reasons.append(Message(f"from {source.name}", f"来自 {source.name}"))
    if card.article.url.startswith(subscription.wish.addresses):
        host = host_of(card.article.url)
        reasons.append(Message(f"on {host}", f"位于 {host}"))
    return replace(card, reasons=tuple(reasons))
