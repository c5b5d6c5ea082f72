"""Every change to an account or a group. Each is audited, and none may leave the portal without an administrator."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from django.contrib.auth.models import Group, User
from django.contrib.auth.password_validation import validate_password
from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import F, QuerySet
from django.utils import translation

from intranet_sync.audit.trail import record
from intranet_sync.people.accounts import throttle
from intranet_sync.people.accounts.roles import Role, listed_roles
from intranet_sync.people.models import Account, Token
from shared.errors import InputError
from shared.messages import Message

_NAME = re.compile(r"\w[\w.@+-]{0,99}")
_LONGEST_LABEL = 100
_LONGEST_PASSWORD = 256


def plain_name(typed: str) -> str:
    """One spelling for a name, whatever the case and whether or not a Chinese keyboard typed it full-width."""
    return unicodedata.normalize("NFKC", typed).strip().lower()


def is_valid_name(name: str) -> bool:
    return bool(_NAME.fullmatch(name))


def administrators() -> QuerySet[User]:
    return User.objects.filter(is_active=True, account__roles__contains=Role.ADMINISTRATOR.value)


def all_accounts() -> QuerySet[User]:
    return User.objects.select_related("account").prefetch_related("groups").order_by("username")


def find_account(name: str) -> User:
    user = User.objects.filter(username=plain_name(name)).first() if is_valid_name(plain_name(name)) else None
    if user is None:
        raise InputError(
            Message(
                f"There is no account named {name}. `gapferry portal user list` shows them all.",
                f"没有名为 {name} 的账号。可用 `gapferry portal user list` 查看全部账号。",
            )
        )
    return user


def is_from_directory(user: User) -> bool:
    return Account.objects.filter(user=user, from_directory=True).exists()


def create_account(
    name: str,
    password: str | None,
    *,
    roles: Iterable[Role] = (),
    groups: Iterable[str] = (),
    full_name: str = "",
    actor: str | None = None,
) -> User:
    """With no password, the directory vouches for the account. Raises InputError for a bad name or password."""
    user = User(username=plain_name(name), first_name=plain_label(full_name))
    if not is_valid_name(user.username):
        raise InputError(
            Message(
                "A user name has up to 100 letters, Chinese characters, digits and . @ + - _, with no spaces.",
                "用户名最多 100 个字符，可含字母、汉字、数字和 . @ + - _，不能有空格。",
            )
        )
    if password is not None:
        _check_password(password, user)
    user.set_password(password)
    with transaction.atomic():
        if User.objects.filter(username=user.username).exists():
            raise InputError(
                Message(
                    f"There is already an account named {user.username}. Choose another name.",
                    f"已有名为 {user.username} 的账号。请换一个用户名。",
                )
            )
        user.save()
        Account.objects.create(user=user, roles=_stored(roles), from_directory=password is None)
        user.groups.set(_groups_named(groups))
        record("account-create", "done", actor=actor, account=user.username, **describe(user))
    return user


def change_account(
    user: User,
    *,
    roles: Iterable[Role] | None = None,
    groups: Iterable[str] | None = None,
    full_name: str | None = None,
    active: bool | None = None,
    actor: str | None = None,
) -> None:
    """Set what is given. Accounts are disabled, never deleted, so that a name in the audit log stays its own."""
    with _keeping_an_administrator():
        user.refresh_from_db()
        before = describe(user)
        if roles is not None:
            user.account = Account.objects.update_or_create(user=user, defaults={"roles": _stored(roles)})[0]
        if groups is not None:
            user.groups.set(_groups_named(groups))
        if full_name is not None:
            user.first_name = plain_label(full_name)
        if active is not None:
            user.is_active = active
        user.save(update_fields=("first_name", "is_active"))
        # On enabling too, for the sessions of an account that release 1.0 disabled.
        if user.is_active != before["active"]:
            sign_out_everywhere(user)
        if (after := describe(user)) != before:
            record("account-change", "done", actor=actor, account=user.username, before=before, after=after)


def sign_outs(user: User) -> int:
    try:
        return user.account.sign_outs
    except Account.DoesNotExist:
        return 0


@transaction.atomic
def sign_out_everywhere(user: User) -> None:
    """Ends its sessions, and revokes its tokens."""
    Account.objects.get_or_create(user=user)
    Account.objects.filter(user=user).update(sign_outs=F("sign_outs") + 1)
    user.account = Account.objects.get(user=user)
    Token.objects.filter(user=user).delete()


def set_password(user: User, password: str, *, actor: str | None = None) -> None:
    """Ends the account's sessions, and any wait after wrong passwords."""
    if is_from_directory(user):
        raise InputError(
            Message(
                f"{user.username} signs in through the directory. Change the password there.",
                f"{user.username} 通过目录服务登录。请在目录服务中修改密码。",
            )
        )
    _check_password(password, user)
    user.set_password(password)
    with transaction.atomic():
        user.save(update_fields=("password",))
        throttle.forget(user.username)
        record("account-password", "done", actor=actor, account=user.username)


def describe(user: User) -> dict[str, object]:
    return {
        "full_name": user.first_name,
        "roles": [role.value for role in listed_roles(user)],
        "groups": sorted(group.name for group in user.groups.all()),
        "active": user.is_active,
    }


def create_group(name: str, *, actor: str | None = None) -> Group:
    """The group of that name, made if it is new."""
    if not (name := plain_label(name)):
        raise InputError(Message("Give the group a name.", "请填写用户组名称。"))
    with transaction.atomic():
        group, created = Group.objects.get_or_create(name=name)
        if created:
            record("group-create", "done", actor=actor, group=name)
    return group


@transaction.atomic
def delete_group(group: Group, *, actor: str | None = None) -> None:
    members = sorted(group.user_set.values_list("username", flat=True))
    record("group-delete", "done", actor=actor, group=group.name, members=members)
    group.delete()


def plain_label(text: str) -> str:
    return "".join(filter(str.isprintable, " ".join(text.split())))[:_LONGEST_LABEL]


def _stored(roles: Iterable[Role]) -> str:
    return " ".join(sorted(set(roles) - {Role.READER}))


def _groups_named(names: Iterable[str]) -> list[Group]:
    wanted = set(map(plain_label, names))
    groups = list(Group.objects.filter(name__in=wanted))
    if missing := ", ".join(sorted(wanted - {group.name for group in groups})):
        raise InputError(
            Message(
                f"There is no group named {missing}. Make it first, under Administration on the portal.",
                f"没有名为 {missing} 的用户组。请先在门户的“管理”页面中创建。",
            )
        )
    return groups


def _check_password(password: str, user: User) -> None:
    if len(password) > _LONGEST_PASSWORD:
        raise InputError(
            Message(f"A password has at most {_LONGEST_PASSWORD} characters.", f"密码最多 {_LONGEST_PASSWORD} 个字符。")
        )
    complaints = []
    for language in ("en", "zh-hans"):
        with translation.override(language):
            try:
                validate_password(password, user)
            except ValidationError as error:
                complaints.append(" ".join(error.messages))
    if complaints:
        raise InputError(Message(f"{complaints[0]} Choose another.", f"{complaints[1]}请换一个密码。"))


@contextmanager
def _keeping_an_administrator() -> Iterator[None]:
    with transaction.atomic():
        # Locked, or two administrators could each demote the other at once.
        had_one = bool(list(administrators().select_for_update()))
        yield
        if had_one and not administrators().exists():
            raise InputError(
                Message(
                    "That would leave no administrator. Give the role to someone else first.",
                    "这样将没有任何管理员。请先把管理员角色授予其他人。",
                )
            )
