"""What holds for all sources."""

from typing import ClassVar

from shared.settings import Section, setting


class Sources(Section):
    section: ClassVar[str] = "sources"

    zone: str = setting(
        "",
        "The time zone of sources that name none, such as Asia/Shanghai. Empty: this machine's.",
        "未指定时区的信息源所用的时区，如 Asia/Shanghai。留空则使用本机时区。",
    )
    follow_trackers: bool = setting(
        True,
        "Follow click trackers that hide their target, which tells the sender that this office clicked. "
        "When off, only such a lead's title and snippet cross.",
        "跟随隐藏目标地址的点击跟踪链接（发件方将得知本单位点击过）。关闭后，此类线索只摆渡标题和摘要。",
    )
    providers: tuple[str, ...] = setting(
        (),
        "The search providers that keywords are sent to. Choose them with `agent source provider enable`.",
        "接收关键词的搜索服务。请用 `agent source provider enable` 选择。",
    )
    provider_templates: dict[str, str] = setting(
        {},
        "Further providers, as name = feed address with {query} (or {query_gbk}) in it.",
        "其他搜索服务，写作 名称 = 含 {query}（或 {query_gbk}）的订阅源地址。",
    )
    searxng_url: str = setting(
        "",
        "The SearXNG instance for the searxng provider. It must allow the rss format.",
        "searxng 搜索服务所用的 SearXNG 实例地址。该实例须启用 rss 格式。",
        pattern=r"^(https?://\S+)?$",
    )
