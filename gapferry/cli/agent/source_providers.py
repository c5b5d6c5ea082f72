"""gapferry agent source provider ..."""

from typing import Annotated

from gapferry.cli.agent.common import opened, print_list
from gapferry.cli.terminal import HomeOption, JsonOption, YesOption, confirm, show, tr
from gapferry.cli.wording import argument, command, group, option
from shared.messages import Message

app = group("provider", "The search services that keywords go to.", "接收关键词的搜索服务。")

Name = Annotated[str, argument("The provider's name.", "搜索服务的名称。")]


@command(app, "List the providers and their terms.", "列出搜索服务及其使用条件。", "list")
def list_providers(home: HomeOption = None, as_json: JsonOption = False) -> None:
    from extranet_agent.operations import providers

    with opened(home) as agent:
        found = providers.listing(agent)
    headings = [tr("Name", "名称"), tr("Enabled", "已启用"), tr("Before you enable it", "启用须知")]
    rows = [(one.name, tr("yes", "是") if one.enabled else tr("no", "否"), one.terms) for one in found]
    print_list(as_json, map(vars, found), headings, rows)


@command(app, "Send keywords to a provider. Shows its terms and asks.", "启用搜索服务。会先显示使用条件并询问。")
def enable(
    name: Name,
    url: Annotated[
        str,
        option(
            "For searxng, the instance. For a provider of your own, a feed address with {query} in it.",
            "searxng 填写实例地址；自定义服务填写含 {query} 的订阅源地址。",
        ),
    ] = "",
    yes: YesOption = False,
    home: HomeOption = None,
) -> None:
    from extranet_agent.operations import providers

    with opened(home) as agent:
        terms = providers.terms(agent, name, url)
        confirm(terms + Message(f"Enable {name}?", f"要启用 {name} 吗？"), yes=yes)
        providers.enable(agent, name, url)
    show(Message(f"Enabled {name}.", f"已启用 {name}。") + terms)


@command(app, "Stop sending keywords to a provider.", "停用搜索服务。")
def disable(name: Name, home: HomeOption = None) -> None:
    from extranet_agent.operations import providers

    with opened(home) as agent:
        providers.disable(agent, name)
    show(Message(f"Disabled {name}.", f"已停用 {name}。"))
