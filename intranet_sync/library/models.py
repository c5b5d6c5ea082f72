"""The library's tables.

A `Copy` is one sender's account of a URL, and is the truth. An `Article` is derived from the copies of its URL,
and its story and index entry are derived from it. `Retracted`, `Ruling` and `Quarantined` name articles by item,
not by row, so that they outlive the article and bind every later import.
"""

from enum import StrEnum

from django.conf import settings
from django.db import models
from django.db.models import CASCADE, Index, UniqueConstraint

from shared.messages import Message

ARTICLE_PATH = "/articles/{item}/"
LABELS = ("author", "origin", "document_number", "translated_title", "translated_gist")
"""An article's facts that are short texts. Each is copied from the payload to the `Copy` by name, and searched."""


class Kind(StrEnum):
    """The information types that readers filter by. An article may be of several."""

    TEXT = "text"
    PICTURES = "pictures"
    TABLES = "tables"
    ATTACHMENTS = "attachments"
    NOTICE = "notice"
    RECORD = "record"
    SNIPPET = "snippet"


KIND_LABELS = {
    Kind.TEXT: Message("Full text", "全文"),
    Kind.PICTURES: Message("With pictures", "含图片"),
    Kind.TABLES: Message("With tables", "含表格"),
    Kind.ATTACHMENTS: Message("With attachments", "含附件"),
    Kind.NOTICE: Message("Notice", "公文"),
    Kind.RECORD: Message("Data record", "数据记录"),
    Kind.SNIPPET: Message("Snippet only", "仅有摘要"),
}


def stored_message(value: dict[str, str] | None) -> Message | None:
    return Message(**value) if value else None


class Source(models.Model):
    """An outside source of one sender, with its last reported health."""

    sender = models.TextField()
    identifier = models.TextField()
    name = models.TextField()
    kind = models.TextField(default="")
    category = models.TextField(default="")
    state = models.TextField(default="")  # Empty until a health record arrives.
    detail = models.JSONField(null=True)
    last_success = models.DateTimeField(null=True)
    last_lead = models.DateTimeField(null=True)
    failures = models.BigIntegerField(default=0)
    # A flag of its own, so that deleting the last group closes the source rather than opening it to all.
    limited = models.BooleanField(default=False)
    groups = models.ManyToManyField("auth.Group", related_name="sources")
    weight = models.IntegerField(default=1)  # How much the office makes of it: see `events.ranking`.
    places = models.JSONField(default=list)  # A hash of each address that it has had.
    declared_limited = models.BooleanField(default=False)  # The outside has asked for it to be closed.

    class Meta:
        constraints = (UniqueConstraint(fields=("sender", "identifier"), name="one_source"),)

    @property
    def detail_message(self) -> Message | None:
        return stored_message(self.detail)


class Article(models.Model):
    """What one URL held, as the latest fetch has it. Kept narrow, because listings read many."""

    item = models.TextField(unique=True)
    url = models.TextField()
    title = models.TextField()
    summary = models.TextField()
    origin = models.TextField()
    published = models.DateTimeField(null=True)
    date = models.DateTimeField()  # When it was published; failing that, when it was first seen.
    arrived_at = models.DateTimeField()
    arrival = models.BigIntegerField(default=0)  # Rises with each article that comes, whatever the clock says.
    kinds = models.TextField()  # Values of Kind, with spaces between.
    story = models.BigIntegerField()  # A label that the articles of one story share.
    hidden = models.BooleanField(default=False)
    issuer = models.TextField(default="")  # Joint issuers, one a line.
    document_number = models.TextField(default="")
    number_key = models.TextField(default="")  # The number's normal form.
    index_number = models.TextField(default="")
    written = models.DateField(null=True)
    effective = models.DateField(null=True)
    lapses = models.DateField(null=True)
    translated_title = models.TextField(default="")  # By machine, into Chinese.
    translated_gist = models.TextField(default="")

    class Meta:
        indexes = (
            Index(fields=("number_key",), name="article_by_number"),
            Index(fields=("date", "id", "hidden", "story", "kinds"), name="article_by_date"),
            Index(fields=("arrival", "id", "hidden", "story"), name="article_by_arrival"),
            Index(fields=("story", "id", "hidden"), name="article_by_story"),
        )

    @property
    def link(self) -> str:
        return ARTICLE_PATH.format(item=self.item)

    @property
    def is_notice(self) -> bool:
        return Kind.NOTICE in self.kinds.split()

    @property
    def issuers(self) -> list[str]:
        return self.issuer.splitlines()


class Issuer(models.Model):
    """One of an article's issuers, to filter and count by."""

    article = models.ForeignKey(Article, CASCADE, related_name="+")
    name = models.TextField()

    class Meta:
        indexes = (Index(fields=("name", "article"), name="issuer_by_name"),)


class Deadline(models.Model):
    """A last day to act. Made afresh whenever its article changes, so nothing may refer to the row."""

    article = models.ForeignKey(Article, CASCADE, related_name="deadlines")
    date = models.DateField(db_index=True)
    time = models.TimeField(null=True)  # By the issuer's clock.
    text = models.TextField()
    counted = models.BooleanField(default=False)  # Worked out from a number of days.
    earlier_date = models.DateField(null=True)  # What it was before a revision moved it.
    earlier_time = models.TimeField(null=True)


class Citation(models.Model):
    """A document number in an article's text. The library need not have that document."""

    article = models.ForeignKey(Article, CASCADE, related_name="+")
    key = models.TextField()
    repeals = models.BooleanField(default=False)

    class Meta:
        indexes = (Index(fields=("key",), name="citation_by_key"),)


class Copy(models.Model):
    """One sender's newest record of an article, and how it came."""

    article = models.ForeignKey(Article, CASCADE, related_name="copies", db_index=False)
    sender = models.TextField()
    sender_name = models.TextField()
    bundle = models.TextField()
    key = models.TextField()
    imported_at = models.DateTimeField()
    final_url = models.TextField()
    first_seen = models.DateTimeField()
    published = models.DateTimeField(null=True)
    author = models.TextField()
    origin = models.TextField()
    document_number = models.TextField()
    fields = models.JSONField(default=list)  # [name, [value, ...]] pairs: PostgreSQL would reorder an object.
    snippet_only = models.JSONField(null=True)
    withdrawn_at = models.DateTimeField(null=True)
    translated_title = models.TextField(default="")
    translated_gist = models.TextField(default="")
    facts = models.JSONField(null=True)  # A notice's facts as the agent read them: see `notice_facts`.

    class Meta:
        constraints = (UniqueConstraint(fields=("article", "sender"), name="one_copy"),)

    @property
    def snippet_reason(self) -> Message | None:
        return stored_message(self.snippet_only)


class Finding(models.Model):
    """A source, and the query, that led a sender to an article."""

    article = models.ForeignKey(Article, CASCADE, related_name="findings", db_index=False)
    sender = models.TextField()
    source = models.ForeignKey(Source, CASCADE, related_name="findings", db_index=False)
    query = models.TextField()
    request = models.TextField()

    class Meta:
        indexes = (
            Index(fields=("article", "source"), name="finding_by_article"),
            Index(fields=("source", "article"), name="finding_by_source"),
            Index(fields=("request",), name="finding_by_request", condition=~models.Q(request="")),
        )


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


class Retracted(models.Model):
    """A sender took back its copy, for good."""

    item = models.TextField()
    sender = models.TextField()
    url = models.TextField()
    reason = models.TextField()
    bundle = models.TextField()
    at = models.DateTimeField()

    class Meta:
        constraints = (UniqueConstraint(fields=("item", "sender"), name="one_retraction"),)


class Resemblance(models.Model):
    """An article that is nearly the same as an earlier one, and was kept apart from it."""

    article = models.OneToOneField(Article, CASCADE, primary_key=True, related_name="+")
    other = models.ForeignKey(Article, CASCADE, related_name="+")


class Ruling(models.Model):
    """What was decided here about an item."""

    item = models.TextField(primary_key=True)
    hidden = models.BooleanField(default=False)
    circle = models.TextField(default="", db_index=True)  # Items of one circle are one story; other circles never.
    expired_fetch = models.DateTimeField(null=True)  # The latest fetch held when the article expired.
    expired_body = models.TextField(default="")


class Report(models.Model):
    """An article's place among the events. A notice has none."""

    article = models.OneToOneField(Article, CASCADE, primary_key=True, related_name="report")
    event = models.BigIntegerField(db_index=True)  # A label that the reports of one event share.
    placed = models.BooleanField(default=False)
    waiting = models.BooleanField(default=True)  # Its profile is new, or has changed since it was placed.
    profile = models.BinaryField()

    class Meta:
        indexes = (Index(fields=("article",), name="report_waiting", condition=models.Q(waiting=True)),)


class EventRuling(models.Model):
    """The event that an operator put an item in."""

    item = models.TextField(primary_key=True)
    event = models.BigIntegerField()


class Quarantined(models.Model):
    """Bytes that crossed but failed the security check here."""

    class Part(models.TextChoices):
        BODY = "body"
        PICTURE = "picture"
        ATTACHMENT = "attachment"

    class State(models.TextChoices):
        HELD = "held"
        RELEASED = "released"
        DELETED = "deleted"

    item = models.TextField()
    blob = models.TextField()
    part = models.TextField(choices=Part)
    state = models.TextField(choices=State, default=State.HELD)
    article_url = models.TextField()
    name = models.TextField()
    media_type = models.TextField()
    size = models.BigIntegerField()
    reason = models.JSONField()
    sender = models.TextField()
    bundle = models.TextField()
    at = models.DateTimeField()

    class Meta:
        constraints = (UniqueConstraint(fields=("item", "blob"), name="one_quarantined"),)

    @property
    def reason_message(self) -> Message:
        return Message(**self.reason)


class Star(models.Model):
    """Expiry spares an article that anyone has starred."""

    holds_article = True

    user = models.ForeignKey(settings.AUTH_USER_MODEL, CASCADE, related_name="stars", db_index=False)
    article = models.ForeignKey(Article, CASCADE, related_name="stars")
    at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = (UniqueConstraint(fields=("user", "article"), name="one_star"),)


class Discarded(models.Model):
    """A blob that a deleted row named. Its file goes at the next sweep, unless something else names it."""

    blob = models.TextField(primary_key=True)


class Mark(models.Model):
    """A named fact about the library as a whole: the version of its index, or the list of aliases."""

    name = models.TextField(primary_key=True)
    value = models.TextField()


class Fingerprint(models.Model):
    """A row of `shared.duplicates.storage.FingerprintRow`. Its story is the finder's opinion, before any ruling."""

    number = models.BigIntegerField(primary_key=True)
    stamp = models.BigIntegerField()
    item = models.TextField()
    story = models.TextField()
    fingerprint = models.BinaryField()
    reason = models.JSONField(null=True)

    class Meta:
        indexes = (
            Index(fields=("item",), name="fingerprint_by_item"),
            Index(fields=("story",), name="fingerprint_of_reprint", condition=models.Q(reason__isnull=False)),
        )


class Scheme(models.Model):
    """The one frozen word table that the fingerprints were made with."""

    data = models.BinaryField()
