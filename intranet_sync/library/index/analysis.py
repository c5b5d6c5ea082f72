"""All that is worked out from one article's words. It needs no database, so it is done ahead of the write lock."""

from typing import NamedTuple

from intranet_sync.library.derived_facts import Derived, Stated, derive, text_with_rows
from intranet_sync.library.index.profiles import looks_like_notice, profile_of
from intranet_sync.library.index.tokens import document_tokens, notice_tokens
from shared.disarm.markup import body_text
from shared.duplicates.fingerprints.body import Body
from shared.duplicates.fingerprints.fingerprint import Fingerprinter, Sketch
from shared.notices.facts import is_notice
from shared.notices.numbers import search_keys
from shared.text.gists import news_gist, notice_gist


class Material(NamedTuple):
    """Everything that an analysis depends on. So one that was made ahead still holds if its material is equal."""

    title: str
    shown_title: str
    html: str
    stated: Stated
    labels: tuple[str, ...]
    translated_title: str
    translated_gist: str
    file_texts: tuple[str, ...]
    searched_texts: tuple[str, ...]
    earlier_text: str


class Analysis(NamedTuple):
    text: str
    body: Body
    derived: Derived
    is_notice: bool
    summary: str
    profile: bytes | None
    """Packed. None for a notice, and for what is titled like one."""
    tokens: str
    """All but the facets."""
    sketch: Sketch | None


def analyse(material: Material, fingerprinter: Fingerprinter | None = None) -> Analysis:
    title, text = material.title, body_text(material.html)
    body = Body(text)
    rows = text_with_rows(material.html) if "<table" in material.html else text
    # A notice that is only a scan or a file has its facts in the text of that.
    derived = derive(title, rows, material.stated, material.file_texts)
    facts = derived.facts
    of_notice = is_notice(material.shown_title, facts)
    summary = (notice_gist if of_notice else news_gist)(material.shown_title, text)
    profile = None
    if not (looks_like_notice(title) or (of_notice if title == material.shown_title else is_notice(title, facts))):
        profile = profile_of(title, body, material.translated_title, material.translated_gist).pack()
    labels = "\n".join([*material.labels, *facts.issuers, *filter(None, [facts.index_number])])
    tokens = document_tokens(
        title, body, [*material.searched_texts, labels, *filter(None, [material.earlier_text])], ()
    )
    if asked_for := notice_tokens(facts.issuers, search_keys(facts.document_number)):
        tokens += f" {asked_for}"
    sketch = fingerprinter.sketch(body) if fingerprinter else None
    body.forget_counts()
    return Analysis(text, body, derived, of_notice, summary, profile, tokens, sketch)
