"""gapferry agent translate"""

import typer

from gapferry.cli.agent.common import opened
from gapferry.cli.agent.process_setup import stop_on_signal
from gapferry.cli.terminal import HomeOption, JsonOption, emit, show
from gapferry.cli.wording import command
from shared.messages import Message

app = typer.Typer()


@command(
    app,
    "Translate the foreign articles that are still waiting, however long it takes. Gathering does so by itself.",
    "翻译所有尚未翻译的外文文章，直至完成。采集时也会自动翻译。",
)
def translate(home: HomeOption = None, as_json: JsonOption = False) -> None:
    from extranet_agent.operations.translating import translate_waiting

    with opened(home) as agent, stop_on_signal() as stop:
        done = translate_waiting(agent, stop)
    if as_json:
        emit(vars(done))
    else:
        show(
            Message(
                f"Articles translated: {done.articles:,}. Replies that failed the check: {done.refused:,}.",
                f"已翻译 {done.articles:,} 篇文章；{done.refused:,} 条译文未通过核对。",
            )
        )
