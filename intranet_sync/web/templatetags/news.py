"""What a page says of changes to a story, and of what may be missing."""

from collections.abc import Sequence

from django import template
from django.contrib.auth.models import AnonymousUser, User

from intranet_sync.ferry.shortfalls import Shortfalls, shortfalls
from intranet_sync.library.amended import Due, together
from intranet_sync.library.models import Article, Deadline
from intranet_sync.library.reading.amendments import Told
from intranet_sync.library.visibility import Viewer
from intranet_sync.people.personal import Marks
from intranet_sync.web.application import current_home

register = template.Library()


@register.inclusion_tag("portal/parts/shortfalls.html")
def shortfalls_for(user: User | AnonymousUser) -> dict[str, Shortfalls]:
    return {"shortfalls": shortfalls(current_home(), Viewer.of(user))}


@register.simple_tag
def moved_by(deadline: Deadline, lacked: Sequence[Told]) -> Due | None:
    """Where the amendments that a reprint lacks, given latest first, have taken one of its deadlines."""
    stated = due = Due(deadline.date, deadline.time)
    for one in reversed(lacked):
        due = dict(one.what.moved).get(due, due)
    return None if due == stated else due


@register.inclusion_tag("portal/parts/amendments.html")
def amendment_notes(article: Article, marks: Marks, opened: bool = False) -> dict[str, object]:
    """What changed that the reader has not heard of, and what this copy lacks. Else only that there was a change."""
    lacked = {one.article.id: one.article for one in marks.lacked}
    unheard = [one for one in marks.unheard if one.article.id not in lacked]
    notes = [_note(unheard, article, is_lacked=False)] if unheard else []
    notes += [
        _note([one for one in marks.lacked if one.article.id == other], article, is_lacked=True) for other in lacked
    ]
    earlier = marks.amendments[0] if marks.amendments and not (notes or opened) else None
    return {"notes": notes, "earlier": earlier, "opened": opened}


def _note(amendments: list[Told], article: Article, *, is_lacked: bool) -> dict[str, object]:
    latest, changes = amendments[0], [one.what for one in reversed(amendments)]
    return {
        "latest": latest,
        "is_lacked": is_lacked,
        "is_elsewhere": latest.article.id != article.id,
        "what": together(changes),
        "is_compared": any(one.gone or one.come for one in changes),
    }
