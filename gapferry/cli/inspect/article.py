"""`gapferry inspect article`: what the agent would take from saved pages."""

from typing import TYPE_CHECKING, Annotated

import typer

from gapferry.cli.inspect.saved_pages import BatchOption, PagesArgument, list_pages
from gapferry.cli.terminal import ATTENTION, JsonOption, emit, say, show, tr
from gapferry.cli.wording import command, option
from shared.errors import InputError

if TYPE_CHECKING:
    from extranet_agent.extraction.article.extract import Extracted

app = typer.Typer()

UrlOption = Annotated[
    str, option("The address that the page was saved from.", "网页的原始网址。", "--url", show_default=False)
]
ZoneOption = Annotated[
    str,
    option(
        "Time zone for times that name none, such as Asia/Shanghai or +08:00.",
        "未注明时区的时间所用的时区，如 Asia/Shanghai 或 +08:00。",
        "--zone",
    ),
]


@command(
    app, "Show the article that the agent would take from saved pages.", "显示采集端会从已保存的网页中提取的文章。"
)
def article(
    files: PagesArgument = None,
    batch: BatchOption = None,
    url: UrlOption = "",
    zone: ZoneOption = "UTC",
    as_json: JsonOption = False,
) -> None:
    from extranet_agent.extraction.article.extract import extract_article
    from extranet_agent.model.source import parse_zone
    from shared.text.decoding import decode_foreign

    source_zone = parse_zone(zone)
    pages = list_pages(files, batch)
    all_read = True
    for page in pages:
        place = {"file": page.path, "url": page.url or url}
        try:
            found = extract_article(decode_foreign(page.read()), page.url or url, zone=source_zone)
        except InputError as error:
            if len(pages) == 1:
                raise
            all_read = False
            say(error.message)
            if as_json:
                emit(place | {"error": str(error.message)})
            continue
        if found.obstacle:
            all_read = False
            say(f"{page.path}: {found.obstacle.reason}")
        if as_json:
            emit(place | _row(found))
        else:
            _show(found)
    if not all_read:
        raise typer.Exit(ATTENTION)


def _row(found: "Extracted") -> dict[str, object]:
    return {
        "title": found.title,
        **dict(found.particulars),
        "deadlines": [one.model_dump(mode="json") for one in found.particulars.deadlines],
        "issuer": next(iter(found.particulars.issuers), ""),
        **{name: getattr(found, name) for name in ("text", "html", "pictures", "next_page", "refresh", "obstacle")},
        "attachments": [{"url": address, "name": name} for address, name in found.attachments],
    }


def _show(found: "Extracted") -> None:
    particulars = found.particulars
    facts = [
        (tr("Title", "标题"), found.title),
        (tr("Published", "发布时间"), particulars.published.isoformat(" ", "minutes") if particulars.published else ""),
        (tr("Author", "作者"), particulars.author),
        (tr("Origin", "来源"), particulars.origin),
        (tr("Document number", "发文字号"), particulars.document_number),
        *((tr("Issuer", "发文机关"), name) for name in particulars.issuers),
        (tr("Index number", "索引号"), particulars.index_number),
        (tr("Written", "成文日期"), particulars.written),
        (tr("Takes effect", "施行日期"), particulars.effective),
        (tr("In force until", "有效期至"), particulars.lapses),
        *(
            (tr("Deadline", "截止日期"), f"{one.date}{one.time.strftime(' %H:%M') if one.time else ''}  {one.text}")
            for one in particulars.deadlines
        ),
        *((tr("Picture", "图片"), address) for address in found.pictures),
        *((tr("Attachment", "附件"), f"{name}  {address}") for address, name in found.attachments),
        (tr("Next page", "下一页"), found.next_page),
        (tr("Redirects to", "跳转至"), found.refresh),
    ]
    show("\n".join(f"{label}: {value}" for label, value in facts if value) + f"\n\n{found.text}\n")
