"""What the database in a backup holds. It may be any release's, since an upgrade backs up before it migrates."""

from pathlib import Path

from extranet_agent.store import blobs
from extranet_agent.store.database import DATABASE
from shared.backups.rotation import Holdings
from shared.backups.sqlite import read_snapshot


def needed_blobs(files: Path) -> set[str]:
    with read_snapshot(files / DATABASE) as db:
        return blobs.needed(db)


def holdings_of(files: Path) -> Holdings:
    """A pruned or retracted item keeps its row in the log."""
    with read_snapshot(files / DATABASE) as db:
        return Holdings(
            history=frozenset(row[0] for row in db.execute("SELECT hash FROM audit")),
            items=frozenset(row[0] for row in db.execute("SELECT item FROM log")),
        )
