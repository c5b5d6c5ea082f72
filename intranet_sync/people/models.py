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
    user = models.ForeignKey(settings.AUTH_USER_MODEL, CASCADE, related_name="+", db_index=False)
    article = models.ForeignKey(Article, CASCADE, related_name="+")

    class Meta:
        constraints = (UniqueConstraint(fields=("user", "article"), name="one_read_mark"),)


class Tag(models.Model):
    user = models.ForeignKey(settings.AUTH_USER_MODEL, CASCADE, related_name="+", db_index=False)
    article = models.ForeignKey(Article, CASCADE, related_name="+")
    name = models.TextField()

    class Meta:
        constraints = (UniqueConstraint(fields=("user", "name", "article"), name="one_tag"),)


class DeadlineMark(models.Model):
    """A reader dismissed a deadline, or corrected it to `date` and `time`."""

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

    holds_article = True

    user = models.ForeignKey(settings.AUTH_USER_MODEL, CASCADE, related_name="+", db_index=False)
    article = models.ForeignKey(Article, CASCADE, related_name="+")
    position = models.IntegerField()
    remark = models.TextField(default="")

    class Meta:
        ordering = ("position", "id")
        constraints = (UniqueConstraint(fields=("user", "article"), name="one_pick"),)


class DroppedPick(models.Model):
    """A pick that was taken out of the briefing. If its story is added again, it comes back whole."""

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
