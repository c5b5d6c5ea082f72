"""An article's revisions in the order that readers see them."""

from collections.abc import Sequence
from datetime import datetime

from intranet_sync.library.contents import RevisionContent
from intranet_sync.library.models import Revision


def in_order(contents: Sequence[RevisionContent]) -> list[Revision]:
    """Oldest first, without those whose text and files the next has too. One sender's keep their order, whatever
    its clock said.
    """
    times: dict[int, datetime] = {}
    later: dict[int, datetime] = {}
    for revision in sorted((content.revision for content in contents), key=lambda revision: revision.age):
        at = min(revision.fetched_at, later.get(revision.copy_id, revision.fetched_at))
        times[revision.id] = later[revision.copy_id] = at
    history = sorted(
        contents,
        key=lambda one: (one.revision.shown, times[one.revision.id], one.revision.copy.sender, -one.revision.age),
    )
    return [
        content.revision
        for content, following in zip(history, [*history[1:], None], strict=True)
        if following is None or not _repeats(following, content)
    ]


def _repeats(later: RevisionContent, earlier: RevisionContent) -> bool:
    same_text = (later.revision.title, later.revision.html) == (earlier.revision.title, earlier.revision.html)
    return same_text and {file.blob for file in earlier.files()} <= {"", *(file.blob for file in later.files())}
