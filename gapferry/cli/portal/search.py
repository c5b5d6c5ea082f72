"""gapferry portal search"""

from datetime import datetime, timedelta
from typing import TYPE_CHECKING, Annotated

import typer

from gapferry.cli.portal.opening import open_home
from gapferry.cli.terminal import HomeOption, JsonOption, emit, say, show, tr
from gapferry.cli.wording import argument, option, tell
from shared.errors import InputError
from shared.messages import Message

if TYPE_CHECKING:
    from intranet_sync.library.reading.cards import Card

app = typer.Typer()

_INDEXING_SECONDS = 3

_DAY = ["%Y-%m-%d", "%Y/%m/%d"]


@app.command(
    help=tr(
        'Search the library, limited sources included. A query may hold "phrases", OR, -exclusions and title:words.',
        '搜索文库（含受限的信息源）。检索式可含 "短语"、OR、-排除词 和 title:标题词。',
    ),
    context_settings={"ignore_unknown_options": True, "help_option_names": ["--help"]},
)
def search(
    query: Annotated[list[str], argument("What to look for.", "要查找的内容。")],
    source: Annotated[
        list[str] | None, option("Only what this source found, by name.", "只查此信息源（填名称）。")
    ] = None,
    category: Annotated[list[str] | None, option("Only sources of this category.", "只查此分类的信息源。")] = None,
    kind: Annotated[
        list[str] | None,
        option(
            "Only this type: text, pictures, tables, attachments, notice, record or snippet.",
            "只查此类型：text、pictures、tables、attachments、notice、record 或 snippet。",
            "--type",
        ),
    ] = None,
    since: Annotated[datetime | None, option("The first day.", "起始日期。", formats=_DAY)] = None,
    until: Annotated[datetime | None, option("The last day.", "截止日期。", formats=_DAY)] = None,
    by_date: Annotated[bool, option("Newest first, not by relevance.", "按日期而非相关度排序。", "--by-date")] = False,
    limit: Annotated[int, option("The most stories to show.", "最多显示几条。", min=1, max=5000)] = 20,
    home: HomeOption = None,
    as_json: JsonOption = False,
) -> None:
    from zoneinfo import ZoneInfo

    from intranet_sync.settings.web import Web

    if unknown := [word for word in query if word.startswith("--")]:
        raise typer.BadParameter(tr(f"There is no option {unknown[0]}.", f"没有 {unknown[0]} 这个选项。"))
    opened = open_home(home)
    from intranet_sync.library.index.version import index_trouble
    from intranet_sync.library.models import Kind, Source
    from intranet_sync.library.reading.filters import Filters
    from intranet_sync.library.reading.search import results
    from intranet_sync.library.reading.search.query import Query, too_long
    from intranet_sync.library.upkeep.catching_up import upgrade_index
    from intranet_sync.library.visibility import Viewer

    zone = ZoneInfo(name) if (name := opened.settings(Web).time_zone) else datetime.now().astimezone().tzinfo
    sources = list(Source.objects.all())
    names = _chosen(source, {one.name for one in sources})
    filters = Filters(
        sources=tuple(one.id for one in sources if one.name in names),
        categories=_chosen(category, {one.category for one in sources if one.category}),
        kinds=_chosen(kind, set(Kind)),
        since=since and since.replace(tzinfo=zone),
        before=until and until.replace(year=min(until.year, 9996), tzinfo=zone) + timedelta(days=1),
    )
    upgrade_index(seconds=_INDEXING_SECONDS)
    page = results.search(Viewer(), " ".join(query), filters, order="date" if by_date else "relevance", size=limit)
    for card in page.cards:
        (_emit if as_json else _show)(card, card.article.date.astimezone(zone))
    if page.loosened:
        tell(
            "Nothing has it as one phrase; these have all its words.",
            "没有完整包含它的文章；以上结果含有其中的每个词。",
        )
    if ignored := Query.parse(" ".join(query)).ignored:
        say(too_long(ignored))
    total = f"{page.total:,}{'+' * page.capped}"
    say(index_trouble() or Message(f"Stories found: {total}.", f"共找到 {total} 条报道。"))


def _chosen(wanted: list[str] | None, known: set[str]) -> tuple[str, ...]:
    for name in wanted or ():
        if name not in known:
            choices = ", ".join(sorted(known))
            raise InputError(
                Message(
                    f"The library has no {name!r}. Choose from: {choices}.", f"文库中没有“{name}”。可选：{choices}。"
                )
            )
    return tuple(wanted or ())


def _emit(card: "Card", date: datetime) -> None:
    article = card.article
    snippet = "".join(piece.text for piece in card.snippet)
    where = {"title": article.title, "url": article.url, "link": article.link}
    emit({**where, "date": date, "snippet": snippet, "reprints": card.reprints, "matched": card.matched})


def _show(card: "Card", date: datetime) -> None:
    reprints = tr(f"  (reprints: {card.reprints})", f"  （转载 {card.reprints} 篇）") if card.reprints else ""
    snippet = "".join(f"[{piece.text}]" if piece.marked else piece.text for piece in card.snippet)
    show(f"{date:%Y-%m-%d}  {card.article.title}{reprints}\n    {snippet}\n    {card.article.url}\n")
