"""What the demo's people do that has no command: it is done on the portal, as a signed-in person."""

from pathlib import Path

from bundle_format.payloads.release import Parcel
from bundle_format.payloads.request import Wish
from gapferry.demo.stage import Show
from intranet_sync.database import open_portal
from shared.home import Home
from shared.messages import Message

# Title, text, grade, and whether the approver gets to it.
_NOTES = (
    ("开放日通知", "本单位将于下月第一个周六举办公众开放日，欢迎预约参观。", "public", True),
    ("Opening hours", "From next week, the reading room is open from 9:00 to 17:00.", "public", False),
    ("谈判方案", "下一轮谈判的底线与备选方案。", "secret", False),
    ("会议纪要", "机密★1年\n会议讨论了明年的预算。", "public", False),
)


class Office:
    def __init__(self, inside: Path, show: Show) -> None:
        self._show = show
        self._home = Home.open("portal", inside)
        open_portal(self._home)

    def submit_notes(self) -> None:
        for title, note, grade, is_approved in _NOTES:
            self._submit(title, Parcel(title=title, note=note), grade, approve=is_approved)
        self.show_notes()

    def subscribe(self) -> None:
        """Left for whoever tries the portal to approve."""
        self._submit("港口与航运", Wish(any_terms=("港口", "航运", "海铁联运"), alert=True), "public", approve=False)

    def publish_digest(self) -> None:
        from django.db import connections

        from intranet_sync.people.digests import editing
        from intranet_sync.people.digests.drafting import redraft
        from intranet_sync.people.digests.office import Heading, set_up
        from intranet_sync.people.digests.page import page_of

        set_up(Heading(office="澄湾市政府办公室", report_to="市政府领导", copy_to="各区县政府"), [], [], actor="admin")
        page = page_of(draft := redraft(self._home))
        editing.publish(draft.id, editing.wording_of(page), actor="admin")
        self._show(f"  {page.name}")
        for name, entries in page.sections:
            self._show("\n      ".join([f"    {name}", *(entry.lead + entry.note for entry in entries)]))
        connections.close_all()

    def show_notes(self) -> None:
        from django.db import connections

        from intranet_sync.outbound.describing import joined
        from intranet_sync.outbound.models import RELEASE, Submission
        from intranet_sync.outbound.progress import overview

        self._show(Message("  The reader sees:", "  读者看到："))
        for note, grade, at in overview(self._home, Submission.objects.filter(kind=RELEASE).order_by("id")):
            self._show(f"    {note.name} [{grade.label}] {at.label}  {joined(at.reasons)}".rstrip())
        # Windows could not remove the demo's folder while its database is open.
        connections.close_all()

    def _submit(self, name: str, content: Wish | Parcel, grade: str, *, approve: bool) -> None:
        from django.contrib.auth.models import User
        from django.db import connections

        from intranet_sync.ledger.addressees import addressee
        from intranet_sync.outbound import submissions

        draft = submissions.Draft(name, content, addressee(self._home, None), grade, authorised=True)
        made = submissions.submit(self._home, User.objects.get(username="reader"), draft)
        if approve:
            submissions.approve(self._home, User.objects.get(username="approver"), made, made.content_hash, made.grade)
        connections.close_all()
