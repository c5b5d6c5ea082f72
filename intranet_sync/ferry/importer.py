"""Importing a stick, and what is done with each kind of payload on it. The engine handles receipts itself."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path

from bundle_format.engine.receiving import receive
from bundle_format.engine.reports import Report
from bundle_format.engine.station import Commit, Handlers, Origin, ReadBlob
from bundle_format.payloads.article import Article, Retraction
from bundle_format.payloads.base import Payload
from bundle_format.payloads.health import SourceHealth
from bundle_format.payloads.release import Confirmation
from bundle_format.payloads.request import RequestReport
from intranet_sync.ferry.aftercare import follow_import
from intranet_sync.ferry.status import ferry_status
from intranet_sync.ferry.sticks import station_for
from intranet_sync.ledger.station import station_of
from intranet_sync.library import restored
from intranet_sync.library.arrivals import last_arrival
from intranet_sync.library.events.placing import place_waiting
from intranet_sync.library.intake.records import Intake
from intranet_sync.library.models import Source
from intranet_sync.outbound.reports import take_reports
from intranet_sync.people.digests.drafting import current_draft, redraft
from shared.home import Home
from shared.messages import Message
from shared.progress import Progress, unwatched

logger = logging.getLogger(__name__)


def import_path(
    home: Home, path: Path, *, actor: str | None = None, dry_run: bool = False, progress: Progress = unwatched
) -> Report:
    """A bad bundle is an outcome in the report. Raises GapferryError for a bad path, or while another import runs."""
    closed_before = set(restored.closed_by_restore())
    report = receive(
        station_for(home, path, "import", actor), path, open_handlers(home), dry_run=dry_run, progress=progress
    )
    if not dry_run:
        follow_import(station_of(home, actor), path, report)
    if restored.is_catching_up() and not dry_run:
        _follow_restore(home, report, closed_before)
    if not dry_run:
        _prepare_the_morning(home, report)
    return report


def _prepare_the_morning(home: Home, report: Report) -> None:
    """Events and the digest's draft. The articles are in by now, and a fault here must not hide that."""
    try:
        draft = current_draft()
        if place_waiting(home) or last_arrival() > (draft.through if draft else 0):
            redraft(home)
    except Exception:
        logger.exception("could not group events or draft the digest")
        report.notes.append(
            Message(
                "The articles are in, but were not grouped into events. The next import tries again; see the log.",
                "文章已导入，但未能归并为事件。下次导入时会重试；详见日志。",
            )
        )


def _follow_restore(home: Home, report: Report, closed_before: set[Source]) -> None:
    if names := ", ".join(sorted(source.name for source in set(restored.closed_by_restore()) - closed_before)):
        report.notes.append(
            Message(
                f"The backup did not know these sources, so they are closed: {names}. "
                "Ask an administrator to decide on each, under Source access.",
                f"备份中没有以下信息源，因此已将其关闭：{names}。请管理员在“信息源权限”中逐个决定。",
            )
        )
    status = ferry_status(home)
    crossings = [min(taken.sent_at, taken.seen_at) for agent in status.agents if (taken := agent.latest_taken)]
    if crossings and not status.gaps:
        restored.note_caught_up(min(crossings))


@contextmanager
def open_handlers(home: Home) -> Iterator[Handlers]:
    """Open for one import, under the import lock. A kind that is not listed is kept until an upgrade lists it."""
    with Intake(home) as intake:

        def to_library(payloads: Sequence[Payload], read_blob: ReadBlob, origin: Origin) -> Commit:
            prepared = intake.prepare(payloads, read_blob, origin)
            return lambda: asdict(intake.apply(prepared))

        yield {
            Article: to_library,
            Retraction: to_library,
            SourceHealth: to_library,
            RequestReport: take_reports,
            Confirmation: take_reports,
        }
