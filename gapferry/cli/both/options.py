"""The arguments that both sides' ferry commands take."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from gapferry.cli.terminal import tr
from gapferry.cli.wording import argument, option

if TYPE_CHECKING:
    from bundle_format.engine.station import Station

OpenStation = Callable[[Path | None], AbstractContextManager["Station"]]
"""Opens a side, given its --home."""

NameOption = Annotated[
    str, option("What the other side will call this one. It shows on sticks.", "本端在对端显示的名称，U 盘上可见。")
]
MediaArgument = Annotated[
    Path | None, argument("The stick. Left out, it is looked for.", "U 盘路径。省略则自动查找。", show_default=False)
]
BundlesArgument = Annotated[
    Path | None,
    argument(
        "A stick, or one bundle's folder. Left out, a stick is looked for.",
        "U 盘或某个摆渡包的文件夹。省略则自动查找 U 盘。",
        show_default=False,
    ),
]
KindOption = Annotated[
    Literal["full", "incremental", "differential"] | None,
    option(
        "Everything, what is new since the last export, or what is new since the last full one. "
        "Left out: full at first, then incremental with any gap that a receipt reported.",
        "全部内容、上次导出之后的内容，或上次全量导出之后的内容。省略时：首次为全量，此后为增量，并补发回执报告的缺失。",
        show_default=False,
    ),
]
SinceOption = Annotated[
    int | None,
    option("Resend all after record N, to heal a gap.", "重发记录 N 之后的全部内容，以补齐缺失。", min=0, metavar="N"),
]
MaxMibOption = Annotated[
    int | None,
    option("Write at most this much; the rest goes on the next stick.", "最多写入这么多；其余写到下一个 U 盘。", min=1),
]
DryRunOption = Annotated[bool, option("Show what would happen; change nothing.", "只预览，不作任何更改。", "--dry-run")]


def refuse_both(kind: str | None, since: int | None) -> None:
    if kind and since is not None:
        raise typer.BadParameter(tr("Give --kind or --since, not both.", "--kind 与 --since 只能给出一个。"))
