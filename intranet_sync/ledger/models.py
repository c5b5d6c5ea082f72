from django.db import models
from django.db.models import CASCADE, Index, UniqueConstraint

from intranet_sync.library.models.staging import Unstaged

STAGED_ITEMS = "held items staged from"


class _UnstagedItems(Unstaged["HeldItem"]):
    column, mark = "id", STAGED_ITEMS


class Note(models.Model):
    """Exports, arrivals, ranges and receipts, as named JSON documents."""

    name = models.TextField(primary_key=True)
    text = models.TextField()


class HeldItem(models.Model):
    """A stored `bundle_format.engine.station.Held`."""

    sender = models.TextField()
    item = models.TextField()
    generation = models.BigIntegerField()
    sequence = models.BigIntegerField()
    kind = models.TextField()
    digest = models.TextField()
    bundle = models.TextField()
    understood = models.TextField()
    line = models.TextField(null=True)

    objects = _UnstagedItems()

    class Meta:
        constraints = (UniqueConstraint(fields=("sender", "item"), name="one_held_item"),)
        indexes = (Index(fields=("sender", "item"), name="kept_items", condition=models.Q(line__isnull=False)),)


class OutgoingEnd(models.Model):
    """The last sequence given out in one agent's outgoing log. Writers queue on this row."""

    agent = models.TextField(primary_key=True)
    top = models.BigIntegerField(default=0)


class OutgoingRecord(models.Model):
    """The newest record of one item, for one agent."""

    agent = models.TextField()
    item = models.TextField()
    sequence = models.BigIntegerField()
    content = models.TextField()

    class Meta:
        constraints = (
            UniqueConstraint(fields=("agent", "item"), name="one_outgoing_item"),
            UniqueConstraint(fields=("agent", "sequence"), name="one_outgoing_sequence"),
        )


class OutgoingBlob(models.Model):
    """Keeps the library's sweep away from a blob that is to leave."""

    record = models.ForeignKey(OutgoingRecord, CASCADE)
    blob = models.TextField(db_index=True)
