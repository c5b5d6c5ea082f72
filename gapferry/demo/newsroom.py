"""Lays the invented stories out as a web site: articles, reprints, feeds, a paged notice list and alert mails."""

import io
import itertools
import tomllib
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta, timezone
from email.message import EmailMessage
from email.utils import format_datetime
from html import escape
from pathlib import Path
from urllib.parse import quote

from gapferry.demo.drawings import drawing

_ZONE = timezone(timedelta(hours=8))
_NOTICES_A_PAGE = 3
_FEEDS = {"feed-zh": "澄湾日报", "feed-en": "Clearbay Courier", "requested": "澄湾统计", "weekly": "澄湾周末"}
UNFOLLOWED = "/weekly.xml"
"""A feed that is left for the newcomer to add."""
_PAGE = """<!doctype html><html><head><meta charset="{charset}"><title>{title}_Clearbay Online</title></head><body>
<div class="nav"><a href="/">首页</a> <a href="/notices/">通知公告</a> <a href="/about">About</a></div>
<div class="main">{main}</div>
<div class="footer">© Clearbay Online 澄湾在线 <script>document.title = "never inside"</script></div></body></html>"""


@dataclass(frozen=True)
class Story:
    name: str
    via: str
    hours_ago: int
    origin: str
    title: str
    body: str
    picture: str
    caption: str
    figures: list[int] = field(default_factory=list)
    charset: str = "utf-8"


def _markup(body: str) -> list[str]:
    """One block for each paragraph, "## heading", run of "- items" or run of "| table | rows |"."""
    blocks = []
    for mark, group in itertools.groupby(escape(body).strip().splitlines(), key=lambda line: line[0]):
        lines = list(group)
        if mark == "-":
            blocks.append("<ul>" + "".join(f"<li>{line[2:]}</li>" for line in lines) + "</ul>")
        elif mark == "|":
            cells = zip(itertools.chain(["th"], itertools.repeat("td")), lines, strict=False)
            rows = ("".join(f"<{tag}>{text}</{tag}>" for text in line[2:-2].split(" | ")) for tag, line in cells)
            blocks.append("<table>" + "".join(f"<tr>{row}</tr>" for row in rows) + "</table>")
        else:
            blocks += [f"<h2>{line[3:]}</h2>" if mark == "#" else f"<p>{line}</p>" for line in lines]
    return blocks


def _form(title: str) -> bytes:
    import docx

    document, output = docx.Document(), io.BytesIO()
    document.add_heading(title)
    document.add_paragraph("请如实填写企业名称、改造内容、设备投资额和年节能量，并加盖公章。")
    document.save(output)
    return output.getvalue()


class Newsroom:
    """`files` maps each path to its content type and bytes."""

    def __init__(self, origin: str) -> None:
        self.origin = origin
        self.files: dict[str, tuple[str, bytes]] = {}
        self._now = datetime.now(_ZONE)
        content = tomllib.loads(Path(__file__).with_name("stories.toml").read_text(encoding="utf-8"))
        stories = {entry["name"]: Story(**entry) for entry in content["story"]}
        self._stories = [
            *stories.values(),
            self._reprint(
                stories["port"], "航运周刊", "海铁联运创新高：澄湾港交出三季度成绩单", "（责任编辑：值班编辑）"
            ),
            self._reprint(stories["wind"], "Energy Wire", "Clearbay wind overtakes gas", "Editing by the night desk"),
        ]
        for story in self._stories:
            self._publish(story)
        for via in _FEEDS:
            self._feed(via)
        self._notices(content["notice"])

    def late_edition(self) -> str:
        """Publish the late stories, and correct the first one. Returns its address."""
        first = self._stories[0]
        self._publish(replace(first, body=first.body.replace("2.9 天", "2.8 天") + "更正：平均在港时间应为 2.8 天。"))
        self._stories = [replace(story, via="feed-en") if story.via == "late" else story for story in self._stories]
        self._feed("feed-en")
        return self._url(first)

    @staticmethod
    def _reprint(story: Story, origin: str, title: str, last_line: str) -> Story:
        copy = replace(story, name=f"{story.name}-reprint", via="alert", hours_ago=story.hours_ago - 1)
        return replace(copy, origin=origin, title=title, body=story.body + last_line)

    def _page(self, path: str, title: str, main: str, charset: str = "utf-8") -> None:
        page = _PAGE.format(charset=charset, title=escape(title), main=main)
        # As on real sites, "gb2312" really means GBK.
        self.files[path] = ("text/html", page.encode("gb18030" if charset == "gb2312" else charset))

    def _url(self, story: Story) -> str:
        return f"{self.origin}/news/{story.name}.html"

    def _time(self, story: Story) -> datetime:
        return self._now - timedelta(hours=story.hours_ago)

    def _publish(self, story: Story) -> None:
        picture, caption = f"/pictures/{story.name.removesuffix('-reprint')}.png", escape(story.caption)
        if picture not in self.files:
            self.files[picture] = ("image/png", drawing(story.picture, story.figures))
        first, *rest = _markup(story.body)
        label = "Source: " if story.title.isascii() else "来源："
        main = (
            f'<h1>{escape(story.title)}</h1><div class="info"><time datetime="{self._time(story).isoformat()}">'
            f"{self._time(story):%Y-%m-%d %H:%M}</time> <span>{label}{story.origin}</span></div>"
            f'<div class="content">{first}<figure><img src="{picture}" alt="{caption}">'
            f"<figcaption>{caption}</figcaption></figure>{''.join(rest)}</div>"
        )
        self._page(f"/news/{story.name}.html", story.title, main, story.charset)

    def _feed(self, via: str) -> None:
        name = _FEEDS[via]
        items = "".join(
            f"<item><title>{escape(story.title)}</title><link>{self._url(story)}</link>"
            f"<pubDate>{format_datetime(self._time(story))}</pubDate></item>"
            for story in self._stories
            if story.via == via
        )
        feed = f'<rss version="2.0"><channel><title>{name}</title><link>{self.origin}/</link>{items}</channel></rss>'
        self.files[f"/{via}.xml"] = ("application/rss+xml; charset=utf-8", feed.encode())

    def _notices(self, notices: list[dict[str, str]]) -> None:
        rows = []
        for number, notice in enumerate(notices, 1):
            day, title, path = self._now - timedelta(days=number * 2), notice["title"], f"/notices/{5000 - number}.html"
            attached = ""
            if name := notice.get("attachment"):
                self.files[f"/files/{number}.docx"] = ("application/octet-stream", _form(title))
                attached = f'<p>附件：<a href="/files/{number}.docx">{name}</a></p>'
            main = (
                f'<table class="facts"><tr><th>发文机关</th><td>{notice["office"]}</td></tr>'
                f"<tr><th>发文字号</th><td>澄政发〔{day.year}〕{90 - number}号</td></tr>"
                f"<tr><th>发布日期</th><td>{day:%Y-%m-%d}</td></tr></table>"
                f'<h1>{title}</h1><div class="content">{"".join(_markup(notice["body"]))}{attached}</div>'
            )
            self._page(path, title, main)
            rows.append(f'<li><a href="{path}">{title}</a><span>{day:%Y-%m-%d}</span></li>')
        for start in range(0, len(rows), _NOTICES_A_PAGE):
            page, end = start // _NOTICES_A_PAGE + 1, start + _NOTICES_A_PAGE
            more = f'<a href="/notices/index_{page + 1}.html">下一页</a>' if end < len(rows) else ""
            main = f'<h2>通知公告</h2><ul class="list">{"".join(rows[start:end])}</ul><div class="pages">{more}</div>'
            self._page("/notices/" if page == 1 else f"/notices/index_{page}.html", "通知公告", main)

    def alerts(self) -> dict[str, bytes]:
        """Mails in Google Alerts' layout, by file name. Each also names a story that a feed lists."""
        mails = {}
        for name, query, english in (("alert-zh.eml", "澄湾", False), ("alert-en.eml", "Clearbay", True)):
            stories = [story for story in self._stories if story.title.isascii() == english]
            rows = "".join(
                '<tr itemscope itemtype="http://schema.org/Article"><td><a href="https://www.google.com/url?rct=j&amp;'
                f'url={quote(self._url(story) + "?utm_source=alert", safe=":/")}&amp;ct=ga">{escape(story.title)}</a>'
                "</td></tr>"
                for story in stories
                if story.via == "alert" or story is stories[0]
            )
            mail = EmailMessage()
            mail["From"] = "Google Alerts <googlealerts-noreply@google.com>"
            mail["Subject"] = f"Google Alert - {query}"
            mail["Date"] = format_datetime(self._now)
            mail.set_content(f"<table>{rows}</table>", subtype="html")
            mails[name] = mail.as_bytes()
        return mails
