"""What other intranet systems read: the Atom feed, and version 1 of the JSON API (docs/api.md)."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from django.db.models import Q
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.urls import reverse
from django.utils.feedgenerator import Atom1Feed
from django.utils.html import escape
from django.utils.translation import get_language

from intranet_sync.ferry.shortfalls import shortfalls
from intranet_sync.library.amended import LACKED, in_words
from intranet_sync.library.models import Article, Attachment, Deadline, Picture, Source
from intranet_sync.library.reading.amendments import Told, lacked_by, of_stories, visible_amendments
from intranet_sync.library.reading.cards import Card
from intranet_sync.library.reading.deadlines import deadlines_of
from intranet_sync.library.visibility import Viewer
from intranet_sync.web.access import reading_by_token
from intranet_sync.web.application import current_home, web_settings
from intranet_sync.web.forms import page_number, whole_number
from intranet_sync.web.list_query import PAGE_SIZE, ListQuery
from intranet_sync.web.notice_page import NoticePage
from intranet_sync.web.templatetags.stories import origin_of
from intranet_sync.web.views.articles import full_article
from shared.disarm.markup import body_text
from shared.errors import InputError
from shared.messages import Message
from shared.notices.bylines import named_author
from shared.text.xml import xml_text
from shared.web.responses import said

_LARGEST_PAGE = 100
_FEED_ENTRIES = 100
_FACTS = ("issuers", "document_number", "index_number", "written", "effective", "lapses")
_AMENDMENTS_SEARCHED, _AMENDMENTS_TOLD = 500, 3
_CHANGED = Message("[Changed]", "【有变动】")


class _Changes(NamedTuple):
    """The amendments of an article's story, and those that this copy lacks, each the latest first."""

    made: list[Told]
    lacked: list[Told]

    def to_json(self) -> dict[str, Any]:
        return {
            name: [{"id": one.article.item, "at": one.at, "told": in_words([one.what], get_language())} for one in many]
            for name, many in (("changes", self.made), ("corrections", self.lacked))
        }


@reading_by_token
def feed(request: HttpRequest) -> HttpResponse:
    asked = ListQuery.of(request)
    query, parameters = asked.changed({}), asked.parameters.copy()
    # A feed reader wants what is new, not what is best.
    parameters.setdefault("order", "news")
    asked, number = replace(asked, parameters=parameters), page_number(request)
    atom = Atom1Feed(
        title=xml_text(" · ".join(filter(None, [web_settings().site_name, asked.text]))),
        link=request.build_absolute_uri("/browse/" + query),
        description="",
        subtitle=xml_text(" ".join(_warnings(asked))) or None,
        feed_url=request.build_absolute_uri(request.path + query),
    )
    cards = [*(_lately_amended(asked) if asked.text and number == 1 else ()), *asked.page(number, _FEED_ENTRIES).cards]
    cards = list({card.article.story: card for card in reversed(cards)}.values())[::-1][:_FEED_ENTRIES]
    for card, changes in zip(cards, _changes(asked.viewer, [card.article for card in cards]), strict=True):
        article = card.article
        atom.add_item(
            title=xml_text(article.title or article.url),
            link=request.build_absolute_uri(article.link),
            description=escape(xml_text(" ".join([*_feed_notes(changes), article.summary]))),
            author_name=xml_text(origin_of(article, card.sources)),
            pubdate=article.date,
            updateddate=max([article.arrived_at, *(one.at for many in changes for one in many)]),
            unique_id=f"urn:gapferry:article:{article.item}",
            categories=[xml_text(source.name) for source in card.sources],
        )
    return HttpResponse(atom.writeString("utf-8"), atom.content_type)


def _lately_amended(asked: ListQuery) -> list[Card]:
    """A search goes by date, and would leave out an old story that has just changed."""
    latest = visible_amendments(asked.viewer).order_by("-arrival").values_list("article", flat=True)
    if not (amended := list(latest[:_AMENDMENTS_SEARCHED])):
        return []
    filters = replace(asked.filters, where=Q(id__in=amended) & (asked.filters.where or Q()))
    page = replace(asked, filters=filters).page()
    return [] if page.loosened else page.cards


def _feed_notes(changes: _Changes) -> Iterator[str]:
    for label, amendments in ((_CHANGED, changes.made), (LACKED, changes.lacked)):
        if amendments:
            yield said(label)
            yield from in_words((one.what for one in reversed(amendments[:_AMENDMENTS_TOLD])), get_language())


@reading_by_token
def stories(request: HttpRequest) -> HttpResponse:
    size = whole_number(request.GET.get("size") or str(PAGE_SIZE))
    if not size or size > _LARGEST_PAGE:
        raise InputError(
            Message(f"“size” must be from 1 to {_LARGEST_PAGE}.", f"“size”须在 1 到 {_LARGEST_PAGE} 之间。")
        )
    asked = ListQuery.of(request)
    page = asked.page(page_number(request), size)
    articles = [card.article for card in page.cards]
    due, changes = deadlines_of(articles), _changes(asked.viewer, articles)
    return _json(
        stories=[
            _story(request, card, due[card.article.id]) | one.to_json()
            for card, one in zip(page.cards, changes, strict=True)
        ],
        page=page.number,
        has_next=page.has_next,
        total=page.total,
        total_is_exact=not page.capped,
        warnings=_warnings(asked),
    )


@reading_by_token
def article(request: HttpRequest, item: str) -> HttpResponse:
    found = full_article(viewer := Viewer.of(request.user), item)
    copy, notice = found.copy, NoticePage.of(request.user, found)
    return _json(
        **_headline(request, found.article, found.sources, deadlines_of([found.article])[found.article.id]),
        **_changes(viewer, [found.article])[0].to_json(),
        author=named_author(copy.author),
        cites=[one.item for one in notice.cited],
        cited_by=[one.item for one in notice.citing.newest],
        repealed_by=[one.item for one in notice.citing.repealing],
        text=body_text(found.revision.html),
        fields=dict(copy.fields),
        withdrawn_at=copy.withdrawn_at,
        pictures=[_file(request, "picture", picture) for picture in found.pictures],
        attachments=[
            {"name": file.name, "archive": file.archive, **_file(request, "attachment", file)}
            for file in found.attachments
        ],
        reprints=[reprint.item for reprint in found.reprints],
        fetched_at=found.revision.fetched_at,
        found_by=[{"source": finding.source_id, "query": finding.query} for finding in found.findings],
        bundle=copy.bundle,
        key=copy.key,
    )


@reading_by_token
def sources(request: HttpRequest) -> HttpResponse:
    visible = Viewer.of(request.user).sources().order_by("id")
    return _json(sources=[_source(one) | {"state": one.state, "last_success": one.last_success} for one in visible])


def _warnings(asked: ListQuery) -> list[str]:
    missing = shortfalls(current_home(), asked.viewer, asked.source_ids).told
    return list(map(said, [*asked.search_warnings, *missing]))


def _changes(viewer: Viewer, articles: list[Article]) -> list[_Changes]:
    made, lacked = of_stories(viewer, {one.story for one in articles}), lacked_by(viewer, [one.id for one in articles])
    return [
        _Changes(
            [told for told in made.get(one.story, ()) if told not in lacked.get(one.id, ())], lacked.get(one.id, [])
        )
        for one in articles
    ]


def _json(**fields: Any) -> HttpResponse:
    return JsonResponse(fields, json_dumps_params={"ensure_ascii": False})


def _headline(request: HttpRequest, article: Article, sources: Sequence[Source], due: list[Deadline]) -> dict[str, Any]:
    return {
        "id": article.item,
        "title": article.title,
        "url": article.url,
        "link": request.build_absolute_uri(article.link),
        "origin": origin_of(article, sources),
        "published": article.published,
        "arrived_at": article.arrived_at,
        "types": article.kinds.split(),
        "issuer": next(iter(article.issuers), ""),
        **{name: getattr(article, name) for name in _FACTS},
        "deadlines": list(map(_deadline, due)),
    }


def _deadline(one: Deadline) -> dict[str, Any]:
    moved_from = {"date": one.earlier_date, "time": one.earlier_time} if one.earlier_date else None
    return {"date": one.date, "time": one.time, "text": one.text, "counted": one.counted, "moved_from": moved_from}


def _story(request: HttpRequest, card: Card, due: list[Deadline]) -> dict[str, Any]:
    return {
        **_headline(request, card.article, card.sources, due),
        "snippet": "".join(piece.text for piece in card.snippet),
        "reprint_count": card.reprints,
        "sources": list(map(_source, card.sources)),
    }


def _source(source: Source) -> dict[str, Any]:
    return {"id": source.id, "name": source.name, "category": source.category}


def _file(request: HttpRequest, view: str, file: Picture | Attachment) -> dict[str, Any]:
    return {
        "link": request.build_absolute_uri(reverse(view, args=[file.id])) if file.blob else None,
        "media_type": file.media_type,
        "withheld": said(reason) if (reason := file.withheld_reason) else None,
    }
