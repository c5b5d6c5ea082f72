"""The links in a mail's body, each with the words around it. Images are never looked at: one may be a pixel."""

import re
from dataclasses import dataclass, field

from lxml import etree

from extranet_agent.html.parsing import parse_html
from extranet_agent.links.unwrapping import layers
from extranet_agent.model.clean_leads import one_line
from extranet_agent.model.errors import SourceError
from shared.messages import Message
from shared.urls import is_web_url

MAX_LINKS = 5000

_BLOCKS = {
    "p",
    "div",
    "td",
    "th",
    "tr",
    "li",
    "table",
    "ul",
    "ol",
    "blockquote",
    "br",
    "hr",
    *(f"h{n}" for n in range(1, 7)),
}
# Chinese punctuation ends a URL, while Chinese letters may be part of one.
_URL = re.compile(
    r"https?://[^\s<>\"\u2018-\u201f\u2026\u3000-\u303f\uff01-\uff0f\uff1a-\uff20\uff3b-\uff40\uff5b-\uff65]+", re.I
)
_CLOSERS = {")": "(", "]": "[", "}": "{"}


@dataclass
class Link:
    layers: list[str]
    """The link as written, then each link wrapped inside it."""
    label: str = ""
    written_out: bool = False
    """It stands in the text as an address, not as an anchor."""
    before: str = ""
    """The words before it on its line, back to the previous link."""
    after: str = ""
    above: list[str] = field(default_factory=list)
    """The lines since the previous link."""
    below: list[str] = field(default_factory=list)
    """The lines up to the next link."""

    @property
    def target(self) -> str:
        return self.layers[-1]


class _Reader:
    """Takes words, line ends and links in reading order."""

    def __init__(self) -> None:
        self.links: list[Link] = []
        self._words: list[str] = []
        self._lines: list[str] = []
        self._open: Link | None = None

    def words(self, text: str) -> None:
        self._words.append(text)

    def _take_words(self) -> str:
        text, self._words = one_line("".join(self._words), 2000), []
        if self._open:
            self._open.after = text
        return text

    def end_line(self, *, keep_blank: bool = False) -> None:
        text = self._take_words()
        if not self._open and (text or keep_blank):
            self._lines.append(text)
        self._open = None

    def link(self, url: str, label: str = "", *, written_out: bool = False) -> None:
        before = self._take_words()
        above, self._lines = self._lines, []
        self._open = Link(layers(url), label, written_out, before, above=above, below=self._lines)
        self.links.append(self._open)
        # Reading only the first links would miss a footer that shows one of them to be the opt-out.
        if len(self.links) > MAX_LINKS:
            raise SourceError(
                Message(
                    f"It holds more than {MAX_LINKS:,} links. Send them in several mails.",
                    f"邮件中的链接超过 {MAX_LINKS:,} 个。请分成多封邮件发送。",
                )
            )

    def text(self, text: str) -> None:
        """Words in which addresses are written out."""
        position = 0
        for found in _URL.finditer(text):
            url = _trim(found[0])
            if is_web_url(url):
                self.words(text[position : found.start()].removesuffix("<"))
                self.link(url, written_out=True)
                position = found.start() + len(url) + text.startswith(">", found.start() + len(url))
        self.words(text[position:])


def _trim(url: str) -> str:
    """Drop the sentence's punctuation, and keep brackets that the address itself opened."""
    stem = url.rstrip(".,;:!?'*)]}")
    unclosed = {closer: stem.count(opener) - stem.count(closer) for closer, opener in _CLOSERS.items()}
    end = len(stem)
    for position, mark in enumerate(url[end : end + 20], end + 1):
        if unclosed.get(mark, 0) > 0:
            unclosed[mark] -= 1
            end = position
    return url[:end]


def text_links(text: str) -> list[Link]:
    reader = _Reader()
    unquoted = re.sub(r"(?m)^(?:> ?)+", "", text)
    # An address in angle brackets may be folded over lines.
    for line in re.sub(r"<https?://[^<>]{1,8192}>", lambda found: "".join(found[0].split()), unquoted).split("\n"):
        reader.text(line)
        reader.end_line(keep_blank=True)
    return reader.links


def html_links(markup: str) -> list[Link]:
    root = parse_html(markup)
    etree.strip_elements(root, "script", "style", "title", with_tail=False)
    reader = _Reader()
    walk = etree.iterwalk(root, events=("start", "end"))
    for event, element in walk:
        if element.tag in _BLOCKS:
            reader.end_line()
        if event == "end":
            reader.text(element.tail or "")
        elif element.tag == "a" and element.get("href"):
            walk.skip_subtree()
            if is_web_url(href := re.sub(r"[\t\r\n]", "", element.get("href", "")).strip()):
                alternative = " ".join(picture.get("alt", "") for picture in element.iter("img"))
                reader.link(href, one_line("".join(element.itertext())) or one_line(alternative))
        else:
            reader.text(element.text or "")
    reader.end_line()
    return reader.links
