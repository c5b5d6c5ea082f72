"""Rebuilds what is derived from the articles: facts, gists, the search index, fingerprints, stories and events."""

import time
from collections.abc import Generator
from contextlib import closing, suppress
from itertools import tee

from django.db.models import Max

from intranet_sync.audit.trail import record
from intranet_sync.database import IMPORT_LOCK
from intranet_sync.library.events.placing import place_waiting
from intranet_sync.library.index.analysts import Analysts
from intranet_sync.library.index.indexing import load_shown, rederive
from intranet_sync.library.index.inverted import open_index
from intranet_sync.library.index.stories import assign_stories, open_finder
from intranet_sync.library.index.version import index_trouble, note_current_index
from intranet_sync.library.intake.staging import drop_staged
from intranet_sync.library.models import Article, Fingerprint, Report
from intranet_sync.library.transactions import drop_mark, in_batches, in_steps, mark, set_mark, writing
from intranet_sync.library.upkeep.catching_up import heal_times
from shared.duplicates.finder import StoryFinder
from shared.errors import HomeError
from shared.home import Home
from shared.messages import Message
from shared.progress import Progress, unwatched

_PLACED_THROUGH = "stories rebuilt through"
_FINGERPRINTS_A_WRITE = 5000


def reindex(
    home: Home, *, fit: bool = False, damaged: bool = False, actor: str | None = None, progress: Progress = unwatched
) -> int:
    """Returns the number of articles. `fit` first fits word weights on them. Raises HomeError during an import.

    It works in short writes, each entry where it stands, so that search is whole at every moment. Only an index that is
    `damaged`, or is found to be, is written anew in one.
    """
    with home.lock(IMPORT_LOCK):
        finder, index = open_finder(home), open_index()
        drop_staged(finder)
        items = list(Article.objects.order_by("id").values_list("item", flat=True))
        scheme = finder.next_scheme(items, fit=fit)
        if damaged or not index.is_sound():
            with writing():
                index.rewrite()
        set_mark(_PLACED_THROUGH, "0")
        for top in range(Fingerprint.objects.aggregate(top=Max("number"))["top"] or 0, 0, -_FINGERPRINTS_A_WRITE):
            with writing(unseen=True):
                Fingerprint.objects.filter(number__gt=top - _FINGERPRINTS_A_WRITE).delete()
        with writing():
            finder.restart(scheme)
        for done in _rebuilding(finder):
            progress(done, len(items))
        finder.save()
        heal_times(everything=True)
        place_waiting(home)
        index.tidy()
        with writing():
            note_current_index()
            record("reindex", "finished", actor=actor, articles=len(items), fit=fit)
    return len(items)


def resume_reindex(home: Home, *, seconds: float) -> None:
    """Go on for about this long with one that was cut off, unless other work has the import lock."""
    if mark(_PLACED_THROUGH):
        ends_at = time.monotonic() + seconds
        with suppress(HomeError), home.lock(IMPORT_LOCK), closing(_rebuilding(finder := open_finder(home))) as steps:
            next((done for done in steps if time.monotonic() >= ends_at), None)
            finder.save()


def _rebuilding(finder: StoryFinder) -> Generator[int, None, None]:
    """Derives and places each article that is still to do, oldest first. Yields how many it has done."""
    rest = Article.objects.filter(id__gt=int(mark(_PLACED_THROUGH) or 0)).order_by("id")
    numbers, done = list(rest.values_list("id", flat=True)), 0
    loaded, again = tee(one for batch in in_batches(numbers) for one in load_shown(batch))
    with closing(Analysts()) as analysts:
        analyses = analysts.analyse((one.material for one in again), len(numbers), finder.fingerprinter())
        for step in in_steps(zip(loaded, analyses, strict=True)):
            for one, analysis in step:
                one.analysis = analysis
            plan, batch = finder.plan([one.document() for one, _ in step]), [one.article.id for one, _ in step]
            with writing():
                Report.objects.filter(article__in=batch).delete()
                rederive(shown := load_shown(batch, {one.material: analysis for one, analysis in step}))
                documents = [one.document() for one in shown]
                assign_stories(finder.carry_out(plan) if documents == plan.documents else finder.place(documents))
                set_mark(_PLACED_THROUGH, str(batch[-1]))
            yield (done := done + len(step))
    drop_mark(_PLACED_THROUGH)


def unread_facts() -> Message | None:
    """While the library has articles from before it kept a notice's facts."""
    if not mark("facts"):
        return None
    return Message(
        "Older articles have no issuers or deadlines yet. Run `gapferry portal reindex`.",
        "较早的文章尚未提取发文机关和截止日期。请运行 `gapferry portal reindex`。",
    )


def reason_to_reindex(home: Home) -> Message | None:
    if mark(_PLACED_THROUGH):
        return Message(
            "A reindex has not finished, so reprints of some older articles go unnoticed. Each import does a little "
            "more of it; `gapferry portal reindex` does it at once.",
            "重建索引尚未完成，部分较早文章的转载暂时无法识别。每次导入会继续一部分；"
            "也可运行 `gapferry portal reindex` 立即完成。",
        )
    if trouble := open_finder(home).outdated():
        return trouble
    entries, articles = open_index().count_with_articles()
    if articles == entries or index_trouble():
        return None
    return Message(
        f"The search index has {entries:,} entries for {articles:,} articles. Run `gapferry portal reindex`.",
        f"文章共 {articles:,} 篇，而搜索索引有 {entries:,} 条。请运行 `gapferry portal reindex`。",
    )
