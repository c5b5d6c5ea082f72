"""Keeps what an editor has put in the draft true when its article is amended before the issue goes out."""

from collections.abc import Sequence

from intranet_sync.library.events.reading import event_of
from intranet_sync.library.reading.amendments import Told, lacked_by, of_stories
from intranet_sync.library.visibility import Viewer
from intranet_sync.people.digests.choosing import Candidate, item_for
from intranet_sync.people.digests.office import Heading
from intranet_sync.people.models import IssueItem


def amendments_to(items: Sequence[IssueItem], viewer: Viewer, after: int) -> dict[int, list[Told]]:
    """By each item's id: those since `after` that its story had or its copy lacks, the latest first."""
    articles = {item.id: item.article for item in items if item.article}
    made = of_stories(viewer, {article.story for article in articles.values()})
    lacked = lacked_by(viewer, [article.id for article in articles.values()])
    found = {}
    for number, article in articles.items():
        both = {one.arrival: one for one in (*made.get(article.story, ()), *lacked.get(article.id, ()))}
        if later := [both[arrival] for arrival in sorted(both, reverse=True) if arrival > after]:
            found[number] = later
    return found


def update_items(items: Sequence[IssueItem], viewer: Viewer, heading: Heading, last_issue: int, drafted: int) -> None:
    """The last issue and the last draft reached those two arrivals. An editor's own words stay."""
    amended = amendments_to(items, viewer, last_issue)
    for item in items:
        changes = tuple(reversed(amended.get(item.id, ())))
        if not (changes and changes[-1].arrival > drafted and item.article):
            continue
        for change in changes:
            if change.arrival > drafted:
                item.due = next((new.day for old, new in change.what.moved if old.day == item.due), item.due)
        if not item.edited and (event := event_of(viewer, item.article)):
            is_untold = item.article.arrival > last_issue and changes[-1].article == item.article
            sentence = next((one.text for one in item.article.deadlines.all() if one.date == item.due), "")
            is_whole = is_untold and changes[-1].what.state != "withdrawn"
            again = item_for(Candidate(event, item.due, sentence, () if is_whole else changes), heading, item.article)
            item.headline, item.gist = again.headline, again.gist
        item.save()
