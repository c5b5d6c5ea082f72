"""gapferry agent lead ..."""

from enum import StrEnum
from typing import Annotated

from gapferry.cli.agent.common import opened, print_list
from gapferry.cli.terminal import HomeOption, JsonOption, show, tr
from gapferry.cli.wording import argument, command, group, option
from shared.messages import Message

app = group("lead", "Leads that did not become articles.", "未成为文章的线索。")

_ID_CHARACTERS = 10


class Shown(StrEnum):
    FAILED = "failed"
    DROPPED = "dropped"
    WAITING = "waiting"


@command(app, "Show each, with its reason and its next try.", "列出各线索及其原因和下次重试时间。", "list")
def list_leads(
    state: Annotated[Shown | None, option("Only those in this state.", "只列出此状态的线索。")] = None,
    limit: Annotated[int, option("The most to show.", "最多显示的条数。", min=1, max=10**9)] = 100,
    home: HomeOption = None,
    as_json: JsonOption = False,
) -> None:
    from extranet_agent.operations import leads

    with opened(home) as agent:
        found = leads.listing(agent, [state] if state else list(Shown), limit)
    names = {"failed": tr("failed", "失败"), "dropped": tr("not wanted", "不需要"), "waiting": tr("waiting", "等待中")}
    records, rows = [], []
    for lead in found:
        about = {"id": lead.item, "url": lead.url, "title": lead.offer.title, "state": lead.state}
        records.append(about | {"reason": lead.reason, "attempts": lead.attempts, "next_try": lead.due_at})
        next_try = lead.due_at and f"{lead.due_at.astimezone():%m-%d %H:%M}"
        rows.append((lead.item[:_ID_CHARACTERS], names[lead.state], next_try, lead.url, lead.reason))
    headings = [tr("Id", "编号"), tr("State", "状态"), tr("Next try", "下次重试")]
    headings += [tr("Address", "地址"), tr("Reason", "原因")]
    print_list(as_json, records, headings, rows, Message("There are none.", "没有此类线索。"))


@command(
    app,
    "Fetch leads at the next gathering, whatever their sources' terms and filters say.",
    "下次采集时抓取这些线索，不受信息源的包含词、排除词和过滤器限制。",
)
def retry(
    names: Annotated[list[str], argument("Ids or addresses.", "编号或地址。", metavar="LEAD...")],
    home: HomeOption = None,
) -> None:
    from extranet_agent.operations import leads

    with opened(home) as agent:
        urls = leads.retry(agent, names)
    for url in urls:
        show(Message(f"{url} will be fetched at the next gathering.", f"下次采集时将抓取 {url}。"))
