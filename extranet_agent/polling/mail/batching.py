"""Gathers the leads of many mails into batches."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from extranet_agent.model.errors import SourceError
from extranet_agent.model.lead import Batch, Cursor, joined
from extranet_agent.model.source import Source
from extranet_agent.polling.mail.leads import read_mail
from extranet_agent.polling.mail.mime import MAX_MAIL_BYTES
from shared.errors import GapferryError
from shared.messages import Message

MAILS_A_BATCH = 200

TOO_LARGE = Message(
    f"It is larger than {MAX_MAIL_BYTES:,} bytes. Forward it without its attachments.",
    f"邮件超过 {MAX_MAIL_BYTES:,} 字节。请去掉附件后转发。",
)


class Mail(NamedTuple):
    name: str
    """For messages: a file's name, or a UID."""
    content: bytes | Message
    """Or why it could not be had."""


def in_batches(mails: Iterable[Mail], source: Source, cursor: Callable[[], Cursor]) -> Iterator[Batch]:
    """`cursor` must cover just the mails given so far. When `mails` fails, what was read is still handed on."""
    read: list[Batch] = []
    try:
        for mail in mails:
            read.append(_read(mail, source))
            if len(read) == MAILS_A_BATCH:
                yield joined(read, cursor())
                read = []
    except GapferryError:
        if read:
            yield joined(read, cursor())
        raise
    yield joined(read, cursor())


def _read(mail: Mail, source: Source) -> Batch:
    reason = mail.content
    if isinstance(reason, bytes):
        try:
            return read_mail(reason, source.senders)
        except SourceError as error:
            reason = error.message
    return Batch(problems=(Message(f"Mail {mail.name} was not read.", f"邮件 {mail.name} 未能读取。") + reason,))
