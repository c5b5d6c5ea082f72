"""What the portal remembers about each person. Stars belong to the library, since expiry spares them."""

from django.conf import settings
from django.db import models
from django.db.models import CASCADE, Index, UniqueConstraint

from intranet_sync.library.models import Article


class Account(models.Model):
    """The portal's additions to Django's user."""

    user = models.OneToOneField(settings.AUTH_USER_MODEL, CASCADE, primary_key=True, related_name="account")
    roles = models.TextField(default="")  # Values of Role, with spaces between.
    from_directory = models.BooleanField(default=False)
    sign_outs = models.IntegerField(default=0)  # A session holds the count that it began under, and ends with it.
    visit = models.TextField(default="")  # A `web.visits.Visit`.


class ReadMark(models.Model):
    marks_story = True

    user = models.ForeignKey(settings.AUTH_USER_MODEL, CASCADE, related_name="+", db_index=False)
    article = models.ForeignKey(Article, CASCADE, related_name="+")
    through = models.BigIntegerField(default=0)  # The story's last amendment that the reader knew of.

    class Meta:
        constraints = (UniqueConstraint(fields=("user", "article"), name="one_read_mark"),)


class Tag(models.Model):
    marks_story = True

    user = models.ForeignKey(settings.AUTH_USER_MODEL, CASCADE, related_name="+", db_index=False)
    article = models.ForeignKey(Article, CASCADE, related_name="+")
    name = models.TextField()

    class Meta:
        constraints = (UniqueConstraint(fields=("user", "name", "article"), name="one_tag"),)


class DeadlineMark(models.Model):
    """A reader dismissed a deadline, or corrected it to `date` and `time`."""

    marks_story = True

    user = models.ForeignKey(settings.AUTH_USER_MODEL, CASCADE, related_name="+", db_index=False)
    article = models.ForeignKey(Article, CASCADE, related_name="+")
    stated = models.TextField()  # The day and time that the notice gives.
    dismissed = models.BooleanField(default=False)
    date = models.DateField(null=True)
    time = models.TimeField(null=True)

    class Meta:
        constraints = (UniqueConstraint(fields=("user", "article", "stated"), name="one_deadline_mark"),)


class SavedSearch(models.Model):
    user = models.ForeignKey(settings.AUTH_USER_MODEL, CASCADE, related_name="+", db_index=False)
    name = models.TextField()
    parameters = models.TextField()  # The query string of the search page.

    class Meta:
        ordering = ("name",)
        constraints = (UniqueConstraint(fields=("user", "name"), name="one_saved_search"),)


class Briefing(models.Model):
    """The one briefing that a person is putting together."""

    user = models.OneToOneField(settings.AUTH_USER_MODEL, CASCADE, primary_key=True, related_name="+")
    title = models.TextField(default="")
    introduction = models.TextField(default="")
    full_text = models.BooleanField(default=True)


class Pick(models.Model):
    """A story in a person's briefing."""

    holds_article = marks_story = True

    user = models.ForeignKey(settings.AUTH_USER_MODEL, CASCADE, related_name="+", db_index=False)
    article = models.ForeignKey(Article, CASCADE, related_name="+")
    position = models.IntegerField()
    remark = models.TextField(default="")

    class Meta:
        ordering = ("position", "id")
        constraints = (UniqueConstraint(fields=("user", "article"), name="one_pick"),)


class DroppedPick(models.Model):
    """A pick that was taken out of the briefing. If its story is added again, it comes back whole."""

    marks_story = True

    id = models.BigIntegerField(primary_key=True)  # The pick's own, by which an open page still names it.
    user = models.ForeignKey(settings.AUTH_USER_MODEL, CASCADE, related_name="+")
    article = models.ForeignKey(Article, CASCADE, related_name="+")
    position = models.IntegerField()
    remark = models.TextField(default="")


class Token(models.Model):
    """Lets a program read what its owner may read. Only the secret's hash is kept."""

    user = models.ForeignKey(settings.AUTH_USER_MODEL, CASCADE, related_name="+")
    name = models.TextField()
    digest = models.TextField(unique=True)
    created_at = models.DateTimeField(auto_now_add=True)
    used_at = models.DateTimeField(null=True)


class Attempt(models.Model):
    """A sign-in that has not succeeded. The name is hashed, because people type passwords there by mistake."""

    name_digest = models.TextField()
    address = models.TextField()
    at = models.DateTimeField()

    class Meta:
        indexes = (Index(fields=("at",), name="attempt_by_time"),)


class Office(models.Model):
    """The one row that says how the office's digest looks, and where it goes."""

    heading = models.JSONField(default=dict)  # A `digests.office.Heading`.
    sections = models.JSONField(default=list)  # Each a `digests.office.Section`. Empty for the usual ones.
    recipients = models.TextField(default="")  # An address a line.
    template = models.BinaryField(default=b"")


class Issue(models.Model):
    """One issue of the digest. The one with no number is the draft."""

    number = models.IntegerField(null=True)  # Counted afresh each year.
    day = models.DateField(null=True)
    is_draft = models.BooleanField(default=True)
    through = models.BigIntegerField(default=0)  # The last arrival that it was drafted from.
    heading = models.JSONField(default=dict)
    sections = models.JSONField(default=list)  # Their names, in order.
    document = models.BinaryField(default=b"")  # The Word file, as it was published.
    mailed_at = models.DateTimeField(null=True)

    class Meta:
        constraints = (UniqueConstraint(fields=("is_draft",), condition=models.Q(is_draft=True), name="one_draft"),)


class IssueItem(models.Model):
    """It has its own copy of the words, so that a revision of the article changes no published issue."""

    # What the draft chose by itself is not spared from expiry.
    holds_article = models.Q(dropped=False) & (
        models.Q(issue__is_draft=False) | models.Q(kept=True) | models.Q(edited=True)
    )

    issue = models.ForeignKey(Issue, CASCADE, related_name="items")
    article = models.ForeignKey(Article, models.SET_NULL, null=True, related_name="+")
    section = models.TextField()
    position = models.IntegerField()
    headline = models.TextField()
    gist = models.TextField()
    origin = models.TextField()
    url = models.TextField()
    sources = models.IntegerField(default=1)
    reports = models.JSONField(default=dict)  # Whence that count: the origin of each report, by its `item`.
    due = models.DateField(null=True)
    translated = models.BooleanField(default=False)
    kept = models.BooleanField(default=False)  # An editor added or moved it, so a new draft leaves it where it is.
    edited = models.BooleanField(default=False)  # An editor wrote its words.
    dropped = models.BooleanField(default=False)

    class Meta:
        ordering = ("position", "id")
        constraints = (UniqueConstraint(fields=("issue", "article"), name="one_issue_item"),)


class DailyMail(models.Model):
    """A reader's wish for a daily mail, and how far the last one reached."""

    user = models.OneToOneField(settings.AUTH_USER_MODEL, CASCADE, primary_key=True, related_name="+")
    address = models.TextField()
    language = models.TextField()
    through = models.BigIntegerField(default=0)
    told = models.JSONField(default=list)  # The keys of the ferry's shortfalls that the reader has been told of.
    done_on = models.DateField(null=True)
    trouble = models.JSONField(null=True)
