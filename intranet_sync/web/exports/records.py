"""Articles' fields as one table: a row for each article, a column for each field's name."""

from dataclasses import dataclass, replace
from itertools import islice

from django.db.models import Q

from intranet_sync.library.models import Article, Kind, Revision
from intranet_sync.library.reading.search.query import Query
from intranet_sync.library.reading.search.results import matching_articles
from intranet_sync.library.transactions import in_batches
from intranet_sync.web.list_query import ListQuery


@dataclass(frozen=True)
class Records:
    names: list[str]
    rows: list[tuple[Article, list[str]]]

    @classmethod
    def of(cls, ids: list[int]) -> "Records":
        found: dict[int, tuple[Article, dict[str, list[str]]]] = {}
        for batch in in_batches(ids):
            shown = (
                Revision.objects.filter(article__in=batch, shown=True).select_related("article", "copy").defer("html")
            )
            found |= {revision.article_id: (revision.article, dict(revision.copy.fields)) for revision in shown}
        ordered = [found[number] for number in ids if number in found]
        names = list(dict.fromkeys(name for _, fields in ordered for name in fields))
        return cls(names, [(one, ["; ".join(fields.get(name, ())) for name in names]) for one, fields in ordered])


def record_ids(asked: ListQuery, start: int, count: int, *, loosened: bool) -> list[int]:
    """Newest first. Reprints are not folded: two records can differ in one figure."""
    filters = replace(asked.filters, kinds=(Kind.RECORD,))
    if asked.filters.kinds:
        filters = replace(asked.filters, where=Q(kinds__contains=Kind.RECORD) & (asked.filters.where or Q()))
    if asked.text:
        query = Query.parse(asked.text)
        matching = matching_articles(asked.viewer, query.loosened() if loosened else query, filters)
        return list(islice(matching, start, start + count))
    articles = filters.articles(asked.viewer).order_by("-date", "-id")
    return list(articles.values_list("id", flat=True)[start : start + count])
