"""An editor's changes to the draft, and its publication. An item is named by its article, across drafts."""

import hashlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from typing import Literal

from django.db import transaction
from django.db.models import Max, Q, QuerySet

from intranet_sync.audit.trail import record
from intranet_sync.library.events.reading import event_of
from intranet_sync.library.models import Article
from intranet_sync.library.visibility import Viewer
from intranet_sync.people.digests.choosing import Candidate, item_for
from intranet_sync.people.digests.office import Holds, heading_of, office, sections_of
from intranet_sync.people.digests.page import Page, open_items, page_of
from intranet_sync.people.digests.word import word_file
from intranet_sync.people.models import Issue, IssueItem
from shared.errors import InputError
from shared.messages import Message

MOST_ITEMS = 100


class Overtaken(InputError):
    """Another editor has rewritten the same words."""


@dataclass(frozen=True)
class Rewrite:
    article: int
    part: Literal["headline", "gist"]
    was: str
    text: str


@contextmanager
def _changing(draft: int) -> Iterator[Issue]:
    with transaction.atomic():
        if (found := Issue.objects.select_for_update().filter(id=draft, is_draft=True).first()) is None:
            raise InputError(
                Message(
                    "That issue has been published, and cannot be changed. Open the digest again for the next draft.",
                    "这一期已经发布，不能再修改。请重新打开每日要情，编辑下一期草稿。",
                )
            )
        yield found


def rewrite(draft: int, rewrites: Sequence[Rewrite], *, overwrite: bool = False) -> None:
    """An item that a new draft has left out comes back, so that nothing typed is lost. Raises InputError."""
    with _changing(draft) as issue:
        for change in rewrites:
            item, text = _item(issue, change.article), " ".join(change.text.split())
            saved = getattr(item, change.part)
            if item.edited and saved not in (" ".join(change.was.split()), text) and not overwrite:
                raise Overtaken(
                    Message(
                        f"Someone else has just written here: “{saved}”. To replace it with yours, choose Save.",
                        f"他人刚把此处改为：“{saved}”。您的修改尚未保存；如要覆盖，请点“保存”。",
                    )
                )
            if text or change.part == "gist":
                setattr(item, change.part, text)
                item.edited = True
                item.save()


def add(draft: int, article: int) -> None:
    """Or bring back what was dropped. Raises InputError for an article that is not open to everyone."""
    with _changing(draft) as issue:
        item = _item(issue, article)
        item.kept, item.dropped = True, False
        item.save()


def drop(draft: int, article: int) -> None:
    """It keeps its words, and can be brought back."""
    with _changing(draft) as issue:
        item = _item(issue, article)
        item.dropped = True
        item.save()


def move(draft: int, article: int, places: Literal[-1, 1]) -> None:
    """Up or down, and past the end of its section into the next."""
    with _changing(draft) as issue:
        moved = _item(issue, article)
        items = [item for item in open_items(issue) if item.section == moved.section and not item.dropped]
        if moved not in items:
            return
        place, beyond = items.index(moved) + places, issue.sections.index(moved.section) + places
        items.remove(moved)
        if 0 <= place <= len(items):
            items.insert(place, moved)
        elif 0 <= beyond < len(issue.sections):
            moved.section = issue.sections[beyond]
            items = list(issue.items.filter(section=moved.section))
            items.insert(len(items) if places < 0 else 0, moved)
        else:
            return
        for position, item in enumerate(items):
            item.position, item.kept = position, True
        IssueItem.objects.bulk_update(items, ["section", "position", "kept"])


def _item(issue: Issue, number: int) -> IssueItem:
    if item := issue.items.filter(article=number).first():
        return item
    viewer, row = Viewer.of(None), office()
    article = viewer.articles().filter(id=number).first()
    if article is None or (event := event_of(viewer, article)) is None:
        raise InputError(
            Message(
                "The digest goes to everyone, so it cannot take an article that is limited, hidden or gone. "
                "Use a briefing for a limited one.",
                "每日要情面向所有人，不能收入受限、已隐藏或已删除的文章。受限文章请改用简报。",
            )
        )
    if issue.items.count() >= MOST_ITEMS:
        raise InputError(
            Message(
                f"An issue holds up to {MOST_ITEMS} items. Publish this one first.",
                f"每期最多 {MOST_ITEMS} 条。请先发布本期。",
            )
        )
    suits = {Holds.NOTICES} if article.is_notice else {Holds.NEWS, Holds.FOREIGN if event.is_foreign else Holds.CHINESE}
    item = item_for(Candidate(event), heading_of(row), article)
    names = (one.name for one in sections_of(row) if one.holds in suits and one.name in issue.sections)
    item.issue, item.section, item.position = issue, next(names, issue.sections[-1]), _last_position(issue) + 1
    # It takes the place of the draft's own choice for the same event.
    issue.items.filter(article__in=event.reports, edited=False).delete()
    item.save()
    return item


def _last_position(issue: Issue) -> int:
    return int(issue.items.aggregate(last=Max("position"))["last"] or 0)


def wording_of(page: Page) -> str:
    """Changes with any word on the page."""
    sections = [(name, [(one.lead, one.item.gist, one.note) for one in entries]) for name, entries in page.sections]
    return hashlib.sha256(repr((page.heading, page.numbering, page.dated, sections)).encode()).hexdigest()[:32]


def publish(draft: int, wording: str, *, actor: str | None = None) -> Issue:
    """Freeze the draft, if it still has the `wording_of` the page that the editor saw. Raises InputError."""
    with _changing(draft) as issue:
        page = page_of(issue)
        if wording_of(page) != wording:
            raise InputError(
                Message(
                    "The draft has changed since you read it. Read it again, then publish.",
                    "草稿在您阅读之后有改动。请重新阅读后再发布。",
                )
            )
        issue.items.exclude(id__in=[entry.item.id for entry in page.entries]).filter(dropped=False).delete()
        IssueItem.objects.bulk_update([entry.item for entry in page.entries], ["sources", "reports"])
        issue.is_draft, issue.number, issue.day, issue.heading = False, page.number, page.day, asdict(page.heading)
        issue.document = word_file(page, bytes(office().template))
        issue.save()
        record("digest", "published", actor=actor, issue=page.name, urls=[one.item.url for one in page.entries])
    return issue


def archive(viewer: Viewer, words: str = "") -> QuerySet[Issue]:
    """The published issues, newest first. With `words`, those in which an item that the viewer may see has them all."""
    issues = Issue.objects.filter(is_draft=False).defer("document").order_by("-id")
    if not words.split():
        return issues
    items = IssueItem.objects.filter(dropped=False, article__in=_among(viewer))
    for word in words.split()[:10]:
        items = items.filter(Q(headline__icontains=word) | Q(gist__icontains=word) | Q(origin__icontains=word))
    return issues.filter(id__in=items.values("issue"))


def _among(viewer: Viewer) -> QuerySet[Article]:
    return viewer.articles().filter(id__in=IssueItem.objects.values("article"))
