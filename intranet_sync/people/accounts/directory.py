"""Signing in with an LDAP or Active Directory account, which gets a portal account on first use."""

import time
from dataclasses import dataclass

from django.contrib.auth.models import User
from django.db import transaction
from sansldap import FilterEquality, FilterExtensibleMatch, FilterOr, SearchResultEntry

from intranet_sync.people.accounts import management
from intranet_sync.people.accounts.ldap import Conversation, DirectoryError, conversation
from intranet_sync.people.accounts.roles import Role, granted_roles
from intranet_sync.settings.directory import Directory
from shared.home import Home

ACTOR = "(directory)"
_NAME_ATTRIBUTES = ["displayName", "cn"]
# Active Directory's rule for membership through nested groups. Other servers take it as no match.
_IN_CHAIN = "1.2.840.113556.1.4.1941"
_STATE_ATTRIBUTES = ["userAccountControl", "accountExpires", "nsAccountLock", "pwdAccountLockedTime"]
_DISABLED_FLAG = 2
_LOCKED_FOR_GOOD = b"000001010000Z"
_SECONDS_FROM_1601_TO_1970 = 11_644_473_600


@dataclass(frozen=True)
class _Person:
    full_name: str
    member_of: set[str]


def sign_in(home: Home, directory: Directory, name: str, password: str) -> User | None:
    """None unless the directory vouches for the name. Raises DirectoryError."""
    # A server takes an empty password as an anonymous bind, which succeeds.
    if not password or "\0" in password or not management.is_valid_name(name):
        return None
    if (person := _vouched_for(home, directory, name, password)) is None:
        return None
    with transaction.atomic():
        user = User.objects.filter(username=name).first() or management.create_account(name, None, actor=ACTOR)
        for label in directory.groups:
            management.create_group(label, actor=ACTOR)
        _follow(directory, user, person)
    return user


def refresh(home: Home, directory: Directory, user: User) -> bool:
    """Whether the directory would still let the account in. Its roles and groups follow. Raises DirectoryError."""
    if (person := _vouched_for(home, directory, user.username, None)) is not None:
        _follow(directory, user, person)
    return person is not None


def _follow(directory: Directory, user: User, person: _Person) -> None:
    """Roles and groups that the settings do not name stay as an administrator set them. Writes only a change."""
    held_roles, held_groups = set(granted_roles(user)), {group.name for group in user.groups.all()}
    roles = {role for role in held_roles if role not in directory.roles}
    roles |= {Role(role) for role, dn in directory.roles.items() if dn in person.member_of}
    named = {management.plain_label(label): dn for label, dn in directory.groups.items()}
    groups = (held_groups - named.keys()) | {label for label, dn in named.items() if dn in person.member_of}
    if (roles, groups, management.plain_label(person.full_name)) != (held_roles, held_groups, user.first_name):
        with transaction.atomic():
            for label in groups - held_groups:
                management.create_group(label, actor=ACTOR)
            management.change_account(user, roles=roles, groups=groups, full_name=person.full_name, actor=ACTOR)


def _vouched_for(home: Home, directory: Directory, name: str, password: str | None) -> _Person | None:
    with conversation(directory, home.path) as server:
        if directory.bind_dn and not server.bind(directory.bind_dn, directory.bind_password):
            raise DirectoryError("bind_dn, bind_password")
        wanted = FilterEquality(directory.name_attribute, name.encode())
        attributes = [*_NAME_ATTRIBUTES, *_STATE_ATTRIBUTES, "primaryGroupID", "objectSid"]
        entries = server.search(directory.base_dn, wanted, attributes, below=True)
        if len(entries) != 1 or _is_shut_out(values := _values(entries[0])):
            return None
        dn = entries[0].object_name
        primary = _primary_group(server, dn, values)
        is_member = FilterOr(
            [
                FilterEquality("uniqueMember", dn.encode()),
                FilterEquality("memberUid", name.encode()),
                *(FilterEquality("member", one.encode()) for one in (dn, *primary)),
                *(
                    FilterExtensibleMatch(_IN_CHAIN, "member", one.encode(), dn_attributes=False)
                    for one in (dn, *primary)
                ),
                *(FilterEquality("objectSid", sid) for sid in _primary_sid(values)),
            ]
        )
        groups = filter(None, {directory.required_group, *directory.roles.values(), *directory.groups.values()})
        member_of = {group for group in groups if server.search(group, is_member, ["cn"], below=False)}
        if password is not None and not server.bind(dn, password):
            return None
    if directory.required_group and directory.required_group not in member_of:
        return None
    names = [values[attribute.lower()] for attribute in _NAME_ATTRIBUTES if attribute.lower() in values]
    return _Person(names[0].decode(errors="replace") if names else "", member_of)


def _values(entry: SearchResultEntry) -> dict[str, bytes]:
    return {attribute.name.lower(): attribute.values[0] for attribute in entry.attributes if attribute.values}


def _is_shut_out(values: dict[str, bytes]) -> bool:
    """Leavers are more often disabled than deleted, and without a password no bind can tell."""
    # In tenths of a microsecond since 1601; 0 is never.
    expires = int(values.get("accountexpires", 0)) / 10**7
    return (
        bool(int(values.get("useraccountcontrol", 0)) & _DISABLED_FLAG)
        or 0 < expires < time.time() + _SECONDS_FROM_1601_TO_1970
        or values.get("nsaccountlock", b"").lower() == b"true"
        or values.get("pwdaccountlockedtime") == _LOCKED_FOR_GOOD
    )


def _primary_sid(values: dict[str, bytes]) -> list[bytes]:
    """Active Directory lists nobody in their primary group. Its SID is theirs, with primaryGroupID as the last part."""
    if not {"objectsid", "primarygroupid"} <= values.keys():
        return []
    return [values["objectsid"][:-4] + int(values["primarygroupid"]).to_bytes(4, "little")]


def _primary_group(server: Conversation, dn: str, values: dict[str, bytes]) -> list[str]:
    """Its DN, for the groups that hold it in turn. It may lie outside base_dn, so the whole domain is searched."""
    domain = ",".join(part for part in dn.split(",") if part.strip().lower().startswith("dc="))
    return [
        entry.object_name
        for sid in _primary_sid(values)
        for entry in server.search(domain, FilterEquality("objectSid", sid), ["cn"], below=True)
    ]
