"""Rebuilds what is derived from the articles: facts, gists, the search index, fingerprints, stories and events."""

from intranet_sync.audit.trail import record
from intranet_sync.database import IMPORT_LOCK
from intranet_sync.library.events.placing import place_waiting
from intranet_sync.library.index.indexing import load_shown, rederive
from intranet_sync.library.index.inverted import open_index
from intranet_sync.library.index.stories import assign_stories, open_finder
from intranet_sync.library.index.version import index_trouble, note_current_index
from intranet_sync.library.intake.staging import drop_staged
from intranet_sync.library.models import Article, Report
from intranet_sync.library.transactions import in_batches, mark, writing
from intranet_sync.library.upkeep.catching_up import heal_times
from shared.home import Home
from shared.messages import Message
from shared.progress import Progress, unwatched


def reindex(home: Home, *, fit: bool = False, actor: str | None = None, progress: Progress = unwatched) -> int:
    """Returns the number of articles. `fit` first fits word weights on them. Raises HomeError during an import."""
    with home.lock(IMPORT_LOCK):
        drop_staged(open_finder(home))
        items = dict(Article.objects.order_by("id").values_list("id", "item"))
        count, finder, index = len(items), open_finder(home), open_index()
        with writing():
            finder.reindex(
                items.values(), fit=fit, placed=assign_stories, progress=lambda done, _: progress(done, 2 * count)
            )
            index.rewrite()
        finder.save()
        heal_times(everything=True)
        done = count
        # In short transactions, each entry where it stands, so that search is whole at every moment.
        for batch in in_batches(reversed(items)):
            with writing():
                Report.objects.filter(article__in=batch).delete()
                rederive(load_shown(batch))
            done += len(batch)
            progress(done, 2 * count)
        place_waiting(home)
        with writing():
            index.tidy()
            note_current_index()
            record("reindex", "finished", actor=actor, articles=count, fit=fit)
    return count


def unread_facts() -> Message | None:
    """While the library has articles from before it kept a notice's facts."""
    if not mark("facts"):
        return None
    return Message(
        "Older articles have no issuers or deadlines yet. Run `gapferry portal reindex`.",
        "较早的文章尚未提取发文机关和截止日期。请运行 `gapferry portal reindex`。",
    )


def reason_to_reindex(home: Home) -> Message | None:
    if trouble := open_finder(home).outdated():
        return trouble
    articles, entries = Article._base_manager.count(), open_index().count()
    if articles == entries or index_trouble():
        return None
    return Message(
        f"The search index has {entries:,} entries for {articles:,} articles. Run `gapferry portal reindex`.",
        f"文章共 {articles:,} 篇，而搜索索引有 {entries:,} 条。请运行 `gapferry portal reindex`。",
    )
