"""The facts of a notice that need rows of their own."""

from django.db import models
from django.db.models import CASCADE, Index

from intranet_sync.library.models.articles import Article
from intranet_sync.library.models.staging import Unstaged


class Issuer(models.Model):
    """One of an article's issuers, to filter and count by."""

    article = models.ForeignKey(Article, CASCADE, related_name="+")
    name = models.TextField()

    objects = Unstaged["Issuer"]()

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

    objects = Unstaged["Deadline"]()


class Citation(models.Model):
    """A document number in an article's text. The library need not have that document."""

    article = models.ForeignKey(Article, CASCADE, related_name="+")
    key = models.TextField()
    repeals = models.BooleanField(default=False)

    objects = Unstaged["Citation"]()

    class Meta:
        indexes = (Index(fields=("key",), name="citation_by_key"),)
