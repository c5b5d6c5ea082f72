"""Mail through the office's own server: the one host that the settings name, to the office's domains alone."""

import re
import smtplib
import ssl
from collections.abc import Sequence
from dataclasses import dataclass
from email.message import EmailMessage
from email.utils import formatdate, make_msgid

from intranet_sync.library.restored import unconfirmed_backup
from intranet_sync.settings.mail import ADDRESS, Mail
from shared.errors import GapferryError, InputError
from shared.home import Home
from shared.messages import Message

MOST_RECIPIENTS = 200

_BETWEEN = re.compile(r"[,;，；、\r\n\t]+")
_NAMED = re.compile(r"<([^<>]*)>")


class MailError(GapferryError):
    """The server took nothing."""


class RefusedAddress(MailError):
    """The server works, but knows none of the recipients."""


@dataclass(frozen=True)
class Letter:
    recipients: Sequence[str]
    subject: str
    text: str
    attachment: tuple[str, str, bytes] | None = None
    """Its name, media type and bytes."""


def is_on(home: Home) -> bool:
    return bool(home.settings(Mail).host)


def addresses_in(home: Home, typed: str) -> list[str]:
    """As mail programs and spreadsheets list them. Raises InputError for one that mail cannot go to."""
    pieces = (_NAMED.findall(piece) or piece.split() for piece in _BETWEEN.split(typed.replace("\ufeff", "")))
    found = list(dict.fromkeys(address.strip() for piece in pieces for address in piece))
    _check(home.settings(Mail), found)
    return found


def _check(settings: Mail, addresses: Sequence[str]) -> None:
    if len(addresses) > MOST_RECIPIENTS:
        raise InputError(
            Message(
                f"There are more than {MOST_RECIPIENTS} addresses. Use a list on the mail server.",
                f"地址超过 {MOST_RECIPIENTS} 个。请改用邮件服务器上的邮件组。",
            )
        )
    domains = [domain.lower().lstrip("@") for domain in settings.domains or [settings.sender.partition("@")[2]]]
    for address in addresses:
        if not re.fullmatch(ADDRESS, address):
            raise InputError(
                Message(
                    f"“{address[:60]}” is not a mail address. Write it like li@office.example.",
                    f"“{address[:60]}”不是邮件地址。请写成 li@office.example 的形式。",
                )
            )
        if settings.host and address.partition("@")[2].lower() not in domains:
            raise InputError(
                Message(
                    f"{address} is outside the office. Mail goes only to {', '.join(domains)}: see [mail] domains.",
                    f"{address} 不是本单位的地址。邮件只能发往 {'、'.join(domains)}，见 [mail] 的 domains。",
                )
            )


def send(home: Home, letter: Letter) -> list[str]:
    """Returns the addresses that the server refused, if it took others. Raises GapferryError."""
    settings = home.settings(Mail)
    if not settings.host or not settings.sender:
        raise MailError(
            Message(
                "Mail is off. Set host and sender under [mail] in settings.toml.",
                "邮件功能未启用。请在 settings.toml 的 [mail] 中设置 host 和 sender。",
            )
        )
    if unconfirmed_backup():
        raise MailError(
            Message(
                "No mail is sent until an administrator has confirmed the restored portal.",
                "管理员确认恢复后的门户之前，不会发送任何邮件。",
            )
        )
    _check(settings, letter.recipients)
    try:
        return _deliver(home, settings, letter)
    except smtplib.SMTPRecipientsRefused as error:
        names = ", ".join(error.recipients)
        raise RefusedAddress(
            Message(f"The mail server refused {names}. Check the address.", f"邮件服务器拒收 {names}。请检查地址。")
        ) from error
    except (OSError, UnicodeError) as error:
        raise MailError(
            _cause(error) + Message(f"({settings.host}: {error})", f"（{settings.host}：{error}）")
        ) from error


def _deliver(home: Home, settings: Mail, letter: Letter) -> list[str]:
    context = ssl.create_default_context(cafile=home.path / settings.ca_file if settings.ca_file else None)
    is_wrapped, domain = settings.security == "tls", settings.sender.partition("@")[2]
    where = (settings.host, settings.port or (465 if is_wrapped else 587), domain)
    if is_wrapped:
        server: smtplib.SMTP = smtplib.SMTP_SSL(*where, timeout=settings.timeout_seconds, context=context)
    else:
        server = smtplib.SMTP(*where, timeout=settings.timeout_seconds)
    with server:
        if not is_wrapped:
            server.starttls(context=context)
        if settings.user:
            server.login(settings.user, settings.password)
        return list(server.send_message(_composed(letter, settings.sender), settings.sender, list(letter.recipients)))


def _composed(letter: Letter, sender: str) -> EmailMessage:
    mail = EmailMessage()
    mail["From"], mail["To"], mail["Subject"] = sender, ", ".join(letter.recipients), " ".join(letter.subject.split())
    mail["Date"], mail["Message-ID"] = formatdate(localtime=True), make_msgid(domain=sender.partition("@")[2])
    mail["Auto-Submitted"] = "auto-generated"
    mail.set_content(letter.text, cte="base64")
    if letter.attachment:
        name, media_type, data = letter.attachment
        main, _, sub = media_type.partition("/")
        mail.add_attachment(data, maintype=main, subtype=sub, filename=" ".join(name.split()))
    return mail


def _cause(error: Exception) -> Message:
    if isinstance(error, ssl.SSLCertVerificationError | FileNotFoundError):
        return Message(
            "The mail server's certificate is not trusted. Check host and ca_file under [mail].",
            "邮件服务器的证书不受信任。请检查 [mail] 的 host 和 ca_file。",
        )
    if isinstance(error, smtplib.SMTPAuthenticationError | smtplib.SMTPSenderRefused | UnicodeError):
        return Message(
            "The mail server refused the account. Check sender, user and password under [mail].",
            "邮件服务器拒绝了该账号。请检查 [mail] 的 sender、user 和 password。",
        )
    return Message(
        "The mail was not sent. Check that the server is running and offers TLS, and host, port and security "
        "under [mail].",
        "邮件未能发出。请确认服务器正在运行且支持 TLS，并检查 [mail] 的 host、port 和 security。",
    )
