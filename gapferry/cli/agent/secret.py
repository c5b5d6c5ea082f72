"""gapferry agent secret ..."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from gapferry.cli.agent.common import opened, print_list
from gapferry.cli.terminal import HomeOption, JsonOption, YesOption, confirm, has_terminal, show, tr
from gapferry.cli.wording import argument, command, group, option
from shared.messages import Message

app = group("secret", "Passwords and tokens, kept by name.", "按名称保存的密码和令牌。")

Name = Annotated[str, argument("Its name, such as mail-password.", "密钥的名称，如 mail-password。")]


@command(
    app,
    "Store a secret. It is asked for, or read from standard input.",
    "保存密钥。按提示输入，或从标准输入读取。",
    "set",
)
def set_secret(
    name: Name,
    file: Annotated[Path | None, option("Read it from this file.", "从此文件读取。")] = None,
    home: HomeOption = None,
) -> None:
    from extranet_agent.operations import secrets
    from shared.files import read_saved
    from shared.text.decoding import decode_saved

    with opened(home) as agent:
        if file:
            value = read_saved(file, secrets.MAX_TYPED_BYTES)
        elif has_terminal():
            value = typer.prompt(tr("Secret (not shown)", "密钥（不显示）"), hide_input=True, err=True)
        else:
            value = decode_saved(sys.stdin.buffer.read(secrets.MAX_TYPED_BYTES))
        secrets.store(agent, name, value)
    show(Message(f"Stored the secret {name}.", f"已保存密钥 {name}。"))


@command(app, "List the names, and the sources that use each.", "列出密钥名称及使用它的信息源。", "list")
def list_secrets(home: HomeOption = None, as_json: JsonOption = False) -> None:
    from extranet_agent.operations import secrets

    with opened(home) as agent:
        users = secrets.listing(agent).items()
    records = ({"name": name, "sources": sources} for name, sources in users)
    headings, rows = [tr("Name", "名称"), tr("Used by", "使用者")], [(name, ", ".join(used)) for name, used in users]
    print_list(as_json, records, headings, rows, Message("No secret is stored.", "尚未保存任何密钥。"))


@command(app, "Delete a secret.", "删除密钥。")
def remove(name: Name, yes: YesOption = False, home: HomeOption = None) -> None:
    from extranet_agent.operations import secrets

    with opened(home) as agent:
        if users := ", ".join(secrets.users(agent, name)):
            confirm(
                Message(f"{users} will fail without it. Delete it?", f"删除后 {users} 将无法采集。仍要删除吗？"),
                yes=yes,
            )
        secrets.remove(agent, name)
    show(Message(f"Deleted the secret {name}.", f"已删除密钥 {name}。"))
