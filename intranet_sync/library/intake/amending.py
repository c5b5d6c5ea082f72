"""Notes which of an import's changes are news, and which reprints lack them. It runs inside `writing()`."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping

from django.db.models import Q
from django.utils import timezone

from intranet_sync.library.amended import Amended
from intranet_sync.library.arrivals import next_arrival, next_arrivals
from intranet_sync.library.bulk_insert import insert_rows
from intranet_sync.library.contents import load_contents
from intranet_sync.library.intake.comparing import Sentences, Wording, amended
from intranet_sync.library.models import Amendment, Article, Deadline, Resemblance, Revision, Uncorrected
from intranet_sync.library.transactions import in_batches
from shared.notices import values

_MOST_REPRINTS = 200


class Amending:
    """Made before at most a few hundred held articles get new copies, and finished once those are indexed."""

    def __init__(self, held: Collection[int], known: Mapping[str, Sentences]) -> None:
        self._held, self._known = held, known
        self._before = _wordings(Q(age=0), held, known)
        stories = Article.objects.filter(id__in=held).values("story")
        self._members: dict[int, list[int]] = defaultdict(list)
        self._story_of = dict(Article.objects.filter(story__in=stories).order_by("id").values_list("id", "story"))
        for article, story in self._story_of.items():
            self._members[story].append(article)

    def finish(self, added: Collection[int]) -> None:
        """`added` are the articles that came with them and may be their reprints."""
        changes = {}
        for article, (now, *_) in _wordings(Q(shown=True), self._held, self._known).items():
            if change := self._change(self._before.get(article, []), now):
                changes[article] = change, now
        entangled = {
            *Uncorrected.objects.filter(article__in=changes).values_list("article", flat=True),
            *Uncorrected.objects.filter(amendment__article__in=changes).values_list("amendment__article", flat=True),
            *(article for article in changes if len(self._members[self._story_of[article]]) > 1),
        }
        # Most have no reprint, and need only their row.
        alone = [article for article in changes if article not in entangled]
        insert_rows(
            Amendment(article_id=article, arrival=arrival, at=timezone.now(), what=changes[article][0].to_json())
            for article, arrival in zip(alone, next_arrivals(len(alone)), strict=True)
        )
        for article, (change, now) in changes.items():
            if article in entangled:
                self._record(article, change, now)
        note_late_reprints(added)

    @staticmethod
    def _change(before: list[Wording], now: Wording) -> Amended | None:
        sender = now.content.revision.copy.sender
        # Two agents may read one page differently. That either sends its own text again is no change.
        if any(one.content.revision.copy.sender == sender and not amended(one, now) for one in before):
            return None
        return next((amended(one, now) for one in before if one.content.revision.shown), None)

    def _record(self, article: int, change: Amended, now: Wording) -> None:
        lacked = Uncorrected.objects.filter(article=article).select_related("amendment").order_by("amendment")
        caught_up = [row for row in lacked if not _lacks(now, Amended.of(row.amendment.what))]
        Uncorrected.objects.filter(id__in=[row.id for row in caught_up]).delete()
        earlier = [Amended.of(row.amendment.what) for row in caught_up]
        known = {part for one in earlier for part in (*one.gone, *one.come)}
        is_echo = caught_up and not change.state and known.issuperset((*change.gone, *change.come))
        amendment = Amendment.objects.create(
            article_id=article,
            arrival=next_arrival(),
            at=timezone.now(),
            what=change.to_json(),
            echoes_id=caught_up[-1].amendment.article_id if is_echo else None,
        )
        # Those that an earlier amendment parted from it are still its reprints.
        parted = Uncorrected.objects.filter(amendment__article=article)
        others = {*self._members[self._story_of[article]][:_MOST_REPRINTS], *parted.values_list("article", flat=True)}
        history = Amendment.objects.filter(article=article)
        parted.filter(amendment__in=[one.id for one in history if _is_undone(Amended.of(one.what), now)]).delete()
        Uncorrected.objects.bulk_create(
            Uncorrected(article_id=other, amendment=amendment)
            for other, (theirs, *_) in _wordings(Q(shown=True), others - {article}, self._known).items()
            if _lacks(theirs, change)
        )


def forget_amendments(articles: Collection[int]) -> None:
    """They quote the text, so they go when a copy is retracted."""
    Amendment.objects.filter(article__in=articles).delete()


def _lacks(theirs: Wording, change: Amended) -> bool:
    return not theirs.hashes.issuperset(change.come) if change.come else not theirs.hashes.isdisjoint(change.gone)


def _is_undone(change: Amended, now: Wording) -> bool:
    return now.hashes.issuperset(change.gone) and now.hashes.isdisjoint(change.come)


def note_late_reprints(added: Collection[int]) -> None:
    """A site may reprint the old text after it was corrected."""
    if not added or not Amendment.objects.exists():
        return
    own = set(Article.objects.filter(id__in=added).values_list("id", "story"))
    kin = {*own, *Resemblance.objects.filter(article__in=added).values_list("article", "other__story")}
    of_story: dict[int, set[Amendment]] = defaultdict(set)
    for stories in in_batches({story for _, story in kin}):
        members = Article.objects.filter(story__in=stories).values("id")
        for one in Amendment.objects.filter(article__in=members).select_related("article"):
            of_story[one.article.story].add(one)
        for row in Uncorrected.objects.filter(article__in=members).select_related("article", "amendment"):
            of_story[row.article.story].add(row.amendment)
    pairs = {(article, one) for article, story in kin for one in of_story.get(story, ())}
    reprints = {(article, one) for article, story in own for one in of_story.get(story, ())}
    once_said: dict[int, set[str]] = defaultdict(set)
    for one in {one for _, one in pairs}:
        once_said[one.article_id].update(Amended.of(one.what).gone)
    wordings = _wordings(Q(shown=True), {number for article, one in pairs for number in (article, one.article_id)})
    for article, one in pairs:
        theirs, now, change = wordings[article][0], wordings[one.article_id][0], Amended.of(one.what)
        # Another notice from the same form may share the old deadline, but says something of its own as well.
        if (article, one) not in reprints and not theirs.said <= now.hashes | once_said[one.article_id]:
            continue
        # One that is only shorter than the amended text is not behind it.
        is_behind = _lacks(theirs, change) and not theirs.hashes.isdisjoint(change.gone)
        if is_behind and not _is_undone(change, now):
            Uncorrected.objects.get_or_create(article_id=article, amendment=one)


def _wordings(
    which: Q, articles: Iterable[int], known: Mapping[str, Sentences] | None = None
) -> dict[int, list[Wording]]:
    found: dict[int, list[Wording]] = defaultdict(list)
    for batch in in_batches(articles):
        due = defaultdict(list)
        for one in Deadline.objects.filter(article__in=batch).order_by("date", "id"):
            due[one.article_id].append(values.Deadline(one.date, one.text, one.time))
        for content in load_contents(Revision.objects.filter(which, article__in=batch).select_related("copy")):
            found[content.revision.article_id].append(Wording(content, due[content.revision.article_id], known or {}))
    return dict(found)
