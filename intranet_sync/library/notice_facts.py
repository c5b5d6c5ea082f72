"""Keeps an article's facts, with its issuers, deadlines and citations. What the agent stated is kept on the `Copy`."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date

from django.utils import timezone
from pydantic import TypeAdapter

from bundle_format.payloads import article as crossing
from intranet_sync.library.bulk_insert import insert_rows
from intranet_sync.library.derived_facts import Derived, Stated, text_with_rows
from intranet_sync.library.models import Article, Citation, Copy, Deadline, Issuer, Revision
from intranet_sync.library.transactions import storable
from shared.notices import values
from shared.notices.data_fields import bare, is_junk, is_prose
from shared.notices.deadlines import MAX_DEADLINES, MAX_SENTENCE, moves
from shared.notices.issuers import MAX_ISSUERS
from shared.notices.numbers import number_key
from shared.notices.values import Facts

COLUMNS = ("issuer", "document_number", "number_key", "index_number", "written", "effective", "lapses")
"""Those of `Article` that `describe` sets."""

_LONGEST_NAME = 200
_MOST_VALUES = 20
_YEARS = range(1900, 2201)
_STORED = TypeAdapter(Facts)


def stated_facts(payload: crossing.Article) -> object:
    """The payload's facts within their limits, as `Copy.facts` holds them."""

    def name(text: str) -> str:
        return " ".join(storable(text, _LONGEST_NAME).split())

    def day(claimed: date | None) -> date | None:
        return claimed if claimed and claimed.year in _YEARS else None

    facts = Facts(
        issuers=tuple(dict.fromkeys(filter(None, map(name, payload.issuers[:MAX_ISSUERS])))),
        index_number=name(payload.index_number),
        written=day(payload.written),
        effective=day(payload.effective),
        lapses=day(payload.lapses),
        deadlines=tuple(
            values.Deadline(
                one.date,
                storable(one.text, MAX_SENTENCE + 2),
                one.time and one.time.replace(second=0, microsecond=0, tzinfo=None),
                one.counted,
            )
            for one in payload.deadlines[:MAX_DEADLINES]
            if day(one.date)
        ),
    )
    return _STORED.dump_python(facts, mode="json", exclude_defaults=True) or None


def stated_in(copy: Copy) -> Stated:
    facts = _STORED.validate_python(copy.facts) if copy.facts else Facts()
    facts = replace(facts, document_number=copy.document_number) if copy.document_number else facts
    return Stated(facts, timezone.localdate(copy.published or copy.first_seen), bool(copy.published))


def describe(article: Article, facts: Facts) -> None:
    article.issuer = "\n".join(facts.issuers)
    article.document_number, article.number_key = facts.document_number, number_key(facts.document_number)
    article.index_number = facts.index_number
    article.written, article.effective, article.lapses = facts.written, facts.effective, facts.lapses


def drop_junk_fields(copy: Copy, text: str) -> None:
    """Among a notice's Data fields, a 1.0 agent sent counters and pieces of sentences too."""
    bare_text = bare(text)
    kept = [
        [name, found]
        for name, found in copy.fields
        if not is_junk(name, found) and not is_prose(name, found[:_MOST_VALUES], text, bare_text)
    ]
    if len(kept) < len(copy.fields):
        copy.fields = kept
        Copy.objects.filter(id=copy.pk).update(fields=kept)


def deadlines_in(revision: Revision) -> tuple[values.Deadline, ...]:
    """By its text alone, so that two revisions are read alike."""
    return stated_in(revision.copy).read(revision.title, text_with_rows(revision.html)).deadlines


def store(derived: Sequence[tuple[Article, Derived]]) -> None:
    """For at most a few hundred saved articles, in place of the rows that they had."""
    for table in (Issuer, Deadline, Citation):
        table.objects.filter(article__in=[article.id for article, _ in derived]).delete()
    insert_rows(Issuer(article_id=article.id, name=name) for article, one in derived for name in one.facts.issuers)
    insert_rows(
        Citation(article_id=article.id, key=key, repeals=repeals)
        for article, one in derived
        for key, repeals in one.cited.items()
    )
    with_deadlines = [article.id for article, one in derived if one.facts.deadlines]
    revised = set(Revision.objects.filter(article__in=with_deadlines, shown=False).values_list("article", flat=True))
    rows = []
    for article, one in derived:
        moved = _moved(article) if article.id in revised else {}
        for (day, clock), due in {(due.date, due.time): due for due in one.facts.deadlines}.items():
            row = Deadline(article_id=article.id, date=day, time=clock, text=due.text, counted=due.counted)
            if old := moved.get((day, clock)):
                row.earlier_date, row.earlier_time = old.date, old.time
            rows.append(row)
    Deadline.objects.bulk_create(rows)


def _moved(article: Article) -> dict[object, values.Deadline]:
    """For each day and time, the deadline that stood in its place before the revision that brought it."""
    history = Revision.objects.filter(article=article).select_related("copy").order_by("shown", "fetched_at", "-age")
    moved: dict[object, values.Deadline] = {}
    before: tuple[values.Deadline, ...] = ()
    for revision in history.iterator(chunk_size=1):
        after = deadlines_in(revision)
        moved |= {(new.date, new.time): old for old, new in moves(before, after)}
        before = after or before
    return moved
