"""What the agent does with each kind of payload in a return bundle. The engine handles receipts itself."""

import sqlite3
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime

from bundle_format.engine.station import Commit, Handlers, Origin, ReadBlob
from bundle_format.payloads.base import Payload
from bundle_format.payloads.release import Release
from bundle_format.payloads.request import Request
from shared.home import Home


@contextmanager
def open_handlers(home: Home, db: sqlite3.Connection) -> Iterator[Handlers]:
    """Open for one import, under the ferry's lock. A kind that is not listed is kept until an upgrade lists it."""
    # Sources are slow to load, and only an import needs them.
    from extranet_agent.returns import outbox, reporting, requests

    arrived: Counter[str] = Counter()

    def take(payloads: Sequence[Payload], read_blob: ReadBlob, origin: Origin) -> Commit:
        for blob in {blob for payload in payloads for blob in payload.blobs()}:
            home.blobs.put(read_blob(blob))
        home.blobs.sync()

        def commit() -> Mapping[str, int]:
            now, counts = datetime.now(UTC), Counter[str]()
            for payload in payloads:
                if isinstance(payload, Request):
                    counts["request" if requests.take(home, db, payload, origin, now) else "ignored"] += 1
                elif isinstance(payload, Release):
                    counts["release" if outbox.receive(db, payload, origin, now) else "ignored"] += 1
            reporting.publish_reports(home, db, now)
            arrived.update(counts)
            return counts

        return commit

    yield {Request: take, Release: take}
    if arrived["release"]:
        outbox.pass_on(home, db, datetime.now(UTC))
