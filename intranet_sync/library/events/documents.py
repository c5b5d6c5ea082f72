"""Groups documents that are in no library, as `placing` groups those that are."""

from collections.abc import Sequence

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
    for start in range(0, len(news), batch):
        new = news[start : start + batch]
        moves = group(known, new)
        known = [member._replace(event=moves.get(member.event, member.event)) for member in (*known, *new)]
    firsts = {before.event: after.event for before, after in zip(news, known, strict=True)}
    return [firsts.get(place, place) for place in range(len(documents))]
