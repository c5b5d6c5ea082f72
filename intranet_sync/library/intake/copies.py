"""Makes and saves the rows of one sender's account of an article."""

from collections.abc import Mapping, Sequence

from django.utils import timezone

from bundle_format.engine.station import Origin
from bundle_format.payloads import article as crossing
from intranet_sync.library.bulk_insert import insert_rows
from intranet_sync.library.contents import insert_contents
from intranet_sync.library.intake.disarming import MAX_LABEL, MAX_URL, moment, reason_json
from intranet_sync.library.intake.history import History
from intranet_sync.library.models import LABELS, Copy, Finding
from intranet_sync.library.notice_facts import stated_facts
from intranet_sync.library.transactions import storable


def copy_of(payload: crossing.Article, origin: Origin) -> Copy:
    """The one place where an article's facts pass from its payload to a row."""
    return Copy(
        sender=origin.sender,
        sender_name=storable(origin.sender_name, MAX_LABEL),
        bundle=origin.bundle,
        key=origin.key,
        imported_at=timezone.now(),
        final_url=storable(payload.final_url, MAX_URL),
        first_seen=moment(payload.first_seen),
        published=payload.published and moment(payload.published),
        fields=[[storable(name), list(map(storable, values))] for name, values in payload.fields.items()],
        snippet_only=reason_json(payload.snippet_only),
        withdrawn_at=payload.withdrawn_at and moment(payload.withdrawn_at),
        facts=stated_facts(payload),
        **{name: storable(getattr(payload, name), MAX_LABEL) for name in LABELS},
    )


def insert_copies(accounts: Sequence[tuple[int, History, crossing.Article]], sources: Mapping[str, int]) -> None:
    """Each with its article's id, and the payload whose findings it has. `sources` is from `source_numbers`."""
    for article, history, _ in accounts:
        history.copy.article_id = article
    insert_rows(history.copy for _, history, _ in accounts)
    for article, history, _ in accounts:
        for content in history.contents:
            content.revision.article_id, content.revision.copy_id = article, history.copy.id
    insert_contents([content for _, history, _ in accounts for content in history.contents])
    insert_rows(
        Finding(
            article_id=article,
            sender=history.copy.sender,
            source_id=sources[finding.source_id],
            query=storable(finding.query, MAX_LABEL),
            request=storable(finding.request, MAX_LABEL),
        )
        for article, history, payload in accounts
        for finding in dict.fromkeys(payload.findings)
    )
