"""Removes the backups that are no longer wanted, but never one that holds what the newest lacks."""

import shutil
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from shared.backups.contents import FILES, LABEL, Backup
from shared.errors import GapferryError

# No command ever deletes one of these from a home.
_LASTING = ("settings.toml", "trusted/")


@dataclass(frozen=True)
class Holdings:
    """What the database in a backup holds."""

    history: frozenset[str] = frozenset()
    """The hashes of its audit entries. A database that lacks one did not grow out of this."""
    items: frozenset[str] = frozenset()
    removed: frozenset[str] = frozenset()
    """The items that were retracted or expired."""

    def lacks(self, older: "Holdings") -> bool:
        return bool(older.history - self.history or older.items - self.items - self.removed)


ReadHoldings = Callable[[Path], Holdings]
"""Given the folder of a backup's files."""


def rotate(
    newest: Backup, unwanted: Sequence[Backup], holdings_of: ReadHoldings, given_up: set[str]
) -> tuple[list[Path], list[Path]]:
    """Returns the backups removed, and those spared. `given_up` are blobs that the home lost."""
    removed: list[Path] = []
    spared: list[Path] = []
    if not unwanted:
        return removed, spared
    holdings, names = holdings_of(newest.path / FILES), {listed.name for listed in newest.listing()}

    def is_only_copy(old: Backup) -> bool:
        try:
            return holdings.lacks(holdings_of(old.path / FILES)) or any(
                listed.name not in names
                and (listed.name.startswith(_LASTING) or (listed.is_blob and listed.sha256 in given_up))
                for listed in old.listing()
            )
        except (GapferryError, OSError, ValueError):
            return True  # Nobody can tell.

    for old in unwanted:
        if is_only_copy(old):
            spared.append(old.path)
        else:
            (old.path / LABEL).unlink()
            shutil.rmtree(old.path)
            removed.append(old.path)
    return removed, spared
