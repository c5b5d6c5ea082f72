"""What a restored library does not know: who was shut out, and which sources were limited, since its backup."""

from datetime import datetime

from django.db.models import QuerySet
from django.utils import timezone

from intranet_sync.library.models import Source
from intranet_sync.library.transactions import mark, set_mark

_UNCONFIRMED, _CATCHING_UP, _CLOSED = "restore-unconfirmed", "restore-catching-up", "restore-closed"


def note_restore(backup_made_at: datetime) -> None:
    set_mark(_UNCONFIRMED, backup_made_at.isoformat())
    set_mark(_CATCHING_UP, timezone.now().isoformat())
    set_mark(_CLOSED, "")


def unconfirmed_backup() -> datetime | None:
    """When the backup was made, while no administrator has confirmed it. Until then nothing is for anyone else."""
    return datetime.fromisoformat(made_at) if (made_at := mark(_UNCONFIRMED)) else None


def note_confirmed() -> None:
    set_mark(_UNCONFIRMED, "")


def is_catching_up() -> bool:
    """A source that the backup did not know may have been limited since, so it comes back closed."""
    return bool(mark(_CATCHING_UP))


def note_caught_up(until: datetime | None = None) -> None:
    """The library holds all that was sent before `until`. With None, an administrator has waived the wait."""
    if (since := mark(_CATCHING_UP)) and (
        until is None or until >= datetime.fromisoformat(since).replace(microsecond=0)
    ):
        set_mark(_CATCHING_UP, "")


def note_closed(source: Source) -> None:
    set_mark(_CLOSED, f"{mark(_CLOSED)} {source.id}")


def closed_by_restore() -> QuerySet[Source]:
    """Those that came back closed, and still are to all."""
    return Source.objects.filter(id__in=list(map(int, mark(_CLOSED).split())), limited=True, groups=None)
