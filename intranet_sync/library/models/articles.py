"""Articles, and the copies and sources that they come from."""

from enum import StrEnum

from django.conf import settings
from django.db import models
from django.db.models import CASCADE, Index, UniqueConstraint

from intranet_sync.library.models.messages import stored_message
from intranet_sync.library.models.staging import Unstaged, UnstagedArticles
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

    objects = UnstagedArticles["Article"]()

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

    objects = Unstaged["Copy"]()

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

    objects = Unstaged["Finding"]()

    class Meta:
        indexes = (
            Index(fields=("article", "source"), name="finding_by_article"),
            Index(fields=("source", "article"), name="finding_by_source"),
            Index(fields=("request",), name="finding_by_request", condition=~models.Q(request="")),
        )


class Star(models.Model):
    """Expiry spares a story that anyone has starred."""

    holds_article = marks_story = True

    user = models.ForeignKey(settings.AUTH_USER_MODEL, CASCADE, related_name="stars", db_index=False)
    article = models.ForeignKey(Article, CASCADE, related_name="stars")
    at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = (UniqueConstraint(fields=("user", "article"), name="one_star"),)
