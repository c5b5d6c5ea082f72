"""Decisions that name an article by item, so that they outlive its row."""

from django.db import models
from django.db.models import UniqueConstraint

from shared.messages import Message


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


class Ruling(models.Model):
    """What was decided here about an item."""

    item = models.TextField(primary_key=True)
    hidden = models.BooleanField(default=False)
    circle = models.TextField(default="", db_index=True)  # Items of one circle are one story; other circles never.
    expired_fetch = models.DateTimeField(null=True)  # The latest fetch held when the article expired.
    expired_body = models.TextField(default="")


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
