"""Works out what revised articles will show, and analyses that, so that their transaction has only rows to write."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from bundle_format.engine.station import Origin
from bundle_format.payloads import article as crossing
from intranet_sync.library.clock import believed_fetch
from intranet_sync.library.contents import RevisionContent, load_contents
from intranet_sync.library.index.analysts import Analysts
from intranet_sync.library.index.indexing import Ahead, ShownArticle
from intranet_sync.library.intake.comparing import Sentences, sentences_of
from intranet_sync.library.intake.copies import copy_of
from intranet_sync.library.intake.disarming import Disarmed
from intranet_sync.library.intake.history import History, joined, load_histories
from intranet_sync.library.models import Article, Copy, Revision
from intranet_sync.library.transactions import in_batches
from shared.duplicates.finder import StoryFinder


class Forecast(NamedTuple):
    analyses: Ahead
    sentences: dict[str, Sentences]
    """Of each one's two latest bodies, which `amending` compares."""


def forecast(
    sent: Mapping[str, crossing.Article], disarmed: Disarmed, origin: Origin, finder: StoryFinder, analysts: Analysts
) -> Forecast:
    """It writes nothing, and a wrong guess costs only time."""
    if not sent:
        return Forecast({}, {})
    shown = [one for batch in in_batches(sent.items()) for one in _to_be_shown(dict(batch), disarmed, origin)]
    analyses = analysts.analyse((one.material for one in shown), len(shown), finder.fingerprinter())
    for one, analysis in zip(shown, analyses, strict=True):
        one.analysis = analysis
    finder.rehearse([one.document() for one in shown])
    revised = (
        one for one in shown if one.earlier and one.earlier[0].revision.original != one.content.revision.original
    )
    latest = (content for one in revised for content in (one.content, one.earlier[0]) if content.revision.html)
    sentences = {content.revision.original: sentences_of(content.text) for content in latest}
    return Forecast({one.material: one.analysis for one in shown}, sentences)


def _to_be_shown(sent: Mapping[str, crossing.Article], disarmed: Disarmed, origin: Origin) -> Iterator[ShownArticle]:
    articles = Article.objects.in_bulk(sent, field_name="item")
    numbers = [article.id for article in articles.values()]
    held = load_histories(numbers, origin.sender)
    of_others = Revision.objects.filter(article__in=numbers).exclude(copy__sender=origin.sender).select_related("copy")
    revisions: dict[int, list[tuple[Copy, RevisionContent]]] = defaultdict(list)
    for content in load_contents(of_others.order_by("id")):
        revisions[content.revision.article_id].append((content.revision.copy, content))
    for item, payload in sent.items():
        article, history = articles[item], History(copy_of(payload, origin), disarmed.contents(payload))
        history = joined(held[article.id], history) if article.id in held else history
        every = [*revisions[article.id], *((history.copy, content) for content in history.contents)]
        copy, shown = max(
            (pair for pair in every if not pair[1].revision.age),
            key=lambda pair: (believed_fetch(pair[1].revision.fetched_at, pair[0].imported_at), pair[0].sender),
        )
        earlier = sorted((content for _, content in every if content is not shown), key=lambda one: one.revision.age)
        yield ShownArticle(article, copy, shown, set(), earlier)
