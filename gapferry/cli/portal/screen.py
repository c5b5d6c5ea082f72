"""gapferry portal screen"""

from pathlib import Path
from typing import Annotated

import typer

from gapferry.cli.portal.opening import open_home
from gapferry.cli.terminal import ATTENTION, REFUSED, HomeOption, JsonOption, emit, show
from gapferry.cli.wording import argument, command

app = typer.Typer()


@command(
    app,
    "Scan files as a release would be. Exit status: 0 all clear, 3 some for review, 1 some blocked.",
    "按外发规则扫描文件。退出码：0 全部通过，3 有文件需复核，1 有文件被拦截。",
)
def screen(
    files: Annotated[list[Path], argument("The files.", "要扫描的文件。")],
    home: HomeOption = None,
    as_json: JsonOption = False,
) -> None:
    opened = open_home(home)
    from intranet_sync.outbound.screening import screen_files

    verdicts = set()
    for path, screening in zip(files, screen_files(opened, files), strict=True):
        verdicts.add(screening.verdict)
        if as_json:
            findings = [
                {
                    "verdict": "blocked" if hit.blocks else "review",
                    "reason": hit.reason,
                    "place": hit.place,
                    "passage": hit.context,
                }
                for hit in screening.hits
            ]
            emit({"file": path, "verdict": screening.verdict, "findings": findings})
            continue
        show(f"{path}: {screening.label}")
        for hit in screening.hits:
            show(f"  {hit.reason}" + (f" ({hit.place.label})" if hit.place else ""))
            if hit.context:
                show(f"    {' '.join(hit.context.split())}")
    raise typer.Exit(REFUSED if "blocked" in verdicts else ATTENTION if "review" in verdicts else 0)
