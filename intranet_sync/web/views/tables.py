"""Stories and data records as tables: on a page, and as CSV."""

from collections.abc import Sequence
from datetime import datetime

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils import timezone

from intranet_sync.library.models import Article, Deadline
from intranet_sync.library.reading.deadlines import deadlines_of
from intranet_sync.library.reading.listing import LAST_PAGE
from intranet_sync.web.access import curating_viewer, reading, reading_by_token, visible_article
from intranet_sync.web.exports.records import Records, record_ids
from intranet_sync.web.facets import facets_of, narrowings
from intranet_sync.web.forms import page_number
from intranet_sync.web.list_query import ListQuery
from intranet_sync.web.templatetags.stories import origin_of
from shared.messages import Message
from shared.spreadsheets import csv_bytes
from shared.web.responses import download, said
from shared.web.wording import local

MOST_STORIES = 2000
MOST_RECORDS = 50_000
_RECORDS_ON_A_PAGE = 50
_TITLE, _DATE, _ADDRESS = Message("Title", "标题"), Message("Date", "日期"), Message("Address", "原文网址")
_STORY_HEADINGS = (
    *(_TITLE, _DATE, Message("Origin", "来源"), Message("Sources", "信息源"), Message("Reprints", "转载数")),
    *(Message("Summary", "摘要"), _ADDRESS, Message("On the portal", "门户网址")),
    *(Message("Issuer", "发文机关"), Message("Document number", "发文字号"), Message("Written", "成文日期")),
    *(Message("Index number", "索引号"), Message("Takes effect", "施行日期"), Message("In force until", "有效期至")),
    *(Message("Deadlines", "截止日期"), Message("Received", "收文日期")),
)


@reading_by_token
def stories_csv(request: HttpRequest) -> HttpResponse:
    page = ListQuery.of(request).page(size=MOST_STORIES)
    due = deadlines_of([card.article for card in page.cards])
    rows = [
        [
            *(card.article.title, _cell(card.article.date), origin_of(card.article, card.sources)),
            *("; ".join(source.name for source in card.sources), card.reprints),
            *(card.article.summary, card.article.url, request.build_absolute_uri(card.article.link)),
            *_notice_cells(card.article, due[card.article.id]),
        ]
        for card in page.cards
    ]
    return _sheet("stories", list(map(said, _STORY_HEADINGS)), rows, cut=page.has_next)


@reading
def records(request: HttpRequest) -> HttpResponse:
    asked, number = ListQuery.of(request), min(page_number(request), LAST_PAGE)
    loosened = _is_loosened(asked)
    ids = record_ids(asked, (number - 1) * _RECORDS_ON_A_PAGE, _RECORDS_ON_A_PAGE + 1, loosened=loosened)
    context = {
        "asked": asked,
        "loosened": loosened,
        "narrowings": narrowings(asked, facets_of(asked, request.user)),
        "records": Records.of(ids[:_RECORDS_ON_A_PAGE]),
        "page": {"number": number, "has_next": len(ids) > _RECORDS_ON_A_PAGE},
    }
    return render(request, "portal/records.html", context)


@reading_by_token
def records_csv(request: HttpRequest) -> HttpResponse:
    asked = ListQuery.of(request)
    ids = record_ids(asked, 0, MOST_RECORDS + 1, loosened=_is_loosened(asked))
    return _records_sheet(ids[:MOST_RECORDS], cut=len(ids) > MOST_RECORDS)


@reading_by_token
def fields_csv(request: HttpRequest, item: str) -> HttpResponse:
    return _records_sheet([visible_article(curating_viewer(request), item).id], cut=False)


def _is_loosened(asked: ListQuery) -> bool:
    """The records are those of the list that the reader came from."""
    return bool(asked.text) and asked.page(size=1).loosened


def _records_sheet(ids: list[int], *, cut: bool) -> HttpResponse:
    table = Records.of(ids)
    rows = [[article.title, *values, _cell(article.date), article.url] for article, values in table.rows]
    return _sheet("records", [said(_TITLE), *table.names, said(_DATE), said(_ADDRESS)], rows, cut=cut)


def _sheet(name: str, headings: list[str], rows: Sequence[Sequence[object]], *, cut: bool) -> HttpResponse:
    notice = Message(
        f"Only the first {len(rows)} rows are here. Narrow the dates to export the rest.",
        f"此处只有前 {len(rows)} 行。请缩小日期范围，以导出其余部分。",
    )
    data = csv_bytes([headings, *rows, *([[said(notice)]] if cut else [])])
    return download(data, f"{name}-{timezone.localdate()}.csv", "text/csv; charset=utf-8")


def _notice_cells(article: Article, deadlines: list[Deadline]) -> list[str]:
    due = "; ".join(f"{one.date} {one.time:%H:%M}" if one.time else str(one.date) for one in deadlines)
    facts = (article.document_number, article.written, article.index_number, article.effective, article.lapses)
    return ["; ".join(article.issuers), *(str(fact or "") for fact in facts), due, _cell(article.arrived_at)]


def _cell(moment: datetime) -> str:
    return f"{local(moment):%Y-%m-%d %H:%M}"
