"""Notes which of an import's changes are news, and which reprints lack them. It runs inside `writing()`."""

from collections import defaultdict
from collections.abc import Collection, Container, Iterable, Mapping
from itertools import pairwise
from operator import attrgetter

from django.db.models import Q
from django.utils import timezone

from intranet_sync.library.amended import Amended
from intranet_sync.library.arrivals import next_arrival, next_arrivals
from intranet_sync.library.bulk_insert import insert_rows
from intranet_sync.library.contents import load_contents
from intranet_sync.library.intake.comparing import Sentences, Wording, amended
from intranet_sync.library.models import Amendment, Article, Deadline, Resemblance, Revision, Uncorrected
from intranet_sync.library.notice_facts import deadlines_in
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
        sources = set(Uncorrected.objects.filter(article=article).values_list("amendment__article", flat=True))
        caught_up = [
            one
            for source, (theirs, *_) in _wordings(Q(shown=True), sources, self._known).items()
            for one in _note_lacking(source, theirs, {article: now})
        ]
        known = {part for one in caught_up for what in [Amended.of(one.what)] for part in (*what.gone, *what.come)}
        is_echo = caught_up and not change.state and known.issuperset((*change.gone, *change.come))
        amendment = Amendment.objects.create(
            article_id=article,
            arrival=next_arrival(),
            at=timezone.now(),
            what=change.to_json(),
            echoes_id=min(caught_up, key=attrgetter("arrival")).article_id if is_echo else None,
        )
        # Those that an earlier amendment parted from it are still its reprints.
        parted = Uncorrected.objects.filter(amendment__article=article).values_list("article", flat=True)
        others = {*self._members[self._story_of[article]][:_MOST_REPRINTS], *parted} - {article}
        reprints = {other: theirs for other, (theirs, *_) in _wordings(Q(shown=True), others, self._known).items()}
        # A copy without what an echo brings may be ahead of it.
        _note_lacking(article, now, reprints, None if is_echo else amendment)


def forget_amendments(articles: Collection[int]) -> None:
    """They quote the text, so they go when a copy is retracted."""
    Amendment.objects.filter(article__in=articles).delete()


def _note_lacking(
    article: int, now: Wording, reprints: Mapping[int, Wording], new: Amendment | None = None
) -> list[Amendment]:
    """Brings up to date which of an article's amendments those reprints lack. Returns those lacked no longer."""
    history = {one: Amended.of(one.what) for one in Amendment.objects.filter(article=article).order_by("arrival")}
    noted: dict[int, dict[Amendment, int]] = defaultdict(dict)
    for row in Uncorrected.objects.filter(amendment__article=article, article__in=reprints).select_related("amendment"):
        noted[row.article_id][row.amendment] = row.id
    added, over = [], []
    for other, theirs in reprints.items():
        lacked = _lacked(theirs, now, history, {*noted[other], new})
        added += [Uncorrected(article_id=other, amendment=one) for one in lacked if one not in noted[other]]
        over += [(one, row) for one, row in noted[other].items() if one not in lacked]
    for rows in in_batches(row for _, row in over):
        Uncorrected.objects.filter(id__in=rows).delete()
    Uncorrected.objects.bulk_create(added)
    return [one for one, _ in over]


def _lacked(
    theirs: Wording, now: Wording, history: Mapping[Amendment, Amended], presumed: Container[Amendment | None]
) -> list[Amendment]:
    """Of each amendment, only what still stands counts.

    A reprint that is only shorter is behind none but the `presumed`, which were made while it was a reprint.
    """
    lacked, brought = [], set[str]()
    for one, change in history.items():
        standing = now.hashes.intersection(change.come)
        misses = not standing <= theirs.hashes
        keeps_old = not theirs.hashes.isdisjoint(set(change.gone) - now.hashes)
        is_behind = misses and (keeps_old or one in presumed) if standing else keeps_old
        # A change to what it lacks is lacked too, so that the steps lead to what the article says now.
        if is_behind or not brought.isdisjoint(change.gone):
            lacked.append(one)
            brought.update(change.come)
    return lacked


def note_late_reprints(added: Collection[int]) -> None:
    """A site may reprint the old text after it was corrected."""
    if not added or not Amendment.objects.exists():
        return
    own = set(Article.objects.filter(id__in=added).values_list("id", "story"))
    kin = {*own, *Resemblance.objects.filter(article__in=added).values_list("article", "other__story")}
    amended_in: dict[int, set[int]] = defaultdict(set)
    for stories in in_batches({story for _, story in kin}):
        members = Article.objects.filter(story__in=stories).values("id")
        made = Amendment.objects.filter(article__in=members).values_list("article__story", "article")
        lacked = Uncorrected.objects.filter(article__in=members).values_list("article__story", "amendment__article")
        for story, source in (*made, *lacked):
            amended_in[story].add(source)
    reprints = {(article, source) for article, story in own for source in amended_in.get(story, ())}
    near: dict[int, set[int]] = defaultdict(set)
    for article, story in kin:
        for source in amended_in.get(story, ()):
            near[source].add(article)
    wordings = {
        number: shown for number, (shown, *_) in _wordings(Q(shown=True), set(near).union(*near.values())).items()
    }
    for source, articles in near.items():
        history = Amendment.objects.filter(article=source).values_list("what", flat=True)
        ever_said = wordings[source].hashes.union(*(Amended.of(what).gone for what in history))
        # Another notice from the same form may share the old deadline, but says something of its own as well.
        copies = [one for one in articles if (one, source) in reprints or wordings[one].said <= ever_said]
        for batch in in_batches(copies):
            _note_lacking(source, wordings[source], {one: wordings[one] for one in batch})


def note_early_corrections(revised: Collection[int]) -> None:
    """These came with earlier revisions. That is no news, unless a reprint was taken before the correction."""
    near = Resemblance.objects.filter(Q(article__in=revised) | Q(other__in=revised)).values_list("article", "other")
    pairs = [pair for one, other in near for pair in ((one, other), (other, one))]
    story_of = dict(Article.objects.filter(id__in={*revised, *(one for one, _ in pairs)}).values_list("id", "story"))
    members: dict[int, list[int]] = defaultdict(list)
    for number, story in Article.objects.filter(story__in=set(story_of.values())).values_list("id", "story"):
        members[story].append(number)
    for article in revised:
        stories = {story_of[article], *(story_of[other] for one, other in pairs if one == article)}
        if kin := {number for story in stories for number in members[story][:_MOST_REPRINTS]} - {article}:
            _note_early(article, kin)


def _note_early(article: int, kin: Collection[int]) -> None:
    steps = sorted(_wordings(Q(), [article])[article], key=lambda one: -one.content.revision.age)
    now, ever_said = steps[-1], set[str]().union(*(one.hashes for one in steps))
    others = _wordings(Q(shown=True), kin)
    behind = {
        other: theirs
        for other, (theirs, *_) in others.items()
        if theirs.said <= ever_said and not theirs.said <= now.hashes
    }
    if not behind:
        return
    for one in steps[:-1]:
        one.deadlines = deadlines_in(one.content.revision)
    for old, new in pairwise(steps):
        if change := amended(old, new):
            at = timezone.now()
            Amendment.objects.create(article_id=article, arrival=next_arrival(), at=at, what=change.to_json())
    _note_lacking(article, now, behind)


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
