"""The `keyword` kind: a query, asked of each provider that the operator chose."""

from collections.abc import Iterator
from dataclasses import replace

from extranet_agent.fetching.errors import Stopped
from extranet_agent.model.errors import NotAFeed, SourceError
from extranet_agent.model.lead import Batch
from extranet_agent.model.source import Source
from extranet_agent.pages.source_access import access_for
from extranet_agent.polling.context import Context
from extranet_agent.polling.feeds.feed import feed_batch
from extranet_agent.polling.providers import NO_PROVIDER, chosen_providers, provider_named
from extranet_agent.settings.sources import Sources
from shared.errors import GapferryError
from shared.messages import Message

_NO_RESULTS = Message(
    "It answered with something other than results, such as its home page: it may not search from this country or "
    "in this language. Check its address, or enable another provider.",
    "它返回的不是搜索结果（例如跳转到了首页），可能不向本地区或该语言提供搜索。请检查其地址，或启用其他搜索服务。",
)


def poll(source: Source, context: Context) -> Iterator[Batch]:
    settings = context.home.settings(Sources)
    names = chosen_providers(source, settings)
    if not names:
        raise SourceError(NO_PROVIDER)
    access = access_for(source, context.home)
    marks = dict(context.cursor)
    problems = []
    for name in names:
        try:
            url = provider_named(name, settings).address(source.location)
            # A mark belongs to one address, and the operator may have changed the template.
            mark = marks[name]["mark"] if marks.get(name, {}).get("url") == url else {}
            batch = feed_batch(url, mark, access, source, context)
        except Stopped:
            raise
        except GapferryError as error:
            problems.append(
                Message(f"{name}:", f"{name}：") + (_NO_RESULTS if isinstance(error, NotAFeed) else error.message)
            )
            continue
        marks[name] = {"url": url, "mark": batch.cursor}
        yield Batch(tuple(replace(lead, query=source.location) for lead in batch.leads), dict(marks), batch.notes)
    if len(problems) == len(names):
        raise SourceError(sum(problems[1:], problems[0]))
    if problems:
        yield Batch(problems=tuple(problems))
