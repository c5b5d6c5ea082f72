"""What an article held at each fetch: its body, pictures and files."""

from django.db import models
from django.db.models import CASCADE, Index

from intranet_sync.library.models.articles import Article, Copy
from intranet_sync.library.models.messages import stored_message
from intranet_sync.library.models.staging import Unstaged
from shared.messages import Message


class CheckedPart(models.Model):
    """Content that passed the security check, or in whose place `withheld` says why it did not."""

    withheld = models.JSONField(null=True)
    original = models.TextField(default="")  # The hash of the bytes as they crossed; empty if none did.

    class Meta:
        abstract = True

    @property
    def withheld_reason(self) -> Message | None:
        return stored_message(self.withheld)


class Revision(CheckedPart):
    """What the URL held at one fetch. `html` is disarmed; its `<img data-picture="N">` is the picture numbered N."""

    article = models.ForeignKey(Article, CASCADE, related_name="revisions")
    copy = models.ForeignKey(Copy, CASCADE, related_name="revisions")
    age = models.IntegerField()  # 0 for its copy's current revision, 1 for the one before, and so on.
    shown = models.BooleanField(default=False)  # True for one revision of each article.
    title = models.TextField()
    fetched_at = models.DateTimeField()
    size = models.BigIntegerField()  # Bytes of body, pictures and attachments.
    html = models.TextField()

    objects = Unstaged["Revision"]()


class CheckedFile(CheckedPart):
    number = models.IntegerField()
    url = models.TextField()
    blob = models.TextField()  # Empty when withheld.
    media_type = models.TextField()

    class Meta(CheckedPart.Meta):
        abstract = True
        ordering = ("revision_id", "number")
        indexes = (Index(fields=("blob",), name="%(class)s_by_blob"),)


class Picture(CheckedFile):
    revision = models.ForeignKey(Revision, CASCADE, related_name="pictures")
    width = models.IntegerField(default=0)
    height = models.IntegerField(default=0)


class Attachment(CheckedFile):
    revision = models.ForeignKey(Revision, CASCADE, related_name="attachments")
    name = models.TextField()
    size = models.BigIntegerField(default=0)
    note = models.JSONField(null=True)  # What was done to make it harmless.
    archive = models.TextField(default="")  # The archives and folders that it came in.

    @property
    def note_message(self) -> Message | None:
        return stored_message(self.note)


class FileText(models.Model):
    """What was read in a stored file. It goes when the file does."""

    class State(models.TextChoices):
        UNREAD = "unread"
        SCANNING = "scanning"
        READ = "read"

    file = models.TextField(primary_key=True)  # Not called `blob`, which would keep the file for ever.
    media_type = models.TextField()
    state = models.TextField(choices=State, default=State.UNREAD)
    queued_at = models.DateTimeField()
    titles = models.JSONField(default=list)  # One for each page: a sheet's name, or "".
    scanned = models.JSONField(default=list)  # The pages that need OCR, counted from 0.
    scans_done = models.IntegerField(default=0)
    scans_missed = models.IntegerField(default=0)
    shortfall = models.JSONField(null=True)  # Why some or all of it was not read.
    has_words = models.BooleanField(default=False)
    text = models.TextField(default="")  # Its pages, with form feeds between.

    class Meta:
        indexes = (Index(fields=("state", "queued_at"), name="file_text_by_state"),)

    @property
    def pages(self) -> list[str]:
        return self.text.split("\f")

    @property
    def shortfall_message(self) -> Message | None:
        return stored_message(self.shortfall)

    @property
    def is_machine_read(self) -> bool:
        return self.has_words and self.scans_done > self.scans_missed

    def title_of(self, page: int) -> str:
        """Counted from 1."""
        return str(self.titles[page - 1]) if page <= len(self.titles) else ""


class Discarded(models.Model):
    """A blob that a deleted row named. Its file goes at the next sweep, unless something else names it."""

    blob = models.TextField(primary_key=True)
