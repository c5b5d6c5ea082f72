"""The work on one lead, from a job to a result."""

import contextlib
import logging
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from html import escape
from typing import Self

import httpx

from extranet_agent.extraction.article.marks import Gap
from extranet_agent.extraction.article.obstacles import Obstacle
from extranet_agent.fetching.errors import FetchError, Hindered, HostBusy, StatusError
from extranet_agent.fetching.fetcher import Fetcher
from extranet_agent.fetching.renderer import Renderer
from extranet_agent.fetching.response import Response
from extranet_agent.model.particulars import Particulars
from extranet_agent.model.source import ContentType, Source, parse_zone
from extranet_agent.model.terms import refusal
from extranet_agent.pages import documents, hidden_links
from extranet_agent.pages.extracting import Reader, ReadPage
from extranet_agent.pages.files import TOO_MUCH, Files, checked_files
from extranet_agent.pages.jobs import Content, FetchedFile, Job, JobOutcome, Result
from extranet_agent.pages.source_access import AccountLink
from extranet_agent.pages.visit import Obstructed, Opened, Visit
from extranet_agent.settings.gathering import Gathering
from shared.disarm.clamd import ScannerUnreachable
from shared.disarm.disarmer import Disarmer
from shared.disarm.markup import clean_body
from shared.disarm.settings import Disarming
from shared.documents.confined import DocumentReader
from shared.errors import GapferryError
from shared.messages import Message
from shared.processes.errors import StartError
from shared.urls import canonical, host_of

logger = logging.getLogger(__name__)

_MOST_LISTED = 200


@dataclass(frozen=True)
class _Screening:
    refusals: dict[str, Message]
    takers: list[Source]

    def wants(self, kind: ContentType) -> bool:
        return any(source.wants(kind) for source in self.takers)


class LeadProcessor:
    """The tools for working on leads, shared by many threads. Each starts when first needed."""

    def __init__(self, fetcher: Fetcher, settings: Gathering, disarming: Disarming) -> None:
        self._fetcher = fetcher
        self._settings = settings
        self._scans = bool(disarming.clamd)
        self._opened = contextlib.ExitStack()
        self._renderer = self._opened.enter_context(Renderer(fetcher))
        self._disarmer = self._opened.enter_context(Disarmer(disarming))
        self._documents = self._opened.enter_context(DocumentReader())
        self._reader = Reader(settings.processes, fetcher.stop)
        self._opened.callback(self._reader.close)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self._opened.close()

    def work(self, job: Job) -> Result:
        """Never raises: whatever goes wrong costs this lead alone."""
        try:
            return self._work(job)
        except (Hindered, ScannerUnreachable, StartError) as error:
            return Result(outcome=JobOutcome.POSTPONED, reason=error.message)
        except AccountLink as error:
            return Result(outcome=JobOutcome.DROPPED, reason=error.message)
        except GapferryError as error:
            return failure(error)
        except Exception:
            logger.exception("unexpected failure on a page of %s", host_of(job.url))
            reason = Message("Gapferry could not process the page; see its log.", "Gapferry 无法处理该页面，详见日志。")
            return Result(outcome=JobOutcome.FAILED, reason=reason)

    def _work(self, job: Job) -> Result:
        if job.must_scan and not self._scans:
            raise ScannerUnreachable(
                Message(
                    "A worker has no virus scanner. Set clamd under [disarming] in its settings.",
                    "有工作进程未配置病毒扫描。请在其设置的 [disarming] 中填写 clamd。",
                )
            )
        url = hidden_links.resolve(job, self._fetcher)
        if job.offer.opaque and job.may_move:
            return Result(outcome=JobOutcome.MOVED, final_url=canonical(url))
        visit = Visit(job, self._fetcher, self._renderer, self._reader)
        if job.page is None:
            opened = visit.open(url, etag=job.etag, last_modified=job.last_modified)
        else:
            opened = _brought_along(job, job.page, visit)
        response = opened.response
        if response.not_modified:
            result = Result(outcome=JobOutcome.UNCHANGED)
        elif opened.reading:
            result = self._article(job, visit, response, opened.reading)
        else:
            result = self._document(job, response)
        return result.model_copy(
            update={
                "final_url": canonical(response.url),
                "etag": response.etag,
                "last_modified": response.last_modified,
                "browser_helped": visit.browser_helped,
            }
        )

    def _article(self, job: Job, visit: Visit, response: Response, reading: ReadPage) -> Result:
        settings, article, cut_short = self._settings, reading.article, None
        if job.page is None:
            article, cut_short = visit.with_later_pages(response.url, article, settings.max_pages)
        if article.content_hash == job.known_hash:
            checked = self._files(visit, response)
            if not checked.any_replaced(article.attachments, job.known_files):
                return Result(outcome=JobOutcome.UNCHANGED, file_marks=checked.marks)
        title = article.title or job.offer.title
        published = published_at(job, article.particulars.published)
        screening = _screen(job, title, article.text, published, reading.refusals)
        if not screening.takers:
            return _dropped(screening)
        files = self._files(visit, response)
        offered = article.attachments if screening.wants("attachments") else ()
        attachments = files.attachments(offered[: settings.max_attachments])
        attachments += [
            FetchedFile(url=url, name=name, withheld=TOO_MUCH)
            for url, name in offered[settings.max_attachments : _MOST_LISTED]
        ]
        shown = article.pictures[: settings.max_pictures] if screening.wants("pictures") else ()
        markup = article.html if screening.wants("text") else "".join(f'<img src="{escape(url)}">' for url in shown)
        if shown and len(article.pictures) > len(shown):
            markup = documents.with_marks_for(markup, article.pictures[len(shown) :])
        if len(offered) > max(settings.max_attachments, _MOST_LISTED):
            markup += f"<p>{Gap.MORE_FILES.markup()}</p>"
        if cut_short:
            missing = Message("The rest of this article is missing.", "本文其余部分未能获取。") + cut_short.message
            markup += documents.paragraphs(f"[{missing.zh}]\n[{missing.en}]")
        body = clean_body(markup, {url: number for number, url in enumerate(shown)})
        pictures = tuple(map(files.picture, shown))
        particulars = article.particulars.model_copy(update={"published": published})
        # Later pages hold the signature, and the lead may have the title or the date that the page lacks.
        first = reading.article
        if (title, article.text, published) != (first.title, first.text, first.particulars.published):
            particulars = _with_facts(job, particulars, title, article.text)
        content = Content(
            title=title,
            body=body,
            content_hash=article.content_hash,
            particulars=particulars,
            line_marks=article.line_marks,
            pictures=pictures,
            attachments=tuple(attachments),
            complete=files.complete and not cut_short,
            cut_short=cut_short is not None,
            body_withheld=self._objection(body),
            page=response.text if any(s.kind == "list" for s in screening.takers) else "",
        )
        return Result(outcome=JobOutcome.ARTICLE, content=content, refusals=screening.refusals, file_marks=files.marks)

    def _files(self, visit: Visit, page: Response) -> Files:
        file_bytes = self._fetcher.settings.max_file_bytes
        return Files(visit, self._disarmer, self._documents, page.url, file_bytes, self._settings.max_article_bytes)

    def _document(self, job: Job, response: Response) -> Result:
        name = response.file_name
        checked = self._disarmer.files(name, response.body)
        words = documents.words_of(checked, self._documents)
        content_hash = documents.file_hash(response.body, words)
        if content_hash == job.known_hash:
            return Result(outcome=JobOutcome.UNCHANGED)
        title, text = job.offer.title or name, words.text or job.offer.snippet
        screening = _screen(job, title, text, job.offer.published, {})
        if not screening.takers:
            return _dropped(screening)
        files = tuple(checked_files(response.url, checked))
        is_picture = words.media_type.startswith("image/")
        pictures = files if is_picture and screening.wants("pictures") else ()
        markup = '<img src="file">' * len(pictures) + (documents.paragraphs(text) if screening.wants("text") else "")
        content = Content(
            title=title,
            body=clean_body(markup, {"file": 0}),
            content_hash=content_hash,
            particulars=_with_facts(job, Particulars(published=job.offer.published), title, text),
            pictures=pictures,
            attachments=files if not is_picture and screening.wants("attachments") else (),
        )
        return Result(outcome=JobOutcome.ARTICLE, content=content, refusals=screening.refusals)

    def _objection(self, body: str) -> Message | None:
        objection = self._disarmer.scan(body.encode())
        return objection.reason if objection else None


def failure(error: GapferryError) -> Result:
    gone, seconds = False, 0.0
    if isinstance(error, StatusError):
        gone, seconds = error.gone, error.retry_after_seconds
    elif isinstance(error, HostBusy):
        seconds = error.seconds
    elif isinstance(error, Obstructed):
        gone = error.obstacle is Obstacle.NOT_FOUND
    return Result(
        outcome=JobOutcome.FAILED,
        reason=error.message,
        lasting=isinstance(error, FetchError) and error.lasting,
        gone=gone,
        tried=not isinstance(error, HostBusy),
        retry_after_seconds=seconds,
        final_url=canonical(error.url) if isinstance(error, Obstructed) else "",
    )


def published_at(job: Job, on_page: datetime | None) -> datetime | None:
    """A feed states when an item appeared. A mail or sitemap says only when it was noticed or last changed."""
    stated = job.offer.published
    trusted = job.sources[0].kind in ("feed", "keyword") and stated and stated <= datetime.now(UTC)
    return stated if trusted else on_page or stated


def _with_facts(job: Job, known: Particulars, title: str, text: str) -> Particulars:
    day = known.published and known.published.astimezone(parse_zone(job.zone)).date()
    return known.with_facts_of(title, text, day)


def _brought_along(job: Job, page: bytes, visit: Visit) -> Opened:
    response = Response(
        job.url, 200, httpx.Headers({"content-type": job.offer.content_type}, "utf-8"), page, job.access.charset
    )
    if not response.is_page:
        return Opened(response)
    reading = visit.read(response)
    # Its source chose these very words, however much they sound like a message.
    if (obstacle := reading.article.obstacle) and obstacle is not Obstacle.MESSAGE and not job.offer.fields:
        raise Obstructed(obstacle, job.url)
    return Opened(response, reading)


def _screen(
    job: Job, title: str, text: str, published: datetime | None, by_filters: Mapping[str, Message]
) -> _Screening:
    now, refusals = datetime.now(UTC), {}
    for source in job.sources if job.screen else ():
        if reason := by_filters.get(source.id) or refusal(source, title, text, published, now):
            refusals[source.id] = reason
    return _Screening(refusals, [source for source in job.sources if source.id not in refusals])


def _dropped(screening: _Screening) -> Result:
    reason = next(iter(screening.refusals.values()))
    return Result(outcome=JobOutcome.DROPPED, reason=reason, refusals=screening.refusals)
