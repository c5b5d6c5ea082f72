"""Sends a published issue to the office's list."""

from django.db import transaction
from django.utils import timezone

from intranet_sync.audit.trail import record
from intranet_sync.library.visibility import Viewer
from intranet_sync.people.digests.office import office
from intranet_sync.people.digests.page import Page, page_of
from intranet_sync.people.digests.word import MEDIA_TYPE, word_file
from intranet_sync.people.mail import Letter, send
from intranet_sync.people.models import Issue
from shared.errors import InputError
from shared.home import Home
from shared.messages import Message


def document_of(issue: Issue, page: Page) -> bytes:
    """The frozen file, unless it holds something that the page's reader may no longer see."""
    return bytes(issue.document) if issue.document and page.is_whole else word_file(page, bytes(office().template))


def mail_issue(home: Home, issue: Issue, *, actor: str | None = None) -> list[str]:
    """Returns the addresses that the server refused. Raises GapferryError when nothing was sent."""
    if not (recipients := office().recipients.split()):
        raise InputError(
            Message(
                "The digest has no recipients. An administrator lists them in the digest's settings.",
                "每日要情还没有收件人。请管理员在每日要情的设置中填写。",
            )
        )
    page = page_of(issue, Viewer.of(None))
    lines = [page.name, f"{page.heading.signature}  {page.dated}"]
    for name, entries in page.sections:
        lines += ["", name, *(f"{one.lead}{one.item.gist}{one.note}\n{one.item.url}" for one in entries)]
    attachment = (f"{page.name}.docx", MEDIA_TYPE, document_of(issue, page))
    refused = send(home, Letter(recipients, page.name, "\n".join(lines), attachment))
    with transaction.atomic():
        Issue.objects.filter(id=issue.id).update(mailed_at=timezone.now())
        record("digest", "mailed", actor=actor, issue=page.name, recipients=recipients, refused=refused)
    return refused
