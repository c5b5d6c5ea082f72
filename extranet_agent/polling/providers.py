"""Search providers: each turns a query into the address of a feed."""

from dataclasses import dataclass
from urllib.parse import quote

from extranet_agent.model.errors import SourceError
from extranet_agent.model.source import Source
from extranet_agent.settings.sources import Sources
from shared.messages import Message
from shared.text.normalising import has_han
from shared.urls import absolute, is_web_url


@dataclass(frozen=True)
class Provider:
    template: str
    terms: Message
    """What the operator should know before choosing it."""
    chinese_template: str = ""

    def address(self, query: str) -> str:
        template = self.chinese_template if self.chinese_template and has_han(query) else self.template
        in_gbk = quote(query, safe="", encoding="gb18030")
        return template.replace("{query}", quote(query, safe="")).replace("{query_gbk}", in_gbk)


_BING = "https://www.bing.com/news/search?q={query}&format=rss&qft=sortbydate%3d%221%22"
_GOOGLE = "https://news.google.com/rss/search?q={query}"
_SEES_KEYWORDS = Message("It will see every keyword that is sent to it.", "该服务将看到发送给它的每个关键词。")


NO_PROVIDER = Message(
    "No search provider has been chosen for this keyword, so nothing is searched. "
    "See `gapferry agent source provider list`, then enable one.",
    "尚未为该关键词选择搜索服务，因此不会进行搜索。请用 `gapferry agent source provider list` 查看并启用一个。",
)


def chosen_providers(source: Source, settings: Sources) -> list[str]:
    """A source can narrow the operator's choice, but never widen it."""
    return [name for name in settings.providers if not source.providers or name in source.providers]


def available(settings: Sources) -> dict[str, Provider]:
    """The ready providers and the operator's own, whether chosen or not."""
    bing = Message("Check that Microsoft's terms allow your use.", "请确认微软的使用条款允许你的用途。")
    google = Message(
        "Google limits this feed to personal, non-commercial use in a feed reader.",
        "Google 规定该订阅源仅限个人在阅读器中作非商业使用。",
    )
    searxng = Message("It passes them on to the engines behind it.", "它会把关键词转发给其背后的搜索引擎。")
    instance = settings.searxng_url.rstrip("/").removesuffix("/search")
    return {
        # Bing has no news search in the mainland's market. Hong Kong's code names a region, not a language.
        "bing-news": Provider(_BING, _SEES_KEYWORDS + bing, _BING + "&mkt=en-HK"),
        "google-news": Provider(
            _GOOGLE + "&hl=en-US&gl=US&ceid=US:en", _SEES_KEYWORDS + google, _GOOGLE + "&hl=zh-CN&gl=CN&ceid=CN:zh-Hans"
        ),
        "searxng": Provider(instance + "/search?q={query}&categories=news&format=rss", _SEES_KEYWORDS + searxng),
        **{name: Provider(template, _SEES_KEYWORDS) for name, template in settings.provider_templates.items()},
    }


def provider_named(name: str, settings: Sources) -> Provider:
    """Raises SourceError when it is unknown or has no usable address."""
    provider = available(settings).get(name)
    if provider is None:
        raise SourceError(
            Message(
                f"There is no provider called {name}. See `gapferry agent source provider list`.",
                f"没有名为 {name} 的搜索服务。请用 `gapferry agent source provider list` 查看。",
            )
        )
    if not is_web_url(provider.address("x")) or provider.address("x") == provider.template:
        raise SourceError(
            Message(
                f"The provider {name} has no usable address. "
                f"Run `gapferry agent source provider enable {name} --url URL` "
                "with SearXNG's own address, or for another provider a feed address with {query} in it.",
                f"搜索服务 {name} 没有可用的地址。请运行 `gapferry agent source provider enable {name} --url URL`："
                "SearXNG 填写其实例地址，其他服务填写含 {query} 的订阅源地址。",
            )
        )
    return provider


def settings_to_enable(name: str, url: str, settings: Sources) -> dict[str, object]:
    """The values under [sources] that choose this provider, with its address if one is given."""
    changes: dict[str, object] = {"providers": list(dict.fromkeys([*settings.providers, name]))}
    if url and name == "searxng" and "{query" not in url:
        changes["searxng_url"] = absolute(url) or ""
    elif url:
        changes["provider_templates"] = settings.provider_templates | {name: url}
    return changes
