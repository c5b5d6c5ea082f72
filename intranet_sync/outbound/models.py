"""What people have put forward to leave, and what was decided."""

import hashlib
import json
from secrets import token_hex

from django.conf import settings
from django.db import models
from django.db.models import CASCADE, PROTECT

from bundle_format.payloads.release import Parcel
from bundle_format.payloads.request import Wish
from shared.messages import Message

SUBSCRIPTION, RELEASE = "subscription", "release"
ACTIVE, PAUSED, ENDED = "active", "paused", "ended"
STOPPED = (PAUSED, ENDED, "expired", "fetched")
"""The states in which an agent reports that it gathers nothing more for a request."""


def new_token() -> str:
    return token_hex(16)


class Submission(models.Model):
    """A subscription or a release: both take the same path. Of these fields, only `content` and `grade` ever leave."""

    token = models.TextField(unique=True, default=new_token)
    kind = models.TextField()
    owner = models.ForeignKey(settings.AUTH_USER_MODEL, PROTECT, null=True, related_name="+")
    by_command = models.BooleanField(default=False)  # From `portal source add`, which has no account behind it.
    name = models.TextField()
    agent = models.TextField()
    content = models.JSONField(default=dict)  # A Wish or a Parcel.
    grade = models.TextField(default="")
    sources = models.JSONField(default=list)  # With `kinds`: what the match in the library is narrowed to.
    kinds = models.JSONField(default=list)
    state = models.TextField(default=ACTIVE)
    revision = models.IntegerField(
        default=1
    )  # Rises when what crosses changes, so that a report names what it answers.
    changed_at = models.DateTimeField(auto_now=True)

    authorised_hash = models.TextField(default="")
    authorised_grade = models.TextField(default="")
    blocked = models.JSONField(default=list)  # Messages: why the last check stopped it.
    cleared = models.JSONField(default=dict)  # The approver's reason for each passage under review, by its id.

    approver = models.ForeignKey(settings.AUTH_USER_MODEL, PROTECT, null=True, related_name="+")
    decided_at = models.DateTimeField(null=True)
    approved_hash = models.TextField(default="")
    approved_grade = models.TextField(default="")
    rejection = models.TextField(default="")

    ever_approved = models.BooleanField(default=False)
    # It has been on a stick. For a subscription, that counts until the outside confirms that it has stopped.
    has_left = models.BooleanField(default=False)
    report = models.JSONField(null=True)  # The agent's last word on it.

    @classmethod
    def named_by(cls, item: str) -> "models.QuerySet[Submission]":
        """The one, if any, whose records have this item id."""
        prefix, _, token = item.partition("-")
        return cls.objects.filter(token=token, kind={"request": SUBSCRIPTION, "release": RELEASE}.get(prefix, ""))

    @property
    def is_release(self) -> bool:
        return self.kind == RELEASE

    @property
    def is_undecided(self) -> bool:
        return self.state == ACTIVE and not (self.approved_hash or self.rejection or self.blocked)

    @property
    def wish(self) -> Wish:
        return Wish.model_validate(self.content)

    @property
    def parcel(self) -> Parcel:
        return Parcel.model_validate(self.content)

    @property
    def item(self) -> str:
        return f"{'release' if self.is_release else 'request'}-{self.token}"

    @property
    def link(self) -> str:
        return f"/{self.kind}s/{self.token}/"

    @property
    def content_hash(self) -> str:
        """Of all that it says, and to whom. A file is in it by its own hash."""
        whole = {"kind": self.kind, "agent": self.agent, "content": self.content}
        return hashlib.sha256(json.dumps(whole, sort_keys=True, separators=(",", ":")).encode()).hexdigest()

    @property
    def blocks(self) -> list[Message]:
        return [Message(**reason) for reason in self.blocked]


class ReadFile(models.Model):
    """All the text that was found in a submitted file, kept so that every later check can scan it again."""

    blob = models.TextField(primary_key=True)
    text = models.TextField()
    has_pictures = models.BooleanField()
    unreadable = models.JSONField(null=True)
    pieces = models.JSONField(null=True)  # [place, text] pairs. None for a file that release 1.0 read.


class Preference(models.Model):
    user = models.OneToOneField(settings.AUTH_USER_MODEL, CASCADE, primary_key=True, related_name="+")
    grade = models.TextField()
