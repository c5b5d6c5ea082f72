"""What the portal does with each kind of payload in an inbound bundle. The engine handles receipts itself."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict

from bundle_format.engine.station import Commit, Handlers, Origin, ReadBlob
from bundle_format.payloads.article import Article, Retraction
from bundle_format.payloads.base import Payload
from bundle_format.payloads.health import SourceHealth
from bundle_format.payloads.release import Confirmation
from bundle_format.payloads.request import RequestReport
from intranet_sync.library.intake.records import Intake
from intranet_sync.outbound.reports import take_reports
from shared.home import Home


@contextmanager
def open_handlers(home: Home) -> Iterator[Handlers]:
    """Open for one import, under the import lock. A kind that is not listed is kept until an upgrade lists it."""
    with Intake(home) as intake:

        def to_library(payloads: Sequence[Payload], read_blob: ReadBlob, origin: Origin) -> Commit:
            prepared = intake.prepare(payloads, read_blob)
            return lambda: asdict(intake.apply(prepared, origin))

        yield {
            Article: to_library,
            Retraction: to_library,
            SourceHealth: to_library,
            RequestReport: take_reports,
            Confirmation: take_reports,
        }
