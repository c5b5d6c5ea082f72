"""What the agent does with each kind of payload in a return bundle. The engine handles receipts itself."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager

from bundle_format.engine.station import Handlers
from shared.home import Home


@contextmanager
def open_handlers(home: Home, db: sqlite3.Connection) -> Iterator[Handlers]:
    """Open for one import, under the ferry's lock. A kind that is not listed is kept until an upgrade lists it."""
    yield {}
