"""Freeing the agent's disk of articles that have crossed. Retractions and source reports are never pruned."""

import sqlite3
import time
from contextlib import suppress
from dataclasses import dataclass
from datetime import timedelta

from bundle_format import ranges
from bundle_format.engine.notes import Sending
from bundle_format.engine.receipts import acknowledged
from bundle_format.engine.station import Station
from extranet_agent.operations.agent import Agent
from extranet_agent.settings.ferry import Ferry
from extranet_agent.store import audit, blobs, clock, log
from extranet_agent.store.database import transaction
from shared.home import Home

# A running gather stores a blob a little before the record that names it.
_RECENT_SECONDS = 3600


@dataclass(frozen=True)
class Pruned:
    articles: int
    pruned_below: int
    freed_bytes: int = 0


def prune(agent: Agent, *, keep_days: int | None = None, dry_run: bool = False) -> Pruned:
    """Drop the old articles that every portal has acknowledged or, on a one-way site, that have been exported."""
    home, db, station, settings = agent.home, agent.db, agent.station, agent.home.settings(Ferry)
    cutoff = clock.settled(db, agent.clock()) - timedelta(days=settings.keep_days if keep_days is None else keep_days)
    with station.lock():
        with transaction(db):
            sending = Sending.of(station.store, log.NAME)
            safe = sending.last_hi if settings.one_way else _acknowledged_by_all(station, sending)
            # Only the start of the log goes, so that one number tells a portal what is beyond recovery.
            count, last = log.oldest_articles(db, safe, cutoff)
            sending.pruned_below = max(sending.pruned_below, last + 1)
            if dry_run:
                return Pruned(count, sending.pruned_below)
            if count:
                log.prune(db, last)
                sending.save(station.store, log.NAME)
                audit.record(db, "prune", "done", articles=count, pruned_below=sending.pruned_below)
        return Pruned(count, sending.pruned_below, _delete_unneeded_blobs(home, db))


def _acknowledged_by_all(station: Station, sending: Sending) -> int:
    gone = (0, sending.pruned_below - 1)
    ends = [ranges.unbroken_to([gone, *acknowledged(station, peer.id)]) for peer in station.peers]
    return min(sending.last_hi, min(ends, default=0))


def _delete_unneeded_blobs(home: Home, db: sqlite3.Connection) -> int:
    freed, recent = 0, time.time() - _RECENT_SECONDS
    # In a transaction, so that no record can come to name a blob between the query and its deletion.
    with transaction(db):
        for blob in blobs.unneeded(db):
            with suppress(FileNotFoundError):
                facts = home.blobs.path(blob).stat()
                if facts.st_mtime > recent:
                    continue
                home.blobs.delete(blob)
                freed += facts.st_size
            blobs.forget(db, blob)
    return freed
