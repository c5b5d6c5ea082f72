"""gapferry agent source provider ..."""

from typing import Annotated

import typer

from gapferry.cli.agent.source import group, opened
from gapferry.cli.terminal import HomeOption, JsonOption, YesOption, confirm, emit, show, table, tr
from shared.messages import Message

providers = typer.Typer(
    help=tr("The search services that keywords go to.", "接收关键词的搜索服务。"), no_args_is_help=True
)
group.add_typer(providers, name="provider")

Name = Annotated[str, typer.Argument(help=tr("The provider's name.", "搜索服务的名称。"))]


@providers.command("list", help=tr("List the providers and their terms.", "列出搜索服务及其使用条件。"))
def list_providers(home: HomeOption = None, as_json: JsonOption = False) -> None:
    from extranet_agent.polling.providers import available
    from extranet_agent.settings.sources import Sources
    from shared.home import Home

    settings = Home.open("agent", home).settings(Sources)
    rows = [(name, name in settings.providers, provider.terms) for name, provider in available(settings).items()]
    if as_json:
        for name, enabled, terms in rows:
            emit({"name": name, "enabled": enabled, "terms": terms})
    else:
        table(
            [tr("Name", "名称"), tr("Enabled", "已启用"), tr("Before you enable it", "启用须知")],
            [(name, tr("yes", "是") if enabled else tr("no", "否"), terms) for name, enabled, terms in rows],
        )


@providers.command(
    help=tr("Send keywords to a provider. Shows its terms and asks.", "启用搜索服务。会先显示使用条件并询问。")
)
def enable(
    name: Name,
    url: Annotated[
        str,
        typer.Option(
            help=tr(
                "For searxng, the instance. For a provider of your own, a feed address with {query} in it.",
                "searxng 填写实例地址；自定义服务填写含 {query} 的订阅源地址。",
            )
        ),
    ] = "",
    yes: YesOption = False,
    home: HomeOption = None,
) -> None:
    from extranet_agent.polling.providers import provider_named, settings_to_enable
    from extranet_agent.settings.sources import Sources
    from extranet_agent.store import audit

    with opened(home) as (db, agent):
        settings = agent.settings(Sources)
        changes = settings_to_enable(name, url.strip(), settings)
        terms = provider_named(name, settings.model_copy(update=changes)).terms
        confirm(terms + Message(f"Enable {name}?", f"要启用 {name} 吗？"), yes=yes)
        agent.write_settings(Sources.section, changes)
        audit.record(db, "provider-enable", "done", name=name)
    show(Message(f"Enabled {name}.", f"已启用 {name}。") + terms)


@providers.command(help=tr("Stop sending keywords to a provider.", "停用搜索服务。"))
def disable(name: Name, home: HomeOption = None) -> None:
    from extranet_agent.polling.providers import provider_named
    from extranet_agent.settings.sources import Sources
    from extranet_agent.store import audit

    with opened(home) as (db, agent):
        settings = agent.settings(Sources)
        if name not in settings.providers:
            provider_named(name, settings)
        agent.write_settings(Sources.section, {"providers": [other for other in settings.providers if other != name]})
        audit.record(db, "provider-disable", "done", name=name)
    show(Message(f"Disabled {name}.", f"已停用 {name}。"))
