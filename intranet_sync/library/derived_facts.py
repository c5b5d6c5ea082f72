"""Works out an article's facts from its text. It needs no database, so any process can do it.

What the agent read from the page stands. The stored text gives the rest, which is all of it for an article from a
1.0 agent.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass, fields, replace
from datetime import date
from typing import NamedTuple

from shared.disarm.markup import body_text
from shared.notices.facts import read_facts
from shared.notices.numbers import citations, number_key
from shared.notices.values import Facts

_COVER_NOTE_CHARACTERS = 300
_MOST_FILES = 5
_BETWEEN_CELLS = re.compile(r"</t[dh]>\s*(?=<t[dh]\b)")
_CELL_MARK = "\0"  # No disarmed body has one.


class Stated(NamedTuple):
    """What the agent said of an article."""

    facts: Facts
    day: date
    """When it was published; failing that, first seen."""
    is_dated: bool

    def read(self, title: str, text: str) -> Facts:
        """An old notice may be first seen on any day, so that day is not taken for its own."""
        return read_facts(title, text, self.day if self.is_dated else None, seen=self.day)


@dataclass(frozen=True)
class Derived:
    facts: Facts
    cited: dict[str, bool]
    """The key of each number that it cites, and whether it repeals that document."""


def derive(title: str, text: str, said: Stated, file_texts: Iterable[str] = ()) -> Derived:
    """`file_texts` are read, in order, when `text` is only a cover note: the notice is then a scan or a file."""
    stated = said.facts
    own, texts = said.read(title, text), [text]
    facts = _filled(stated, own)
    if not (said.is_dated or stated.written):
        # The agent had no date from which to tell the year of 9月15日.
        facts = replace(facts, deadlines=own.deadlines or stated.deadlines)
    if len(text) < _COVER_NOTE_CHARACTERS:
        texts += [one for one in file_texts if one][:_MOST_FILES]
        is_signed = bool(facts.written)
        for one in texts[1:]:
            inner = said.read(title, one)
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


def _filled(facts: Facts, others: Facts) -> Facts:
    return Facts(**{one.name: getattr(facts, one.name) or getattr(others, one.name) for one in fields(Facts)})
