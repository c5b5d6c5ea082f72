"""gapferry portal user ..."""

import sys
from typing import TYPE_CHECKING, Annotated

import typer

from gapferry.cli.portal.opening import open_home
from gapferry.cli.terminal import HomeOption, JsonOption, emit, has_terminal, show, table, tr
from gapferry.cli.wording import argument, command, group, option
from shared.errors import InputError
from shared.messages import Message

if TYPE_CHECKING:
    from intranet_sync.people.accounts.roles import Role

app = group("user", "Manage the portal's accounts.", "管理门户的账号。")

_LONGEST_INPUT_BYTES = 4096

Name = Annotated[str, argument("The name to sign in with.", "登录用的用户名。")]
Roles = Annotated[
    list[str] | None,
    option(
        "reader, operator, approver or administrator. Repeat it for several.",
        "reader（读者）、operator（操作员）、approver（审批员）或 administrator（管理员）。可重复指定。",
        "--role",
    ),
]
Groups = Annotated[
    list[str] | None, option("A group to belong to. Repeat it for several.", "所属的用户组。可重复指定。", "--group")
]
FullName = Annotated[str | None, option("The person's name.", "姓名。")]


def _roles(names: list[str]) -> "list[Role]":
    from intranet_sync.people.accounts.roles import Role

    known = {spelling: role for role in Role for spelling in (role.value, role.label.zh)}
    if unknown := [name for name in names if name.lower() not in known]:
        raise InputError(
            Message(
                f"{unknown[0]} is not a role. Choose from: {', '.join(Role)}.",
                f"没有 {unknown[0]} 这个角色。可选：{', '.join(Role)}。",
            )
        )
    return [known[name.lower()] for name in names]


def _ask_password() -> str:
    """Never an option, since other users of the machine can read a command line."""
    from shared.text.decoding import decode_saved

    if has_terminal():
        return str(
            typer.prompt(
                tr("Password", "密码"), hide_input=True, confirmation_prompt=tr("Once more", "再输入一次"), err=True
            )
        )
    if password := decode_saved(sys.stdin.buffer.read(_LONGEST_INPUT_BYTES)).strip("\n").partition("\n")[0]:
        return password
    raise InputError(
        Message(
            "There is no terminal to ask for a password on. Give it as a line on standard input.",
            "当前没有终端可供输入密码。请通过标准输入提供一行密码。",
        )
    )


@command(
    app,
    "Make an account. The password is asked for, or read from standard input.",
    "创建账号。密码由终端询问，或从标准输入读取。",
)
def add(
    name: Name, role: Roles = None, groups: Groups = None, full_name: FullName = None, home: HomeOption = None
) -> None:
    open_home(home)
    from intranet_sync.people.accounts.management import create_account

    roles = _roles(role or [])
    user = create_account(name, _ask_password(), roles=roles, groups=groups or (), full_name=full_name or "")
    show(Message(f"{user.username} can now sign in.", f"{user.username} 现在可以登录了。"))


@command(app, "List the accounts.", "列出全部账号。", "list")
def list_accounts(home: HomeOption = None, as_json: JsonOption = False) -> None:
    open_home(home)
    from intranet_sync.people.accounts.management import all_accounts, describe
    from intranet_sync.people.accounts.roles import listed_roles

    users = all_accounts()
    if as_json:
        for user in users:
            emit({"name": user.username, **describe(user), "last_sign_in": user.last_login})
        return
    table(
        [
            tr("User name", "用户名"),
            tr("Name", "姓名"),
            tr("Roles", "角色"),
            tr("Groups", "用户组"),
            tr("State", "状态"),
        ],
        (
            (
                user.username,
                user.first_name,
                ", ".join(str(role.label) for role in listed_roles(user)),
                ", ".join(member_of.name for member_of in user.groups.all()),
                tr("active", "启用") if user.is_active else tr("disabled", "已停用"),
            )
            for user in users
        ),
    )


@command(
    app,
    "Change an account. Roles or groups that are given replace those that it had.",
    "修改账号。指定的角色或用户组将取代原有的。",
)
def change(
    name: Name,
    role: Roles = None,
    groups: Groups = None,
    full_name: FullName = None,
    active: Annotated[bool | None, option("Allow or stop its use.", "启用或停用该账号。", "--enable/--disable")] = None,
    home: HomeOption = None,
) -> None:
    open_home(home)
    from intranet_sync.people.accounts.management import change_account, find_account

    user = find_account(name)
    change_account(
        user,
        roles=_roles(role) if role else None,
        groups=list(filter(None, groups)) if groups else None,
        full_name=full_name,
        active=active,
    )
    show(Message(f"{user.username} was saved.", f"已保存 {user.username}。"))


@command(
    app,
    "Set a new password, sign the account out everywhere and end its wait after wrong passwords.",
    "重设密码，使该账号在各处退出登录，并解除输错密码后的等待。",
)
def password(name: Name, home: HomeOption = None) -> None:
    open_home(home)
    from intranet_sync.people.accounts.management import find_account, set_password

    user = find_account(name)
    set_password(user, _ask_password())
    show(Message(f"{user.username} has a new password.", f"已为 {user.username} 设置新密码。"))
