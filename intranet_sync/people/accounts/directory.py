"""Signing in with an LDAP or Active Directory account, which gets a portal account on first use."""

from dataclasses import dataclass

from django.contrib.auth.models import User
from django.db import transaction
from sansldap import FilterEquality, FilterExtensibleMatch, FilterOr

from intranet_sync.people.accounts import management
from intranet_sync.people.accounts.ldap import DirectoryError, conversation
from intranet_sync.people.accounts.roles import Role, granted_roles
from intranet_sync.settings.directory import Directory
from shared.home import Home

_ACTOR = "(directory)"
_NAME_ATTRIBUTES = ["displayName", "cn"]
# Active Directory's rule for membership through nested groups. Other servers take it as no match.
_IN_CHAIN = "1.2.840.113556.1.4.1941"


@dataclass(frozen=True)
class _Person:
    full_name: str
    member_of: set[str]


def sign_in(home: Home, directory: Directory, name: str, password: str) -> User | None:
    """None unless the directory vouches for the name. Raises DirectoryError."""
    # A server takes an empty password as an anonymous bind, which succeeds.
    if not password or "\0" in password or not management.is_valid_name(name):
        return None
    person = _vouched_for(home, directory, name, password)
    if person is None or (directory.required_group and directory.required_group not in person.member_of):
        return None
    with transaction.atomic():
        user = User.objects.filter(username=name).first() or management.create_account(name, None, actor=_ACTOR)
        # Roles and groups that the settings do not name stay as an administrator set them.
        roles = {role for role in granted_roles(user) if role not in directory.roles}
        roles |= {Role(role) for role, dn in directory.roles.items() if dn in person.member_of}
        groups = {group.name for group in user.groups.all()}
        for label, dn in directory.groups.items():
            group = management.create_group(label, actor=_ACTOR).name
            groups = groups | {group} if dn in person.member_of else groups - {group}
        management.change_account(user, roles=roles, groups=groups, full_name=person.full_name, actor=_ACTOR)
    return user


def _vouched_for(home: Home, directory: Directory, name: str, password: str) -> _Person | None:
    with conversation(directory, home.path) as server:
        if directory.bind_dn and not server.bind(directory.bind_dn, directory.bind_password):
            raise DirectoryError("bind_dn, bind_password")
        wanted = FilterEquality(directory.name_attribute, name.encode())
        entries = server.search(directory.base_dn, wanted, _NAME_ATTRIBUTES, below=True)
        if len(entries) != 1:
            return None
        dn = entries[0].object_name
        is_member = FilterOr(
            [
                FilterEquality("member", dn.encode()),
                FilterEquality("uniqueMember", dn.encode()),
                FilterEquality("memberUid", name.encode()),
                FilterExtensibleMatch(_IN_CHAIN, "member", dn.encode(), dn_attributes=False),
            ]
        )
        groups = filter(None, {directory.required_group, *directory.roles.values(), *directory.groups.values()})
        member_of = {group for group in groups if server.search(group, is_member, ["cn"], below=False)}
        if not server.bind(dn, password):
            return None
    values = {attribute.name.lower(): attribute.values for attribute in entries[0].attributes}
    names = [value for attribute in _NAME_ATTRIBUTES for value in values.get(attribute.lower(), [])]
    return _Person(names[0].decode(errors="replace") if names else "", member_of)
