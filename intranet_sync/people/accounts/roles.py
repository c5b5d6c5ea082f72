"""What each role may do."""

from enum import StrEnum

from django.contrib.auth.models import AnonymousUser, User

from intranet_sync.people.models import Account
from shared.messages import Message


class Role(StrEnum):
    READER = "reader"
    OPERATOR = "operator"
    APPROVER = "approver"
    ADMINISTRATOR = "administrator"
    AUDITOR = "auditor"

    @property
    def label(self) -> Message:
        return _WORDING[self][0]

    @property
    def description(self) -> Message:
        return _WORDING[self][1]


_WORDING = {
    Role.READER: (Message("Reader", "读者"), Message("Reads, searches and makes briefings.", "阅读、搜索和编制简报。")),
    Role.OPERATOR: (
        Message("Operator", "操作员"),
        Message("Runs the ferry; splits, merges and hides articles.", "负责摆渡；拆分、合并和隐藏文章。"),
    ),
    Role.APPROVER: (Message("Approver", "审批员"), Message("Decides what may leave.", "审批外发的内容。")),
    Role.ADMINISTRATOR: (
        Message("Administrator", "管理员"),
        Message("Manages accounts and the library, and is an operator too.", "管理账号和资料库，并兼任操作员。"),
    ),
    Role.AUDITOR: (
        Message("Auditor", "审计员"),
        Message("Reads the audit log, and changes nothing.", "查阅审计日志，不能作任何更改。"),
    ),
}


def granted_roles(user: User) -> frozenset[Role]:
    """The roles that were given to the account, without those that they imply."""
    try:
        return frozenset(map(Role, user.account.roles.split()))
    except Account.DoesNotExist:
        return frozenset()


def roles_of(user: User | AnonymousUser) -> frozenset[Role]:
    """Every account reads. An administrator operates too, but approves only if given that role."""
    if not isinstance(user, User) or not user.is_active:
        return frozenset()
    granted = granted_roles(user)
    return granted | {Role.READER} | ({Role.OPERATOR} if Role.ADMINISTRATOR in granted else set())


def has_role(user: User | AnonymousUser, role: Role) -> bool:
    return role in roles_of(user)


def listed_roles(user: User) -> list[Role]:
    """How to name the account's roles to a person: those given, or else reader."""
    return [role for role in Role if role in granted_roles(user)] or [Role.READER]
