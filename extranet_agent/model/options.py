"""A source's options as people write them: on the command line, and as the columns of a spreadsheet."""

import re
import unicodedata
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any

from extranet_agent.model.errors import SourceError
from shared.messages import Message

_KINDS = {
    "自动": "auto",
    "订阅源": "feed",
    "rss": "feed",
    "atom": "feed",
    "站点地图": "sitemap",
    "网页": "page",
    "列表页": "list",
    "关键词": "keyword",
    "邮件": "mail",
    "邮箱": "imap",
    "脚本": "script",
}
_TYPES = {"文字": "text", "正文": "text", "图片": "pictures", "images": "pictures", "附件": "attachments"}


def _plain(text: str) -> str:
    return unicodedata.normalize("NFKC", text).strip().lower()


def _words(text: str) -> str:
    """A cell may be broken over lines."""
    return " ".join(text.split())


def _items(text: str) -> tuple[str, ...]:
    return tuple(item.strip() for item in re.split("[,;，；、\n]", text) if item.strip())


def _kind(text: str) -> str:
    return _KINDS.get(_plain(text), _plain(text))


def _types(text: str) -> tuple[str, ...]:
    return tuple(_TYPES.get(item, item) for item in _items(_plain(text).replace(" ", ",")))


def _number(text: str) -> int:
    found = re.fullmatch(r"([0-9]{1,6})(?:\.00?)?", _plain(text))
    if not found:
        raise SourceError(Message(f'"{text}" is not a whole number.', f"“{text}”不是整数。"))
    return int(found[1])


def _days(text: str) -> int:
    return _number(re.sub(r"(?<=\d)\s*(?:d|days?|天)$", "", _plain(text)))


def _date(text: str) -> date:
    """Year first, however Excel rewrote it. 01/02/2027 could be either of two days, so it is refused."""
    found = re.fullmatch(r"(\d{4})[-/.年](\d\d?)[-/.月](\d\d?)日?(?:[ t]0?0:00(?::00)?)?", _plain(text))
    try:
        return date(*map(int, found.groups())) if found else date.fromisoformat(_plain(text))
    except ValueError:
        raise SourceError(
            Message(
                f'"{text}" is not a date. Write the year first, as in 2027-03-31.',
                f"“{text}”不是有效的日期。请先写年份，如 2027-03-31。",
            )
        ) from None


def _switch(text: str) -> bool:
    if _plain(text) in ("yes", "y", "true", "1", "是"):
        return True
    if _plain(text) in ("no", "n", "false", "0", "否"):
        return False
    raise SourceError(Message(f'"{text}" is neither yes nor no.', f"“{text}”不是“是”或“否”。"))


def _headers(text: str) -> dict[str, str]:
    pairs = [line.partition(":") for line in text.split("\n") if line.strip()]
    if not all(colon for _, colon, _ in pairs):
        raise SourceError(Message('Write a header as "Name: value".', "请求头请写成“名称: 值”。"))
    return {name.strip().title(): value.strip() for name, _, value in pairs}


@dataclass(frozen=True)
class Option:
    field: str
    """Of `Source`."""
    name: str
    """The flag without its dashes, and the column's English heading."""
    chinese: str
    help: Message | None
    """None for a column that has no flag."""
    parse: Callable[[str], Any] = str.strip

    @property
    def repeats(self) -> bool:
        return self.parse in (_items, _types, _headers)


OPTIONS = (
    Option("location", "location", "地址", None),
    Option("name", "name", "名称", Message("The name that readers see.", "读者看到的名称。"), _words),
    Option(
        "kind",
        "kind",
        "类型",
        Message(
            "feed, sitemap, page, list, keyword, mail, imap or script. Without it the kind is detected.",
            "订阅源、站点地图、网页、列表页、关键词、邮件、邮箱或脚本。不填则自动识别。",
        ),
        _kind,
    ),
    Option(
        "category",
        "category",
        "分类",
        Message("Its articles' category on the portal.", "其文章在门户中的分类。"),
        _words,
    ),
    Option(
        "schedule",
        "schedule",
        "计划",
        Message('An interval (30m, 2h, 1d) or a cron line ("0 8 * * 1-5").', "时间间隔（30m、2h、1d）或 cron 表达式。"),
    ),
    Option(
        "zone",
        "zone",
        "时区",
        Message(
            "The time zone of its dates and schedule, such as Asia/Shanghai.", "其日期和计划的时区，如 Asia/Shanghai。"
        ),
    ),
    Option(
        "any_terms",
        "include",
        "包含词",
        Message("Keep only articles with one of these terms.", "只保留含有其中任一词的文章。"),
        _items,
    ),
    Option(
        "all_terms",
        "require",
        "必含词",
        Message("Keep only articles with all of these terms.", "只保留含有全部这些词的文章。"),
        _items,
    ),
    Option(
        "none_terms",
        "exclude",
        "排除词",
        Message("Drop articles with any of these terms.", "丢弃含有其中任一词的文章。"),
        _items,
    ),
    Option(
        "types",
        "types",
        "内容类型",
        Message("What to gather, of text, pictures and attachments.", "采集哪些内容：文字、图片、附件。"),
        _types,
    ),
    Option(
        "max_age_days",
        "max-age",
        "最长天数",
        Message("Drop articles older than this many days.", "丢弃早于此天数的文章。"),
        _days,
    ),
    Option(
        "ends",
        "ends",
        "截止日期",
        Message("The last day to poll it, as 2027-03-31.", "最后采集日，如 2027-03-31。"),
        _date,
    ),
    Option(
        "senders",
        "sender",
        "发件人",
        Message("Read only mail from these addresses or domains.", "只读取来自这些地址或域名的邮件。"),
        _items,
    ),
    Option(
        "providers",
        "provider",
        "搜索服务",
        Message("Send the keyword only to these of the enabled providers.", "只把关键词发给已启用的这几个搜索服务。"),
        _items,
    ),
    Option(
        "list_depth", "depth", "翻页数", Message("How many pages of a list to walk.", "列表页最多翻多少页。"), _number
    ),
    Option("filter_file", "filter", "过滤文件", Message("A filter file for its pages.", "用于筛选其页面的过滤文件。")),
    Option(
        "proxy", "proxy", "代理", Message("Its own proxy, as http://host:port.", "专用代理，写作 http://主机:端口。")
    ),
    Option(
        "headers",
        "header",
        "请求头",
        Message('"Name: value", sent to its own site only.', "“名称: 值”，只发送给该信息源所在的网站。"),
        _headers,
    ),
    Option(
        "cookies",
        "cookies",
        "Cookie",
        Message(
            '"a=1; b=2" or {secret:NAME}, sent to its own site only.',
            "“a=1; b=2”或 {secret:名称}，只发送给其所在网站。",
        ),
    ),
    Option(
        "site",
        "site",
        "站点",
        Message("Send the headers and cookies to this site instead.", "改为把请求头和 Cookie 发送给此网站。"),
    ),
    Option(
        "secret",
        "secret",
        "密钥",
        Message("The name of the mailbox's stored password or refresh token.", "已保存的邮箱密码或刷新令牌的名称。"),
    ),
    Option(
        "oauth_url",
        "oauth-url",
        "OAuth地址",
        Message("The token address, to sign in by XOAUTH2.", "使用 XOAUTH2 登录时的令牌地址。"),
    ),
    Option("oauth_client", "oauth-client", "OAuth客户端", Message("The OAuth client's id.", "OAuth 客户端 ID。")),
    Option(
        "oauth_secret",
        "oauth-secret",
        "OAuth密钥",
        Message("The name of the stored client secret.", "已保存的客户端密钥的名称。"),
    ),
    Option("oauth_scope", "oauth-scope", "OAuth范围", Message("The scope to ask for.", "申请的授权范围。")),
    Option("paused", "paused", "暂停", None, _switch),
    Option(
        "charset",
        "charset",
        "字符编码",
        Message(
            "The true charset of a site that labels it wrongly, such as gbk.", "网站标错编码时的实际编码，如 gbk。"
        ),
        _plain,
    ),
    Option(
        "limited",
        "limited",
        "受限",
        Message(
            "yes: closed on the portal until its administrator says who may read it.",
            "填“是”：在门户管理员指定可见范围之前，对所有读者关闭。",
        ),
        _switch,
    ),
)


def parse_options(given: Mapping[str, str | Sequence[str] | None]) -> dict[str, Any]:
    """Values by field. An option that is absent or None is left out; an empty one gives None, for its default."""
    values: dict[str, Any] = {}
    for option in OPTIONS:
        written = given.get(option.field)
        if written is None:
            continue
        text = written if isinstance(written, str) else "\n".join(written)
        try:
            values[option.field] = option.parse(text) if text.strip() else None
        except SourceError as error:
            raise SourceError(Message(f"{option.name}:", f"{option.chinese}：") + error.message) from None
    return values


def as_text(value: object) -> str:
    """A field's value as `parse_options` reads it back."""
    if isinstance(value, dict):
        return "\n".join(f"{name}: {content}" for name, content in value.items())
    if isinstance(value, tuple):
        return ", ".join(value)
    return "yes" if value is True else str(value or "")
