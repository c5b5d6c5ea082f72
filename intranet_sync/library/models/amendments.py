"""Revisions that are news, and the reprints that lack them."""

from django.db import models
from django.db.models import CASCADE, SET_NULL, UniqueConstraint

from intranet_sync.library.models.articles import Article
from intranet_sync.library.models.staging import Unstaged


class Amendment(models.Model):
    """An import changed what an article says, its files, or whether its site still has it."""

    article = models.ForeignKey(Article, CASCADE, related_name="amendments")
    arrival = models.BigIntegerField(unique=True)  # From the same series as `Article.arrival`.
    at = models.DateTimeField()
    what = models.JSONField()  # An `amended.Amended`.
    # The copy that had this change first. Whoever may see that one is not told twice.
    echoes = models.ForeignKey(Article, SET_NULL, null=True, related_name="+")
    # The copy that it was taken to reprint. Whoever may not see that one has had this as a story of its own.
    split_from = models.ForeignKey(Article, SET_NULL, null=True, related_name="+")


class Uncorrected(models.Model):
    """A reprint that lacks an amendment of another copy. A changed figure often parts the two into separate stories."""

    article = models.ForeignKey(Article, CASCADE, related_name="+", db_index=False)
    amendment = models.ForeignKey(Amendment, CASCADE, related_name="uncorrected")

    objects = Unstaged["Uncorrected"]()

    class Meta:
        constraints = (UniqueConstraint(fields=("article", "amendment"), name="one_uncorrected"),)
