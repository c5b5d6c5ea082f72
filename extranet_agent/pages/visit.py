"""Getting at a lead's page: by a plain request where that will do, and by the browser where it will not."""

from dataclasses import dataclass, replace
from urllib.parse import urlsplit

from extranet_agent.extraction.article.extract import Extracted
from extranet_agent.extraction.article.obstacles import Obstacle
from extranet_agent.extraction.article.paging import same_headline
from extranet_agent.extraction.article.titles import squeezed
from extranet_agent.fetching.errors import BrowserUnavailable, FetchError, Hindered, HostBusy, TimedOut
from extranet_agent.fetching.fetcher import Fetcher, conditions
from extranet_agent.fetching.renderer import Renderer
from extranet_agent.fetching.response import Response
from extranet_agent.model.source import parse_zone
from extranet_agent.pages.browser_fallback import is_shell
from extranet_agent.pages.extracting import PageToRead, Reader, ReadPage
from extranet_agent.pages.jobs import Job
from extranet_agent.pages.sessions import jar_of
from extranet_agent.pages.source_access import vet_hop
from shared.messages import Message
from shared.text.normalising import has_han
from shared.urls import canonical, host_of

_ACCEPT = {"Accept": "text/html,application/xhtml+xml,*/*;q=0.8"}
_TELLING_TITLE_BYTES = 15
_MOST_QUOTED_CHARACTERS = 500


class Obstructed(FetchError):
    """Something other than the article came."""

    def __init__(self, obstacle: Obstacle, url: str, advice: Message | None = None) -> None:
        super().__init__(obstacle.reason + advice if advice else obstacle.reason)
        self.obstacle = obstacle
        self.url = url


@dataclass(frozen=True)
class Opened:
    response: Response
    reading: ReadPage | None = None
    """None for a file that is no web page, and for a 304."""


class Visit:
    """The requests made for one lead. They share cookies, which last no longer than the visit."""

    def __init__(self, job: Job, fetcher: Fetcher, renderer: Renderer, reader: Reader) -> None:
        self._job = job
        self._fetcher = fetcher
        self._renderer = renderer
        self._reader = reader
        self._cookies = jar_of(job.session)
        self.browser_helped = False

    def get(self, url: str, headers: dict[str, str], limit_bytes: int | None = None) -> Response:
        """Any status. A pause of a few seconds is waited out."""
        for may_repeat in (True, False):
            response = self._fetcher.request(
                "GET",
                vet_hop(url),
                access=self._job.access,
                headers=headers,
                cookies=self._cookies,
                limit_bytes=limit_bytes,
                vet=vet_hop,
            )
            if not (may_repeat and response.status in (429, 503) and 0 < response.retry_after_seconds <= 3):
                break
        return response

    def open(self, url: str, *, etag: str = "", last_modified: str = "") -> Opened:
        """Raises FetchError unless it is an article, a file or a 304."""
        if self._job.needs_browser or self.browser_helped:
            try:
                return self._render(url)
            except (Obstructed, HostBusy, Hindered, TimedOut):
                raise
            except FetchError:
                pass  # It may be a file, or Chromium may have gone.
        response = self.get(url, _ACCEPT | conditions(etag, last_modified))
        if response.not_modified and (etag or last_modified):
            return Opened(response)
        if response.is_challenge:
            obstacle, said = Obstacle.CAPTCHA, None
        else:
            response.raise_for_status()
            if not response.is_page:
                return Opened(response)
            reading = self.read(response)
            if not (found := self._obstacle(url, response, reading.article)):
                return Opened(response, reading)
            obstacle, said = found, _quoted(found, reading.article)
            if not is_shell(response, obstacle):
                raise Obstructed(obstacle, response.url, said)
        try:
            # A request never carries the "#/route" that chooses the page.
            opened = self._render(url if "#" in url else response.url)
        except BrowserUnavailable as error:
            raise Obstructed(obstacle, response.url, said + error.message if said else error.message) from error
        self.browser_helped = True
        return opened

    def read(self, response: Response) -> ReadPage:
        job = self._job
        return self._reader.read(
            PageToRead(response.url, response.text, job.sources, parse_zone(job.zone), job.repeated, response.encoding)
        )

    def _render(self, url: str) -> Opened:
        response = self._renderer.render(url, access=self._job.access, cookies=self._cookies, vet=vet_hop)
        if response.is_challenge:
            raise Obstructed(Obstacle.CAPTCHA, response.url)
        response.raise_for_status()
        reading = self.read(response)
        if obstacle := self._obstacle(url, response, reading.article):
            said = _quoted(obstacle, reading.article)
            raise Obstructed(Obstacle.EMPTY if obstacle is Obstacle.SCRIPT_SHELL else obstacle, response.url, said)
        return Opened(response, reading)

    def _obstacle(self, url: str, response: Response, article: Extracted) -> Obstacle | None:
        """Of a few nameless words, the title that the lead promised tells in any language if they are a message."""
        obstacle, promised = _obstacle(url, response, article), squeezed(self._job.offer.title)
        if obstacle not in (None, Obstacle.MESSAGE) or not article.nameless or url != self._job.url:
            return obstacle
        if article.text and promised == squeezed(article.title) and article.headed:
            return None
        if len(promised.encode()) < _TELLING_TITLE_BYTES:
            return obstacle
        shown = squeezed(article.title + article.text)
        size = 2 if has_han(promised) else 5
        pieces = [promised[at : at + size] for at in range(len(promised) - size + 1)]
        return obstacle if any(piece in shown for piece in pieces) else Obstacle.MESSAGE

    def with_later_pages(self, url: str, first: Extracted, most: int) -> tuple[Extracted, FetchError | None]:
        """One article from all its pages, and why the last of them could not be had."""
        pages, seen, failure = [first], {canonical(url)}, None
        while onward := canonical(pages[-1].next_page or pages[-1].possible_next_page):
            if onward in seen or host_of(onward) != host_of(url):
                break
            seen.add(onward)
            is_sure = bool(pages[-1].next_page)
            try:
                if len(pages) >= most:
                    raise FetchError(Message(f"It has more than {most} pages.", f"文章超过 {most} 页。"))
                reading = self.open(onward).reading
            except Hindered:
                raise
            except FetchError as error:
                # What may have been the next article is not missed, unless the pager has proved itself.
                failure = error if is_sure or len(pages) > 1 else None
                break
            # Some sites answer any page number with the last page.
            if reading is None or any(reading.article.content_hash == page.content_hash for page in pages):
                break
            if not (is_sure or _goes_on(first, reading.article)):
                break
            pages.append(reading.article)
        return replace(
            first,
            html="".join(page.html for page in pages),
            text="\n".join(page.text for page in pages),
            content_hash=" ".join(page.content_hash for page in pages),
            pictures=tuple(dict.fromkeys(picture for page in pages for picture in page.pictures)),
            attachments=tuple(dict(pair for page in pages for pair in page.attachments).items()),
        ), failure


def _goes_on(first: Extracted, later: Extracted) -> bool:
    return same_headline(first.title, later.title) and later.particulars.published in (
        None,
        first.particulars.published,
    )


def _quoted(obstacle: Obstacle, article: Extracted) -> Message | None:
    """A message's words cross in the reason, so that nothing is lost if it was a notice after all."""
    words = " ".join(f"{article.title} {article.text}".split())
    words = words[:_MOST_QUOTED_CHARACTERS] + "…" * (len(words) > _MOST_QUOTED_CHARACTERS)
    is_worded = obstacle is Obstacle.MESSAGE or (article.headed and article.text)
    return Message(f"It says: “{words}”", f"提示内容：“{words}”") if is_worded else None


def _obstacle(asked_url: str, response: Response, article: Extracted) -> Obstacle | None:
    asked, reached = urlsplit(asked_url), urlsplit(response.url)
    # Many sites send a page that is gone to their front page.
    sent_home = asked.hostname == reached.hostname and not (
        reached.path.strip("/") or reached.query or reached.fragment
    )
    if sent_home and "/" in asked.path.strip("/"):
        return Obstacle.NOT_FOUND
    return article.obstacle
