"""Groups documents that are in no library, as `placing` groups those that are."""

from collections.abc import Sequence
from itertools import count

from intranet_sync.library.events.grouping import BATCH, Member, group
from intranet_sync.library.index.profiles import looks_like_notice, profile_of
from shared.duplicates.fingerprints.body import Body


def group_documents(documents: Sequence[tuple[str, str]], batch: int = BATCH) -> list[int]:
    """For each title and text, the place of its event's first document."""
    news = [
        Member(place, profile_of(title, Body(text)))
        for place, (title, text) in enumerate(documents)
        if not looks_like_notice(title)
    ]
    known: list[Member] = []
    unused = count(len(documents))
    for start in range(0, len(news), batch):
        new = news[start : start + batch]
        outcome = group(known, new, unused)
        known = [one._replace(event=outcome.event_of(place, one.event)) for place, one in enumerate([*known, *new])]
    firsts: dict[int, int] = {}
    found = {one.event: firsts.setdefault(after.event, one.event) for one, after in zip(news, known, strict=True)}
    return [found.get(place, place) for place in range(len(documents))]
