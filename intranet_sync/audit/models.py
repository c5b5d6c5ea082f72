from django.db import models


class AuditEntry(models.Model):
    """A stored `shared.audit.Entry`."""

    number = models.BigIntegerField(primary_key=True)
    time = models.TextField()
    actor = models.TextField()
    action = models.TextField()
    outcome = models.TextField()
    details = models.TextField()
    previous = models.TextField()
    hash = models.TextField()
    format = models.IntegerField()
