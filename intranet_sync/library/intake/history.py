"""Joins a sender's new record of an article to what it sent before, so that no text or file is ever dropped.

A later record usually holds the later text. One from a restored agent may hold an older text, or only a snippet.
"""

import heapq
from collections.abc import Collection
from dataclasses import dataclass, field
from datetime import datetime

from django.utils import timezone

from intranet_sync.library.contents import RevisionContent, load_contents
from intranet_sync.library.models import Copy, Revision
from shared.clocks import EARLIEST, SLACK


@dataclass
class History:
    copy: Copy
    contents: list[RevisionContent] = field(default_factory=list)
    """The current one first."""


def load_histories(articles: Collection[int], sender: str) -> dict[int, History]:
    """By article, as rows that can be inserted again once these are deleted."""
    copies = Copy.objects.filter(article__in=articles, sender=sender)
    histories = {copy.article_id: History(copy) for copy in copies}
    for content in load_contents(Revision.objects.filter(copy__in=copies).order_by("age")):
        histories[content.revision.article_id].contents.append(content)
        content.revision.shown = False
        for part in content.parts():
            part.pk = None
    for history in histories.values():
        history.copy.pk = None
    return histories


def joined(held: History, sent: History) -> History:
    later, other = (held, sent) if _is_setback(held, sent) else (sent, held)
    if later is held:
        held.copy.withdrawn_at = sent.copy.withdrawn_at or held.copy.withdrawn_at
    texts: dict[tuple[str, str], list[set[str]]] = {}
    for content in later.contents:
        texts.setdefault(_text(content), []).append(_files(content))
    extra = [one for one in other.contents if not any(_files(one) <= files for files in texts.get(_text(one), ()))]
    # An empty snippet was never a text, and a snippet that came too late was never shown.
    if other.copy.snippet_only and (other is sent or not other.contents[0].revision.html):
        extra = [one for one in extra if one is not other.contents[0] or _files(one)]
    earlier = heapq.merge(later.contents[1:], extra, key=lambda one: one.revision.fetched_at, reverse=True)
    contents = [later.contents[0], *earlier]
    for age, content in enumerate(contents):
        content.revision.age = age
    return History(later.copy, contents)


def _is_setback(held: History, sent: History) -> bool:
    """By what each history knows of the other. Clocks decide only between fetches that know nothing of each other."""
    shown, offered = held.contents[0], sent.contents[0]
    if bool(held.copy.snippet_only) != bool(sent.copy.snippet_only):
        return bool(sent.copy.snippet_only)
    if _fetch(shown) == _fetch(offered):
        return _files(offered) < _files(shown)
    if _fetch(shown) in map(_fetch, sent.contents):
        return False
    if _fetch(offered) in map(_fetch, held.contents):
        return True
    return EARLIEST <= offered.revision.fetched_at < shown.revision.fetched_at <= timezone.now() + SLACK


def _text(content: RevisionContent) -> tuple[str, str]:
    return content.revision.title, content.revision.original


def _fetch(content: RevisionContent) -> tuple[str, str, datetime]:
    return *_text(content), content.revision.fetched_at


def _files(content: RevisionContent) -> set[str]:
    return {file.original for file in content.files() if file.original}
