"""The deadlines that concern a reader: the Deadlines page, its calendar and the "due soon" box all show these."""

from dataclasses import dataclass
from datetime import date

from django.contrib.auth.models import AnonymousUser, User

from intranet_sync.ledger.one_way import is_one_way
from intranet_sync.library.models import Article
from intranet_sync.library.transactions import in_batches
from intranet_sync.library.visibility import Viewer
from intranet_sync.outbound import matching
from intranet_sync.outbound.models import ENDED, SUBSCRIPTION, Submission
from intranet_sync.people import deadlines, personal
from intranet_sync.people.deadlines import OwnDeadline
from intranet_sync.web.application import current_home


@dataclass(frozen=True)
class Agenda:
    everything: list[OwnDeadline]
    mine: list[OwnDeadline]
    """Those of the reader's stars and subscriptions; everything, for a reader who has neither."""
    dismissed: list[OwnDeadline]
    is_narrowed: bool

    @property
    def others(self) -> int:
        return len(self.everything) - len(self.mine)


def agenda_of(user: User | AnonymousUser, first: date, last: date, *, narrow: bool = True) -> Agenda:
    """A notice and its reprints give each deadline once."""
    viewer = Viewer.of(user)
    found = deadlines.between(user, viewer, first, last)
    firsts: dict[object, OwnDeadline] = {}
    for one in found:
        firsts.setdefault((one.article.story, one.key), one)
    standing = [one for one in firsts.values() if not one.dismissed]
    dismissed = [one for one in firsts.values() if one.dismissed]
    stories = _followed(user, viewer, {one.article.id for one in found}) if narrow and isinstance(user, User) else None
    if stories is None:
        return Agenda(standing, standing, dismissed, is_narrowed=False)
    mine = [one for one in standing if one.article.story in stories or one.corrected]
    return Agenda(standing, mine, dismissed, is_narrowed=True)


def _followed(user: User, viewer: Viewer, articles: set[int]) -> set[int] | None:
    """The stories that the reader starred, and those of `articles` that a subscription matches. None with neither."""
    stories = personal.starred_stories(user)
    owned = Submission.objects.filter(owner=user, kind=SUBSCRIPTION).exclude(state=ENDED)
    subscriptions = [] if is_one_way(current_home()) else list(owned)
    for subscription in subscriptions if articles else ():
        matched = Article.objects.filter(matching.condition(viewer, subscription))
        for batch in in_batches(articles):
            stories.update(matched.filter(id__in=batch).values_list("story", flat=True))
    return stories if stories or subscriptions else None
