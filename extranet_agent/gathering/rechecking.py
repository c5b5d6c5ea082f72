"""Checks again, once, the files that an earlier release held only for their type."""

import logging
import sqlite3
from datetime import datetime

from bundle_format.errors import RecordError
from bundle_format.payloads.article import Article
from extranet_agent.gathering import logged
from extranet_agent.gathering.articles import Composer
from extranet_agent.pages.files import checked_files
from extranet_agent.pages.jobs import FetchedFile
from extranet_agent.store import leads, log, quarantine
from extranet_agent.store.database import transaction
from extranet_agent.store.quarantine import QuarantinedFile
from shared.blobs import BlobError
from shared.disarm.clamd import ScannerUnreachable
from shared.disarm.disarmer import Disarmer
from shared.disarm.settings import Disarming
from shared.home import Home
from shared.processes.errors import StartError

logger = logging.getLogger(__name__)


def recheck_held_files(home: Home, db: sqlite3.Connection, now: datetime) -> None:
    """What now passes crosses with its article. While the check cannot run, the rest wait for the next run."""
    if not (due := quarantine.due_for_recheck(db)):
        return
    with Disarmer(home.settings(Disarming)) as disarmer:
        for entry in due:
            try:
                files = checked_files(entry.url, disarmer.files(entry.label, home.blobs.get(entry.blob)))
                with transaction(db):
                    _put_in_place(home, db, entry, files, now)
            except (ScannerUnreachable, StartError):
                return
            except (BlobError, RecordError) as error:
                logger.warning("quarantined file %d stays as it is: %s", entry.number, error)
            with transaction(db):
                quarantine.note_rechecked(db, entry)
                if not quarantine.is_needed(db, entry.blob):
                    home.blobs.delete(entry.blob)


def _put_in_place(
    home: Home, db: sqlite3.Connection, entry: QuarantinedFile, files: list[FetchedFile], now: datetime
) -> None:
    article, lead = log.get(db, entry.item), leads.get(db, entry.item)
    # An administrator may have decided meanwhile.
    is_current = quarantine.get(db, entry.number) == entry and quarantine.is_newest(db, entry)
    if not (is_current and lead and isinstance(article, Article)):
        return
    places = [(file.url, file.withheld) for file in article.current.attachments]
    if (entry.url, entry.reason) not in places:
        return
    attachments = Composer(db, home.blobs, lead, article, now).attachments(files)
    logged.replace_attachment(db, article, places.index((entry.url, entry.reason)), attachments)
    if reason := next((file.withheld for file in files if file.url == entry.url), None):
        quarantine.set_reason(db, entry, reason)
    else:
        quarantine.decide(db, entry, "rechecked")
