"""Works out an article's facts, and keeps its issuers, deadlines and citations. It runs inside `writing()`.

What the agent read from the page is kept on the `Copy`, and stands. The stored text gives the rest, which is all of
it for an article from a 1.0 agent.
"""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields, replace
from datetime import date

from django.utils import timezone
from pydantic import TypeAdapter

from bundle_format.payloads import article as crossing
from intranet_sync.library.bulk_insert import insert_rows
from intranet_sync.library.models import Article, Citation, Copy, Deadline, Issuer, Revision
from intranet_sync.library.transactions import storable
from shared.disarm.markup import body_text
from shared.notices import values
from shared.notices.deadlines import MAX_DEADLINES, MAX_SENTENCE, moves
from shared.notices.facts import read_facts
from shared.notices.issuers import MAX_ISSUERS
from shared.notices.numbers import citations, number_key
from shared.notices.values import Facts

COLUMNS = ("issuer", "document_number", "number_key", "index_number", "written", "effective", "lapses")
"""Those of `Article` that `Derived.describe` sets."""

_LONGEST_NAME = 200
_COVER_NOTE_CHARACTERS = 300
_MOST_FILES = 5
_YEARS = range(1900, 2201)
_BETWEEN_CELLS = re.compile(r"</t[dh]>\s*(?=<t[dh]\b)")
_CELL_MARK = "\0"  # No disarmed body has one.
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


@dataclass(frozen=True)
class Derived:
    facts: Facts
    cited: dict[str, bool]
    """The key of each number that it cites, and whether it repeals that document."""

    def describe(self, article: Article) -> None:
        facts = self.facts
        article.issuer = "\n".join(facts.issuers)
        article.document_number, article.number_key = facts.document_number, number_key(facts.document_number)
        article.index_number = facts.index_number
        article.written, article.effective, article.lapses = facts.written, facts.effective, facts.lapses


def derive(title: str, text: str, copy: Copy, file_texts: Iterable[str] = ()) -> Derived:
    """`file_texts` are read, in order, when `text` is only a cover note: the notice is then a scan or a file."""
    stated = replace(_STORED.validate_python(copy.facts or {}), document_number=copy.document_number)
    own, texts = _read(title, text, copy), [text]
    facts = _filled(stated, own)
    if not (copy.published or stated.written):
        # The agent had no date from which to tell the year of 9月15日.
        facts = replace(facts, deadlines=own.deadlines or stated.deadlines)
    if len(text) < _COVER_NOTE_CHARACTERS:
        texts += [one for one in file_texts if one][:_MOST_FILES]
        is_signed = bool(facts.written)
        for one in texts[1:]:
            inner = _read(title, one, copy)
            # Under a signed note, a file is another's document, with its own number.
            facts = _filled(facts, Facts(deadlines=inner.deadlines) if is_signed else inner)
    cited: dict[str, bool] = {}
    for citation in citations("\n".join([title, *texts])):
        for _, key in citation.readings:
            cited[key] = cited.get(key, False) or citation.repeals
    cited.pop(number_key(facts.document_number), None)
    return Derived(facts, cited)


def text_with_rows(html: str) -> str:
    """As the agent reads a body: with tabs between a row's cells, so that a column's name speaks for its dates."""
    text = body_text(_BETWEEN_CELLS.sub(_CELL_MARK, html))
    return "\t".join(cell.strip() for cell in text.split(_CELL_MARK))


def _read(title: str, text: str, copy: Copy) -> Facts:
    return read_facts(title, text, timezone.localdate(copy.published or copy.first_seen))


def _filled(facts: Facts, others: Facts) -> Facts:
    return Facts(**{one.name: getattr(facts, one.name) or getattr(others, one.name) for one in fields(Facts)})


def deadlines_in(revision: Revision) -> tuple[values.Deadline, ...]:
    """By its text alone, so that two revisions are read alike."""
    return _read(revision.title, text_with_rows(revision.html), revision.copy).deadlines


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
