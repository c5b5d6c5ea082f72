"""gapferry portal reindex, expire and move-to-postgresql"""

from typing import Annotated

import typer

from gapferry.cli.portal.opening import open_home
from gapferry.cli.terminal import HomeOption, JsonOption, YesOption, confirm, emit, progress, show
from gapferry.cli.wording import argument, command, option
from shared.messages import Message

app = typer.Typer()


@command(
    app,
    "Rebuild the search index, fingerprints and stories. What was split, merged or hidden stays so.",
    "重建搜索索引、信息指纹和报道归并。已做的拆分、合并和隐藏保持不变。",
)
def reindex(
    fit: Annotated[
        bool, option("First fit word weights on this library.", "先根据本文库拟合词语权重。", "--fit")
    ] = False,
    home: HomeOption = None,
) -> None:
    opened = open_home(home)
    from intranet_sync.library.upkeep import reindexing

    with progress(Message("Reindexing", "正在重建索引")) as report:
        count = reindexing.reindex(opened, fit=fit, progress=report)
    show(Message(f"Articles reindexed: {count:,}.", f"已为 {count:,} 篇文章重建索引。"))


@command(
    app,
    "Remove the articles held longest, sparing starred ones. With no limit given, uses the [expiry] settings.",
    "删除入库最久的文章，加星的除外。未指定限度时，使用 [expiry] 设置。",
)
def expire(
    older_than_days: Annotated[
        float | None, option("Remove what arrived before then.", "删除入库超过此天数的文章。")
    ] = None,
    max_gigabytes: Annotated[
        float | None, option("Remove until the rest fits this.", "删除到其余内容不超过此容量（GB）为止。", max=1e6)
    ] = None,
    dry_run: Annotated[bool, option("Only count.", "只统计，不删除。", "--dry-run")] = False,
    yes: YesOption = False,
    home: HomeOption = None,
    as_json: JsonOption = False,
) -> None:
    from dataclasses import asdict

    from intranet_sync.settings.expiry import Expiry, bytes_in

    opened = open_home(home)
    from intranet_sync.library.upkeep import expiry

    if older_than_days is None and max_gigabytes is None:
        limits = opened.settings(Expiry)
        older_than_days, max_gigabytes = limits.older_than_days or None, limits.max_gigabytes or None
    max_bytes = bytes_in(max_gigabytes)
    due = expiry.due(older_than_days, max_bytes)
    result = due.outcome
    if result.articles and not dry_run:
        count = result.articles
        confirm(Message(f"Remove {count:,} articles for good?", f"确定永久删除 {count:,} 篇文章？"), yes=yes)
        with progress(Message("Removing", "正在删除")) as report:
            result = expiry.expire(
                opened, older_than_days, max_bytes, shown=None if yes else due.digest, progress=report
            )
    if as_json:
        emit({**asdict(result), "dry_run": dry_run})
        return
    count, megabytes = result.articles, result.freed_bytes / (1 << 20)
    done = Message("Would remove", "将删除") if dry_run else Message("Removed", "已删除")
    show(
        done
        + Message(
            f"{count:,} articles ({megabytes:,.1f} MB). Spared for a star, briefing or digest: {result.spared:,}.",
            f" {count:,} 篇文章（{megabytes:,.1f} MB）。因被收藏、简报或每日要情引用而保留 {result.spared:,} 篇。",
        )
    )


@command(
    app,
    "Move the whole database from SQLite to an empty PostgreSQL database. Stop the portal first.",
    "把整个数据库从 SQLite 迁移到一个空的 PostgreSQL 数据库。请先停止门户。",
)
def move_to_postgresql(
    url: Annotated[
        str,
        argument(
            "The database, as postgresql://USER:PASSWORD@HOST:PORT/NAME.",
            "数据库地址，格式为 postgresql://USER:PASSWORD@HOST:PORT/NAME。",
        ),
    ],
    home: HomeOption = None,
) -> None:
    opened = open_home(home)
    from intranet_sync.library.upkeep import to_postgresql

    with progress(Message("Copying", "正在复制")) as report:
        rows = to_postgresql.move_to_postgresql(opened, url, progress=report)
    old = opened.path / to_postgresql.LEFT_BEHIND
    show(
        Message(
            f"Copied {rows:,} rows. The portal now uses PostgreSQL. Once you have checked it, delete {old}.",
            f"已复制 {rows:,} 行。门户现已使用 PostgreSQL。确认无误后，可删除 {old}。",
        )
    )
