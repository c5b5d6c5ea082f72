"""The words that only an article's other revisions hold, which search finds too."""

from collections import defaultdict
from collections.abc import Collection, Sequence

from intranet_sync.library.contents import RevisionContent, load_contents
from intranet_sync.library.models import Revision

MAX_EARLIER_CHARACTERS = 2_000_000


def load_earlier(articles: Collection[int]) -> dict[int, list[RevisionContent]]:
    """By article, the newest first."""
    earlier = defaultdict(list)
    for content in load_contents(Revision.objects.filter(article__in=articles, shown=False).order_by("age", "id")):
        earlier[content.revision.article_id].append(content)
    return earlier


def earlier_text(shown: RevisionContent, earlier: Sequence[RevisionContent]) -> str:
    """Each line once, and none that is still shown."""
    if not earlier:
        return ""
    still = set(_lines(shown))
    lines = dict.fromkeys(line for content in earlier for line in _lines(content) if line not in still)
    return "\n".join(lines)[:MAX_EARLIER_CHARACTERS]


def _lines(content: RevisionContent) -> list[str]:
    return "\n".join([content.revision.title, content.text, *content.searched_texts()]).split("\n")
