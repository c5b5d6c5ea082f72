"""`agent request` and `agent outbox`: what the portals have asked for, and what they have released."""

from typing import Annotated

import typer

from extranet_agent.model.request_words import STATE_WORDS
from gapferry.cli.agent.common import opened, print_list
from gapferry.cli.terminal import ATTENTION, HomeOption, JsonOption, emit, say, show, table, tr
from gapferry.cli.wording import command, option, tell

app = typer.Typer()
request = typer.Typer(name="request", help=tr("What the portals have asked for.", "各门户发来的采集请求。"))


@command(request, "Show each request, and how it is doing.", "显示各请求及其状态。", "list")
def list_requests(home: HomeOption = None, as_json: JsonOption = False) -> None:
    from extranet_agent.operations import requests

    with opened(home) as agent:
        found = requests.listing(agent)
    rows = []
    for taken, report in found:
        wish = taken.request.wish
        asked = " ".join((wish.query(), *wish.addresses)).strip() if wish else ""
        rows.append((report.request[:8], asked, STATE_WORDS[report.state], report.articles, report.detail))
        if as_json:
            emit({**dict(report), "portal": taken.portal, "wish": wish.model_dump(mode="json") if wish else None})
    if not rows:
        tell("No portal has asked for anything.", "各门户均未发来请求。")
    elif not as_json:
        table([tr("Id", "编号"), tr("Asks for", "请求内容"), tr("State", "状态"), tr("Articles", "文章"), ""], rows)


@command(request, "List the terms to register as Google Alerts, or to delete.", "列出需要登记或删除的 Google 快讯。")
def alerts(
    done: Annotated[bool, option("Record that you have done so.", "记录为已办理。", "--done")] = False,
    home: HomeOption = None,
    as_json: JsonOption = False,
) -> None:
    from extranet_agent.operations import requests

    with opened(home) as agent:
        work = requests.alerts_to_do(agent)
        jobs = (
            ("register", tr("Register:", "登记："), work.to_register),
            ("delete", tr("Delete:", "删除："), work.to_delete),
        )
        for action, label, queries in jobs:
            for query in queries:
                if as_json:
                    emit({"action": action, "query": query})
                else:
                    show(f"{label} {query}")
        if not work.reminder():
            tell("There is nothing to register or delete.", "没有需要登记或删除的快讯。")
        elif done:
            requests.mark_alerts_done(agent, work)
            tell("Recorded as done.", "已记录为办理完毕。")
        else:
            tell(
                "Do so in Google Alerts, with delivery to a mailbox or feed that is a source here. "
                "Then run this again with --done.",
                "请在 Google 快讯中办理，并投递到已添加为信息源的邮箱或订阅源。办理后加上 --done 再运行本命令。",
            )


@command(app, "Show the releases that have come out.", "显示已送出的外发内容。")
def outbox(
    retry: Annotated[bool, option("Try those that failed again now.", "立即重试失败的项目。", "--retry")] = False,
    home: HomeOption = None,
    as_json: JsonOption = False,
) -> None:
    from extranet_agent.operations import requests

    with opened(home) as agent:
        if retry:
            requests.retry_releases(agent)
        found, problems = requests.list_releases(agent), requests.release_problems(agent)
    if not found:
        tell("No release has come out.", "尚无外发内容。")
    print_list(
        as_json,
        (one.manifest | {"state": one.state, "problem": one.problem, "path": one.path} for one in found),
        [tr("Title", "标题"), tr("Grade", "密级"), tr("State", "状态"), tr("Folder", "文件夹")],
        [(one.manifest["title"], one.manifest["grade"], STATE_WORDS[one.state], one.path) for one in found],
    )
    for problem in problems:
        say(problem)
    raise typer.Exit(ATTENTION if problems else 0)
