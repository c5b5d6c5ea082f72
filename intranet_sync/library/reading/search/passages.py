"""Where in an article's files a query's terms stand."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from intranet_sync.library.contents import attachment_label, load_contents
from intranet_sync.library.models import Article, Attachment, FileText, Revision
from intranet_sync.library.reading.cards import FileHit, Piece
from intranet_sync.library.reading.search.highlighting import Highlighter
from intranet_sync.library.reading.search.query import Term

_SCREEN_CHARACTERS = 12_000


class Screen(NamedTuple):
    """As much of a page or sheet as a preview shows at once. Both numbers count from 1."""

    page: int
    part: int
    text: str


@dataclass(frozen=True)
class Passage:
    snippet: tuple[Piece, ...]
    hit: FileHit


def screens(text: FileText) -> list[Screen]:
    return [
        Screen(page, part, stretch)
        for page, words in enumerate(text.pages, 1)
        for part, stretch in enumerate(_stretches(words), 1)
    ]


def _stretches(text: str) -> Iterator[str]:
    start = 0
    while len(text) - start > _SCREEN_CHARACTERS:
        end = text.find("\n", start + _SCREEN_CHARACTERS // 2, start + _SCREEN_CHARACTERS) + 1
        yield text[start : (start := end or start + _SCREEN_CHARACTERS)]
    yield text[start:]


def find(among: Sequence[Screen], terms: Sequence[Term]) -> tuple[Screen, tuple[Piece, ...]] | None:
    """A screen with a term, and the passage. Those that spell most terms as typed come first, as quick to find."""
    highlighter, typed = Highlighter(terms), [term.text.lower() for term in terms]

    def misses(screen: Screen) -> int:
        lowered = screen.text.lower()
        return sum(text not in lowered for text in typed)

    for screen in sorted(among, key=misses) if terms else ():
        if snippet := highlighter.snippet(screen.text):
            return screen, snippet
    return None


def passage_in_files(article: Article, terms: Sequence[Term]) -> Passage | None:
    for content in load_contents(Revision.objects.filter(article=article, shown=True)):
        for file, text in content.read_files():
            if found := find(screens(text), terms):
                screen, snippet = found
                machine_read = screen.page - 1 in text.scanned
                if not isinstance(file, Attachment):
                    return Passage(snippet, FileHit(machine_read=machine_read))
                title = text.title_of(screen.page)
                page = screen.page if len(text.titles) > 1 and not title else 0
                words = " ".join(dict.fromkeys(f'"{term.text}"' for term in terms))
                return Passage(snippet, FileHit(file.id, file.name, title, page, words, machine_read))
        for file in content.attachments:
            if snippet := Highlighter(terms).snippet(attachment_label(file)):
                return Passage(snippet, FileHit(name=file.name))
    return None
