"""The office's own mail server, for the digest and readers' daily mail."""

from typing import Literal

from shared.settings import Section, setting

# No % or !, by which some servers pass mail on to another domain.
ADDRESS = r"[A-Za-z0-9_+'.-]{1,64}@[A-Za-z0-9][A-Za-z0-9.-]{0,200}"


class Mail(Section):
    section = "mail"

    host: str = setting(
        "",
        "The office's SMTP server. Empty turns mail off.",
        "本单位的 SMTP 服务器。留空表示不启用邮件。",
        pattern=r"^[A-Za-z0-9.:-]*$",
    )
    port: int = setting(0, "0 for 587, or 465 with tls.", "0 表示 587；使用 tls 时为 465。", ge=0, le=65535)
    security: Literal["starttls", "tls"] = setting(
        "starttls",
        "How the connection is encrypted. Mail is never sent in clear.",
        "连接的加密方式。邮件从不以明文发送。",
    )
    ca_file: str = setting(
        "",
        "A PEM file of the authority that signed the server's certificate, relative to the home. "
        "Empty for the system's authorities.",
        "签发服务器证书的 CA 的 PEM 文件，路径相对于数据目录。留空表示使用系统信任的 CA。",
    )
    user: str = setting("", "The account to sign in with. Empty for none.", "登录所用的账号。留空表示不登录。")
    password: str = setting("", "Its password.", "该账号的密码。")
    sender: str = setting("", "The address that mail comes from.", "发件人地址。", pattern=f"^({ADDRESS})?$")
    domains: list[str] = setting(
        [],
        "The only domains that mail may go to. Empty for the sender's.",
        "邮件只能发往这些域名。留空表示发件人的域名。",
    )
    daily_at: str = setting(
        "08:30",
        "From this time of day, `portal serve` sends each reader's daily mail, once there is something to tell.",
        "每天从此时刻起，只要有内容，`portal serve` 就向读者发送当天的每日邮件。",
        pattern=r"^([01]\d|2[0-3]):[0-5]\d$",
    )
    timeout_seconds: float = setting(20.0, "How long to wait for the server.", "等待服务器的最长秒数。", gt=0, le=300)
