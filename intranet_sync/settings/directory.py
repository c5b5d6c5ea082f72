"""Signing in with the office's LDAP or Active Directory accounts."""

from typing import Literal

from shared.settings import Section, setting


class Directory(Section):
    section = "directory"

    url: str = setting(
        "",
        "The directory server: ldaps://HOST, or ldap://HOST for StartTLS. Empty turns directory sign-in off.",
        "目录服务器：ldaps://主机，或使用 StartTLS 的 ldap://主机。留空表示不启用目录登录。",
        pattern=r"^(ldaps?://([A-Za-z0-9.-]+|\[[0-9a-fA-F:]+\])(:[0-9]{1,5})?/?)?$",
    )
    start_tls: bool = setting(
        True,
        "Encrypt an ldap:// connection. Without it, passwords cross the network in clear text.",
        "加密 ldap:// 连接。关闭后，密码将以明文在网络上传输。",
    )
    ca_file: str = setting(
        "",
        "A PEM file of the authority that signed the server's certificate, relative to the home. "
        "Empty for the system's authorities.",
        "签发服务器证书的 CA 的 PEM 文件，路径相对于数据目录。留空表示使用系统信任的 CA。",
    )
    bind_dn: str = setting(
        "",
        "The service account that looks people up. Empty to look anonymously.",
        "用于查找用户的服务账号。留空表示匿名查找。",
    )
    bind_password: str = setting("", "The service account's password.", "服务账号的密码。")
    base_dn: str = setting(
        "", "Where people are, such as dc=office,dc=example.", "用户所在的位置，如 dc=office,dc=example。"
    )
    name_attribute: str = setting(
        "uid",
        "The attribute that holds the sign-in name: sAMAccountName in Active Directory.",
        "保存登录名的属性：Active Directory 中为 sAMAccountName。",
        min_length=1,
    )
    required_group: str = setting(
        "",
        "The DN of the group whose members may sign in. Empty for everyone.",
        "只允许此组（DN）的成员登录。留空表示不限。",
    )
    roles: dict[Literal["operator", "approver", "administrator", "auditor"], str] = setting(
        {},
        "For operator, approver, administrator or auditor, the DN of the group that holds the role.",
        "为 operator、approver、administrator 或 auditor 指定拥有该角色的组（DN）。",
    )
    groups: dict[str, str] = setting(
        {},
        "For a portal group's name, the DN of the group whose members belong to it.",
        "为门户中的用户组指定对应的目录组（DN）。",
    )
    timeout_seconds: float = setting(10.0, "How long to wait for the server.", "等待服务器的最长秒数。", gt=0, le=120)
