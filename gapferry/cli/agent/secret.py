"""gapferry agent secret ..."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from gapferry.cli.agent.source import opened
from gapferry.cli.terminal import HomeOption, JsonOption, YesOption, confirm, emit, has_terminal, say, show, table, tr
from shared.messages import Message

app = typer.Typer()
group = typer.Typer(help=tr("Passwords and tokens, kept by name.", "按名称保存的密码和令牌。"), no_args_is_help=True)
app.add_typer(group, name="secret")

Name = Annotated[str, typer.Argument(help=tr("Its name, such as mail-password.", "密钥的名称，如 mail-password。"))]


@group.command(
    "set",
    help=tr(
        "Store a secret. It is asked for, or read from standard input.", "保存密钥。按提示输入，或从标准输入读取。"
    ),
)
def set_secret(
    name: Name,
    file: Annotated[Path | None, typer.Option(help=tr("Read it from this file.", "从此文件读取。"))] = None,
    home: HomeOption = None,
) -> None:
    from extranet_agent import secrets
    from extranet_agent.store import audit
    from extranet_agent.store.sources import retry_soon, using_secret
    from shared.files import decode_saved, read_saved

    with opened(home) as (db, agent):
        if file:
            value = read_saved(file, 4 * secrets.MAX_SECRET_BYTES)
        elif has_terminal():
            value = typer.prompt(tr("Secret (not shown)", "密钥（不显示）"), hide_input=True, err=True)
        else:
            value = decode_saved(sys.stdin.buffer.read(4 * secrets.MAX_SECRET_BYTES))
        # A pasted code often brings a space along, and Windows' echo adds one.
        secrets.put(agent, name, value.strip())
        for source in using_secret(db, name):
            retry_soon(db, source.id)
        audit.record(db, "secret-set", "done", name=name.lower())
    show(Message(f"Stored the secret {name}.", f"已保存密钥 {name}。"))


@group.command("list", help=tr("List the names, and the sources that use each.", "列出密钥名称及使用它的信息源。"))
def list_secrets(home: HomeOption = None, as_json: JsonOption = False) -> None:
    from extranet_agent import secrets
    from extranet_agent.store.sources import using_secret

    with opened(home) as (db, agent):
        users = {name: [source.name for source in using_secret(db, name)] for name in secrets.names(agent)}
    if as_json:
        for name, sources in users.items():
            emit({"name": name, "sources": sources})
    elif users:
        table([tr("Name", "名称"), tr("Used by", "使用者")], [(name, ", ".join(used)) for name, used in users.items()])
    else:
        say(Message("No secret is stored.", "尚未保存任何密钥。"))


@group.command(help=tr("Delete a secret.", "删除密钥。"))
def remove(name: Name, yes: YesOption = False, home: HomeOption = None) -> None:
    from extranet_agent import secrets
    from extranet_agent.store import audit
    from extranet_agent.store.sources import using_secret

    with opened(home) as (db, agent):
        if users := ", ".join(source.name for source in using_secret(db, name)):
            confirm(
                Message(f"{users} will fail without it. Delete it?", f"删除后 {users} 将无法采集。仍要删除吗？"),
                yes=yes,
            )
        secrets.remove(agent, name)
        audit.record(db, "secret-remove", "done", name=name.lower())
    show(Message(f"Deleted the secret {name}.", f"已删除密钥 {name}。"))
