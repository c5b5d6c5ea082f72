"""What the library works out for itself: fingerprints, likenesses and events."""

from django.db import models
from django.db.models import CASCADE, Index

from intranet_sync.library.models.articles import Article
from intranet_sync.library.models.staging import Unstaged


class Resemblance(models.Model):
    """An article that is nearly the same as an earlier one, and was kept apart from it."""

    article = models.OneToOneField(Article, CASCADE, primary_key=True, related_name="+")
    other = models.ForeignKey(Article, CASCADE, related_name="+")

    objects = Unstaged["Resemblance"]()


class Report(models.Model):
    """An article's place among the events. A notice has none."""

    article = models.OneToOneField(Article, CASCADE, primary_key=True, related_name="report")
    event = models.BigIntegerField(db_index=True)  # A label that the reports of one event share.
    placed = models.BooleanField(default=False)
    waiting = models.BooleanField(default=True)  # Its profile is new, or has changed since it was placed.
    profile = models.BinaryField()

    objects = Unstaged["Report"]()

    class Meta:
        indexes = (Index(fields=("article",), name="report_waiting", condition=models.Q(waiting=True)),)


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
