"""An operator's corrections to events. Each is audited, and binds later imports and reindexing."""

import uuid
from collections.abc import Sequence

from django.db.models import QuerySet

from intranet_sync.audit.trail import record
from intranet_sync.library.events.placing import RULINGS
from intranet_sync.library.index.reports import event_label
from intranet_sync.library.models import Article, EventRuling, Report
from intranet_sync.library.models.staging import seeing_staged
from intranet_sync.library.transactions import in_batches, set_mark, writing
from shared.errors import InputError
from shared.messages import Message


def split(articles: Sequence[Article], *, actor: str | None = None) -> None:
    """Make an event of these articles and their reprints, apart from the rest. Raises InputError."""
    with writing(), seeing_staged(False):
        stories = Article.objects.filter(item__in=[one.item for one in articles]).values("story")
        leaving = Report.objects.filter(article__story__in=stories)
        staying = Report.objects.filter(event__in=leaving.values("event")).exclude(article__story__in=stories)
        events = set(staying.values_list("event", flat=True))
        if not events:
            raise InputError(
                Message(
                    "Tick the reports that belong to another event, and leave at least one.",
                    "请勾选属于另一事件的报道，并至少留下一篇。",
                )
            )
        _rule(leaving)
        for event in events:
            _rule(Report.objects.filter(event=event))
        record("curate", "event split", actor=actor, urls=[one.url for one in articles])


def merge(article: Article, other: Article, *, actor: str | None = None) -> None:
    """Make one event of the two that these articles are in. Raises InputError."""
    with writing(), seeing_staged(False):
        events = list(Report.objects.filter(article__in=[article, other]).values_list("event", flat=True))
        if article.is_notice or other.is_notice or len(set(events)) < 2:
            raise InputError(
                Message(
                    "These two are one event already, or one of them is a notice, which is never in an event. "
                    "Choose another report.",
                    "这两篇已属于同一事件，或其中一篇是公文（公文不归入事件）。请选择其他报道。",
                )
            )
        _rule(Report.objects.filter(event__in=events))
        record("curate", "events merged", actor=actor, url=article.url, other=other.url)


def _rule(reports: QuerySet[Report]) -> None:
    name = uuid.uuid4().hex
    for batch in in_batches(list(reports.values_list("article", "article__item"))):
        rulings = [EventRuling(item=item, event=event_label(name)) for _, item in batch]
        EventRuling.objects.bulk_create(rulings, update_conflicts=True, unique_fields=["item"], update_fields=["event"])
        Report.objects.filter(article__in=[number for number, _ in batch]).update(
            event=event_label(name), placed=True, waiting=False
        )
    set_mark(RULINGS, name)
